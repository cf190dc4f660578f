"""The command line, MCP, the TUI and the viewer say the same of a line, whatever explains it."""

import asyncio
import os
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from lore_why.agents.mcp.server import build_server
from lore_why.lsp.hover import hover_text
from lore_why.queries.blind_spots import BLIND_SPOTS
from lore_why.queries.why import why
from lore_why.store.workspace import Workspace
from lore_why.tui.page import Target
from tests.agents.mcp.client import connected
from tests.queries.git_ai.test_evidence import CURSOR, annotate
from tests.share.team import CART, CART_REQUEST, TAX, Team
from tests.support import Repo
from tests.tui.test_browser import browse, see
from tests.viewer.conftest import browser, serve, visit

__all__ = ["browser", "serve", "visit"]

SCENES = {}


def scene(*kinds, says, blind_spot=None):
    """Each makes a repository and returns it; the line asked about is cart.py:2."""

    def register(make):
        expected = SimpleNamespace(make=make, kinds=list(kinds), says=says, blind_spot=blind_spot)
        SCENES[make.__name__] = expected

    return register


@scene("because", "request", "commit", "constraint", "writer", "evidence", says=CART_REQUEST)
def own_session(repo, team):
    reason = "The subtotal must multiply each item price by its quantity, because items repeat."
    repo.session(CART_REQUEST).reply(reason).write("cart.py", CART)
    repo.commit("Add the cart\n\nConstraint: Money is integer cents")
    return repo


@scene("as-asked", "request", "uncommitted", "writer", "evidence", says=CART_REQUEST)
def uncommitted(repo, team):
    repo.commit("Start", {"README.md": "A shop\n"})
    repo.session(CART_REQUEST).write("cart.py", CART)
    repo.git("add", "cart.py")
    return repo


@scene("as-asked", "request", "commit", "since", "writer", "evidence", says="it was in old.py")
def moved(repo, team):
    repo.session(CART_REQUEST).write("old.py", CART).commit("Add the cart")
    repo.git("mv", "old.py", "cart.py")
    repo.commit("Rename", {"cart.py": CART.replace("    ", "\t")})
    return repo


@scene("as-asked", "request", "commit", "writer", "evidence", says="shared by Ana")
def shared_session(repo, team):
    ana = team.clone("ana")
    ana.session(CART_REQUEST).write("cart.py", CART).commit("Add the cart")
    ana.git("push", "-q")
    assert ana.lore("share", "push", "--yes").code == 0
    ben = team.clone("ben")
    assert ben.lore("share", "pull").code == 0
    return ben


@scene("no-reason", "request", "commit", "writer", "evidence", says="No reason for this line")
def no_reason(repo, team):
    repo.session("Carry out the sprint.").write("cart.py", CART).commit("Add the cart")
    return repo


@scene(
    "unknown",
    "probable",
    "request",
    "command",
    "commit",
    says="wrote this file",
    blind_spot="file-not-edited",
)
def generated(repo, team):
    repo.commit("Start", {"README.md": "A shop\n"})
    repo.session(CART_REQUEST).shell("python gen.py > cart.py")
    repo.commit("Add the cart", {"cart.py": CART})
    return repo


@scene("request", "commit", "git-ai", says=CART_REQUEST, blind_spot="no-sessions")
def git_ai_agent(repo, team):
    messages = [
        {"type": "user", "text": CART_REQUEST},
        {"type": "tool_use", "input": {"file_path": "/x/cart.py", "content": CART}},
    ]
    sha = repo.commit("Add the cart", {"cart.py": CART})
    annotate(repo, sha, "cart.py\n  abc 1-4", prompts={"abc": {**CURSOR, "messages": messages}})
    return repo


@scene("commit", "git-ai", says="a person typed it", blind_spot="no-sessions")
def git_ai_person(repo, team):
    sha = repo.commit("Add the cart", {"cart.py": CART})
    annotate(repo, sha, "cart.py\n  h_1 1-4", humans={"h_1": {"author": "Ann"}})
    return repo


def blind(name, *kinds):
    says = BLIND_SPOTS[name].partition(";")[0]
    return scene("unknown", *(kinds or ["commit"]), says=says, blind_spot=name)


@blind("filtered", "uncommitted")
def filtered(repo, team):
    repo.git("config", "filter.first.clean", "sed 2d")
    repo.write(".gitattributes", "cart.py filter=first\n")
    repo.session(CART_REQUEST).write("cart.py", CART).commit("Add the cart")
    return repo


@blind("no-sessions", "commit", "message", "trailers")
def no_sessions(repo, team):
    repo.commit("Add the cart\n\nThe till needs it.\n\nConfidence: high", {"cart.py": CART})
    return repo


@blind("older")
def older(repo, team):
    repo.commit("Add the cart", {"cart.py": CART})
    repo.session("Add tax").write("tax.py", TAX).commit("Add tax")
    return repo


@blind("file-not-edited", "commit", "maker")
def file_not_edited(repo, team):
    repo.write("cart.py", CART)
    repo.session("Commit my work").commit("Add the cart")
    return repo


@blind("no-match")
def no_match(repo, team):
    repo.session("Add tax").write("cart.py", TAX)
    repo.commit("Add the cart", {"cart.py": CART})
    return repo


@blind("weak")
def weak(repo, team):
    repo.session(CART_REQUEST).write("cart.py", "".join(CART.splitlines(keepends=True)[:2]))
    repo.commit("Add the cart")
    return repo


