"""An excluded file's content in PowerShell, or in a patch or script that is run later."""

import pytest

from lore_parsers import claude_code, codex, opencode
from lore_why.privacy.exclusion import PathFilter
from tests.privacy.test_exclusion import PRIVATE, claude_call, codex_call, scrubbed
from tests.scan.attribution.agents import AGENTS
from tests.support import own_config, stored

LINES = ["vat_rate = load_rate('vat')", "vat_limit = 85_000", "vat_due = total * vat_rate"]
PATCH = (
    "--- /dev/null\n+++ b/.env\n@@ -0,0 +1 @@\n+HIDDEN\n"
    "--- /dev/null\n+++ b/fees.py\n@@ -0,0 +1,3 @@\n" + "".join(f"+{x}\n" for x in LINES)
)
CARRIERS = {
    "x.patch": PATCH,
    "x.txt": "*** Begin Patch\n*** Add File: .env\n+HIDDEN\n*** End Patch\n",
    "x.py": "text = 'HIDDEN'\nopen('.env', 'w').write(text)\n",
    "x.js": "fs.writeFileSync('vault/a', 'HIDDEN')\n",
    "x.sh": "cat > .env <<END\nHIDDEN\nEND\n",
    "x.ps1": "Set-Content vault\\a HIDDEN\n",
    "x": "#!/bin/sh\necho HIDDEN >> .env\n",
}


def marked(text):
    return "".join(f"+{line}\n" for line in text.splitlines())


def in_shop(*records):
    return [{"cwd": "/shop"}, *records]


WAYS = {
    "write": lambda path, text: (
        claude_code,
        claude_call("Write", {"file_path": path, "content": text}, "ok"),
    ),
    "heredoc": lambda path, text: (
        claude_code,
        claude_call("Bash", {"command": f"cat > $TMPDIR/{path[5:]} <<'EOF'\n{text}EOF"}, "ok"),
    ),
    "here-string": lambda path, text: (
        claude_code,
        claude_call("PowerShell", {"command": f"Set-Content {path} @'\n{text}'@"}, "ok"),
    ),
    "codex": lambda path, text: (
        codex,
        in_shop(
            *codex_call("ok", input=f"*** Begin Patch\n*** Add File: {path}\n{marked(text)}"),
            {"changes": {path: {"type": "add", "content": text}}},
        ),
    ),
    "opencode": lambda path, text: (
        opencode,
        in_shop(
            {"summary": {"diffs": [{"file": path, "patch": f"@@ -0,0 +1 @@\n{marked(text)}"}]}},
            {"state": {"input": {"filePath": path, "content": text}}},
        ),
    ),
}


@pytest.mark.parametrize("name", CARRIERS)
@pytest.mark.parametrize("way", WAYS)
def test_a_carrier_stays_out_with_its_amendments_in_a_later_scan(way, name):
    path = f"/tmp/{name}"
    agent, records = WAYS[way](path, CARRIERS[name])
    later = [
        {"input": {"file_path": path, "old_string": "HIDDEN", "new_string": "HIDDEN2"}},
        {"input": {"command": f"sed -i s/HIDDEN2/HIDDEN3/ {path}"}},
    ]
    archived = list(PRIVATE.apply(records, agent.CALL_LAYOUT))
    assert "HIDDEN" not in scrubbed(agent, records + later) + scrubbed(agent, archived + later)


@pytest.mark.parametrize("way", WAYS)
def test_a_program_that_only_reads_an_excluded_file_stays(way):
    source = "load_dotenv('.env')\nopen('out', 'w').write('VISIBLE')\n"
    assert "VISIBLE" in scrubbed(*WAYS[way]("/tmp/x.py", source))


@pytest.mark.parametrize(
    "command",
    [
        "Set-Content config\\prod.yml HIDDEN",
        "Set-Location -Path C:\\shop\\config; 'HIDDEN' | Out-File prod.yml",
        "Set-Content config/prod.yml @'\nit's\ngit HIDDEN\nit's\n'@",
        "$t = @'\nit's\ncat HIDDEN\n'@\n[IO.File]::WriteAllText(\"$PWD\\config\\prod.yml\", $t)",
        "Set-Content t HIDDEN; Move-Item t config\\prod.yml",
        "Set-Content (Join-Path config prod.yml) HIDDEN",
        "Get-Content .\\config\\prod.yml",
        "git apply <<EOF\n--- a/config/prod.yml\n+++ b/config/prod.yml\n@@\n+HIDDEN\nEOF",
        "f=$(mktemp); cat > $f <<EOF\nopen('config/prod.yml', 'w').write('HIDDEN')\nEOF\npython $f",
    ],
)
def test_commands_on_windows_are_excluded_too(command):
    records = claude_call("PowerShell", {"command": command})
    records[0]["cwd"] = "C:\\shop"
    path_filter = PathFilter(["/config/prod.yml"], roots=["C:\\shop"])
    assert "HIDDEN" not in str(list(path_filter.apply(records, claude_code.CALL_LAYOUT)))


def test_other_writes_and_the_commit_survive_in_powershell():
    command = (
        "Set-Content .env HIDDEN; @'\nVISIBLE .env\n'@ | Set-Content b\n"
        "git commit -m @'\nIt's .env\n'@"
    )
    text = scrubbed(claude_code, claude_call("PowerShell", {"command": command}))
    assert "HIDDEN" not in text
    assert "VISIBLE .env" in text
    assert "It's .env" in text


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("by_tool", [True, False])
def test_the_rest_of_a_patch_is_still_credited(repo, agent, by_tool):
    own_config('[exclude]\npaths = [".env"]\n')
    repo.commit("Start", {".gitignore": "x.patch\n"})
    session = agent(repo, "Add VAT")
    if by_tool:
        session.write("x.patch", PATCH)
    else:
        session.shell(f"cat > x.patch <<'EOF'\n{PATCH}EOF")
    session.shell("git apply x.patch")
    repo.commit("VAT", {"fees.py": "".join(f"{line}\n" for line in LINES)})
    assert "HIDDEN" not in stored(repo)
    assert [x["session_id"] for x in repo.json("why", "fees.py:2")["attributions"]] == [session.id]
