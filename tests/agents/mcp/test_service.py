"""The image's command, with the mounts of compose.yaml made in a mount namespace."""

import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from tests.agents.mcp.client import LORE, REQUEST, TAX, TOKEN, connected, http, listening

ROOT = Path(__file__).parents[3]
UNSHARE = ["unshare", "--map-root-user", "--mount"]
ADVICE = "run `lore scan` where it is writable"


@contextmanager
def service(repo):
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    compose = (ROOT / "compose.yaml").read_text()
    compose = re.sub(r"\$\{LORE_REPO[^}]*\}", str(repo.path), compose)
    block = yaml.safe_load(compose)["services"]["lore"]
    entrypoint = json.loads(re.search("ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text())[1])
    steps = []
    for volume in block["volumes"]:
        mode = "ro" if volume.get("read_only") else "rw"
        steps.append(["mount", "--bind", volume["source"], volume["target"]])
        steps.append(["mount", "-o", f"remount,bind,{mode}", volume["target"]])
    steps += [["cd", block["working_dir"]], ["test", "!", "-w", ".git"]]
    script = " && ".join([*map(shlex.join, steps), 'exec "$@"'])
    command = [*UNSHARE, "sh", "-c", script, "sh", *LORE, *entrypoint[1:], *block["command"]]
    env = {**os.environ, "HOME": str(repo.path.parent / "no-home"), "LORE_MCP_TOKEN": TOKEN}
    with listening(command, env=env) as url, connected(http(url, TOKEN)) as agent:
        yield agent


def test_it_answers_and_takes_notes_while_the_host_scans(shop):
    shop.lore("scan")
    with service(shop) as agent:
        assert REQUEST in agent.call("why", file=f"{shop.path}/src/cart.py:2")
        assert REQUEST in agent.call("ask", question="invoice")
        assert "up to date" in agent.call("status")
        assert "total_in_cents" in agent.call("list_symbols", file="src/cart.py")
        agent.call("create_entity", name="Cart", files="src/")
        note = agent.json("note", kind="constraint", title="No floats", files="src/cart.py")
        agent.call("update_note", id=note["id"], body="They drift.")
        agent.call("rename_anchor", old="src/cart.py", new="src/")
        assert shop.json("why", "src/cart.py:2")["notes"][0]["body"] == "They drift."
        assert "read-only" in agent.error("note", kind="decision", title="Mine", private=True)

        shop.session("Add tax, rounding half up as the law says").write("tax.py", TAX).commit("Tax")
        early = agent.json("why", file="tax.py:3")
        assert (early["commit"]["subject"], early["blind_spot"]) == ("Tax", "not-scanned")
        assert ADVICE in agent.call("history", file="tax.py")
        assert ADVICE in agent.call("ask", question="law")
        assert REQUEST in agent.call("why", file="src/cart.py:2")
        shop.lore("scan")
        late = agent.call("why", file="tax.py:3")
        assert "as the law says" in late
        assert ADVICE not in late


@pytest.mark.parametrize("archived", [True, False])
def test_without_an_index_it_takes_notes_and_asks_for_a_scan(shop, archived):
    if archived:
        shop.lore("scan")
        shutil.rmtree(shop.path / ".lore")
    (shop.path / ".lore").mkdir()
    with service(shop) as agent:
        agent.call("note", kind="constraint", title="No floats", files="src/cart.py")
        assert "No floats" in agent.call("ask", question="floats")
        text = agent.call("why", file="src/cart.py:2")
        assert "No floats" in text
        assert "No agent's transcript" not in text
        assert ADVICE in text
        assert ADVICE in agent.call("status")
        shop.lore("scan")
        assert REQUEST in agent.call("why", file="src/cart.py:2")
    assert "lore.db" not in shop.git("status", "--porcelain", "-uall")