@blind("merge")
def merge(repo, team):
    repo.commit("Start", {"README.md": "A shop\n"})
    repo.git("switch", "-qc", "side")
    repo.commit("Side", {"side.txt": "side\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.commit("Merge side", {"cart.py": CART})
    return repo


@blind("shallow")
def shallow(repo, team):
    repo.commit("Add the cart", {"cart.py": CART})
    repo.commit("Add tax", {"tax.py": TAX})
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), team.folder / "shallow")
    return Repo(team.folder / "shallow")


@blind("incomplete")
def incomplete(repo, team):
    repo.session("Start").write("README.md", "A shop\n").commit("Start")
    sha = repo.commit("Add the cart", {"cart.py": CART, "tax.py": TAX})
    repo.git("rm", "-q", "tax.py")
    repo.commit("Remove tax")
    blob = repo.git("rev-parse", f"{sha}:tax.py")
    file = repo.path / ".git/objects" / blob[:2] / blob[2:]
    file.chmod(0o600)  # or Windows would not delete it
    file.unlink()
    return repo


@blind("not-scanned")
def not_scanned(repo, team):
    repo.commit("Start", {"README.md": "A shop\n"})
    repo.lore("scan")
    repo.commit("Add the cart", {"cart.py": CART})
    # Root can write anywhere; tests/agents/mcp/test_service.py has a real read-only mount.
    team.monkeypatch.setattr(os, "access", lambda path, mode, **_: mode != os.W_OK)
    return repo


@pytest.fixture(params=SCENES)
def case(request, repo, tmp_path, monkeypatch, serve):
    expected = SCENES[request.param]
    made = expected.make(repo, Team(tmp_path, monkeypatch))
    viewer = serve(made)
    answer = viewer.get("why", file="cart.py", line=2, rows=1)
    return SimpleNamespace(**vars(expected), repo=made, viewer=viewer, answer=answer)


def words(text):
    return " ".join(text.split())


def in_the_tui(repo):
    async def look():
        async with browse(repo, (400, 80), start=Target("file", "cart.py", 2)) as pilot:
            return await see(pilot)

    return asyncio.run(look())


def test_every_blind_spot_that_a_server_can_show_has_a_scene():
    assert {each.blind_spot for each in SCENES.values()} == {None, *BLIND_SPOTS} - {
        "excluded",
        "not-removed",
    }


def test_the_four_front_ends_agree(case):
    rows = case.answer["rows"]
    assert [row["kind"] for row in rows] == case.kinds
    assert case.answer["blind_spot"] == case.blind_spot
    with connected(build_server(str(case.repo.path))) as agent:
        drawn = {"mcp": agent.call("why", file="cart.py", line=2)}
    drawn["cli"] = case.repo.lore("why", "cart.py:2").out
    drawn["tui"] = in_the_tui(case.repo)
    drawn["viewer"] = " ".join(row["text"] for row in rows)
    for name, text in drawn.items():
        assert case.says in words(text), name
        for row in rows:
            # Each names its own way to show a weak match.
            assert words(row["text"]).partition("hidden; ")[0] in words(text), (name, row)


@pytest.mark.browser
@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_the_page_draws_every_row(case, visit, locale):
    page = visit(case.viewer, "code?file=cart.py&line=2", locale=locale)
    drawn = page.locator(".why [data-row]")
    expect(drawn).to_have_count(len(case.kinds))
    for row, element in zip(case.answer["rows"], drawn.all(), strict=True):
        assert element.get_attribute("data-row") == row["kind"]
        text = words(element.text_content())
        if row["kind"] == "writer":
            assert "Claude Code" in text
        elif row["kind"] == "commit":
            assert text.startswith(row["text"].replace(" ", "", 1))
        elif locale == "en-US" or row["speaker"] or row["kind"] in ("message", "constraint"):
            assert row["text"].replace("`", "") in text.replace("`", "")
        elif row["kind"] != "trailers":
            assert not text.isascii()


def test_a_hover_says_what_why_says_or_nothing(case):
    with Workspace(case.repo.path) as workspace:
        answer = why(workspace, "cart.py", 2)
        text = hover_text(workspace, answer, markdown=False)
    assert bool(text) == bool(answer.credit or answer.notes or answer.probable or answer.before)
    for row in case.answer["rows"] if text else ():
        if row["kind"] in ("because", "request", "writer", "git-ai", "commit", "probable"):
            assert f"{row['label']}: {words(row['text'])}" in text


def test_the_gutter_has_what_git_ai_says(repo, serve):
    SCENES["git_ai_agent"].make(repo, None)
    [stretch] = serve(repo).get("blame", file="cart.py")["stretches"]
    assert (stretch["session_id"], stretch["git_ai"]["prompt"]) == (None, CART_REQUEST)


def test_an_excluded_file_is_explained_to_the_user_and_refused_by_both_servers(repo, serve):
    repo.write(".lore/config.toml", '[exclude]\npaths = ["cart.py"]\n')
    repo.session(CART_REQUEST).write("cart.py", CART).commit("Add the cart")
    assert repo.json("why", "cart.py:2")["blind_spot"] == "excluded"
    assert BLIND_SPOTS["excluded"] in words(in_the_tui(repo))
    refusal = serve(repo).get("why", 404, file="cart.py", line=2)
    assert refusal["code"] == "excluded"
    with connected(build_server(str(repo.path))) as agent:
        call = agent.portal.call(agent.client.call_tool, "lore_why", {"file": "cart.py:2"})
    assert (call.meta["code"], call.content[0].text) == ("excluded", refusal["error"])
