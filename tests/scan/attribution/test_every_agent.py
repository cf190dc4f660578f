"""The same awkward histories, in each agent's own records."""

import subprocess

import pytest

from tests.samples import authors, by, function
from tests.scan.attribution.agents import AGENTS, OpenCode
from tests.support import Repo, remove_clone

TAX, SHIPPING, HUMAN = function("tax"), function("shipping"), function("discount")
RAISED = TAX.replace("limit=11", "limit=77")
DAY = 86400


@pytest.fixture(params=AGENTS)
def agent(request, repo):
    repo.commit("Start", {"README": "A shop.\n"})
    return lambda prompt, place=repo, root=None: request.param(place, prompt, root)


def conflict(repo, agent, *command):
    """Leaves `cart.py` with a session's tax on the branch against a person's function on main."""
    repo.commit("Begin", {"cart.py": ""})
    repo.git("checkout", "-qb", "feature")
    writer = agent("Add tax").write("cart.py", TAX)
    writer.commit("Add tax")
    repo.git("checkout", "-q", "main")
    repo.commit("Discounts", {"cart.py": HUMAN})
    assert subprocess.run(["git", "-C", repo.path, *command], capture_output=True).returncode
    return writer


def test_one_edit_committed_in_two_parts(repo, agent):
    session = agent("Add both").write("cart.py", TAX + SHIPPING)
    repo.commit("Tax", {"cart.py": TAX})
    repo.clock.tick(DAY)
    repo.commit("Shipping", {"cart.py": TAX + SHIPPING})
    assert authors(repo, "cart.py") == by(session, TAX + SHIPPING)


def test_a_function_edited_on_its_way_to_another_file(repo, agent):
    writer = agent("Add tax").write("cart.py", SHIPPING + TAX)
    repo.commit("Add tax", {"money.py": HUMAN})
    mover = agent("Move tax").write("cart.py", SHIPPING).write("money.py", HUMAN + RAISED)
    mover.commit("Move tax")
    assert authors(repo, "money.py")[6:] == [writer.id] * 2 + [mover.id] + [writer.id] * 3


def test_a_function_that_another_session_moved_before_the_commit(repo, agent):
    writer = agent("Add tax").write("cart.py", SHIPPING + TAX)
    agent("Move tax").write("cart.py", SHIPPING).write("money.py", TAX).commit("Add tax")
    assert authors(repo, "money.py") == by(writer, TAX)


def test_a_persons_uncommitted_function_that_a_session_moved(repo, agent):
    repo.commit("Shipping", {"cart.py": SHIPPING})
    repo.write("cart.py", SHIPPING + HUMAN)
    mover = agent("Move it").write("money.py", TAX + HUMAN).write("cart.py", SHIPPING)
    mover.commit("Discounts")
    assert authors(repo, "money.py") == by(mover, TAX) + by(None, HUMAN)


def test_a_persons_function_that_a_session_took_out_and_put_back(repo, agent):
    repo.write("cart.py", HUMAN)
    agent("Try tax").write("cart.py", TAX).write("cart.py", HUMAN).commit("Discounts")
    assert authors(repo, "cart.py") == by(None, HUMAN)


def test_a_session_that_puts_back_its_own_function(repo, agent):
    session = agent("Add tax").write("cart.py", TAX).write("cart.py", SHIPPING)
    session.write("money.py", TAX).commit("Add both")
    assert authors(repo, "money.py") == by(session, TAX)


def test_lines_written_to_resolve_a_merge(repo, agent):
    writer = conflict(repo, agent, "merge", "feature")
    resolver = agent("Resolve it").write("cart.py", HUMAN + TAX + SHIPPING)
    resolver.commit("Merge feature")
    assert authors(repo, "cart.py") == by(None, HUMAN) + by(writer, TAX) + by(resolver, SHIPPING)


def test_a_conflict_in_a_rebase_resolved_by_another_session(repo, agent):
    writer = conflict(repo, agent, "rebase", "main", "feature")
    agent("Resolve it").write("cart.py", TAX + HUMAN)
    repo.git("add", "-A")
    repo.git("-c", "core.editor=true", "rebase", "--continue")
    assert authors(repo, "cart.py") == by(writer, TAX) + by(None, HUMAN)


def test_squash_of_sessions_that_overwrite_each_other_while_main_moves(repo, agent):
    filler = "".join(f"# note number {n}\n" for n in range(9))
    repo.commit("Notes", {"cart.py": filler})
    repo.git("checkout", "-qb", "feature")
    one = agent("Add tax").write("cart.py", filler + TAX)
    one.commit("Add tax")
    two = agent("Raise it").write("cart.py", filler + RAISED)
    two.commit("Raise it")
    repo.git("checkout", "-q", "main")
    repo.clock.tick(2 * DAY)
    repo.commit("Discounts", {"cart.py": HUMAN + filler})
    repo.git("merge", "--squash", "feature")
    repo.commit("Tax (#1)")
    assert authors(repo, "cart.py")[15:] == [one.id] * 2 + [two.id] + [one.id] * 3


def test_revert_and_reapply_weeks_later(repo, agent):
    session = agent("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    for _ in range(2):
        repo.clock.tick(40 * DAY)
        repo.git("revert", "--no-edit", "HEAD")
    assert authors(repo, "cart.py") == by(session, TAX)


@pytest.mark.parametrize("headings", ["安装 使用 许可", "Installation Configuration License"])
def test_the_usual_headings_over_a_persons_prose(repo, agent, headings):
    def page(prose):
        return "".join(f"## {h}\n\n{prose(n)}\n\n" for n, h in enumerate(headings.split()))

    agent("Draft it").write("guide.md", page(lambda n: f"运行第{n}个脚本即可完成。"))
    repo.commit("Guide", {"guide.md": page(lambda n: f"Ask the shop about part {n}.")})
    assert set(authors(repo, "guide.md")) == {None}


def test_chinese_prose(repo, agent):
    text = "# 购物车\n\n满一百元免运费。\n\n退货免费。\n\n礼品卡不计入。\n"
    session = agent("写文档").write("文档/说明.md", text)
    repo.commit("文档")
    assert authors(repo, "文档/说明.md") == by(session, text)


@pytest.mark.parametrize("root", ["C:\\Users\\Dev\\Shop", "\\\\wsl.localhost\\Ubuntu\\home\\shop"])
def test_windows_paths(repo, agent, root):
    one = agent("Add tax", root=root).write("src/cart.py", TAX)
    one.commit("Add tax")
    two = agent("Ship", root=root.replace("C:\\Users", "c:\\users")).write("src/post.py", SHIPPING)
    repo.commit("Add shipping")
    assert authors(repo, "src/cart.py") == by(one, TAX)
    assert authors(repo, "src/post.py") == by(two, SHIPPING)


def test_a_windows_path_in_another_case_than_gits(repo, agent):
    repo.commit("Tax", {"Src/Cart.py": TAX})
    session = agent("Raise it", root="C:\\shop")
    repo.write("Src/Cart.py", RAISED)
    session.record_change("C:\\shop\\src\\cart.py", TAX, RAISED)
    session.commit("Raise it")
    assert authors(repo, "Src/Cart.py") == [None] * 2 + [session.id] + [None] * 3


def test_a_deleted_sibling_that_had_the_same_commit_a_moment_later(repo, agent, tmp_path):
    sibling = Repo(tmp_path / "shop-two", repo.clock)
    sibling.commit("Another start")
    session = agent("Add tax", sibling).write("cart.py", TAX)
    repo.commit("Add tax", {"cart.py": TAX})
    repo.clock.tick(30)
    session.commit("Add tax")
    remove_clone(sibling.path)
    assert authors(repo, "cart.py", "--include-weak") == by(None, TAX)


def test_code_copied_out_of_a_nested_repository(repo, agent):
    repo.commit("Ignore", {".gitignore": "vendor/\n"})
    Repo(repo.path / "vendor/lib", repo.clock).commit("Another start")
    agent("Add tax").write("vendor/lib/cart.py", TAX)
    repo.commit("Add tax", {"cart.py": TAX})
    assert authors(repo, "cart.py", "--include-weak") == by(None, TAX)


def test_why_has_a_summary_that_came_after_the_scan(repo, agent):
    session = agent("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    repo.lore("scan")
    session.reply("The tax in cart.py calls lookup_tax because the provinces differ.")
    assert "provinces differ" in repo.lore("why", "cart.py:2").out


def test_why_has_an_edit_that_was_recorded_after_the_scan(repo, agent):
    session = agent("Add tax")
    repo.commit("Add tax", {"cart.py": TAX})
    repo.lore("scan")  # as a post-commit hook would, while the command still runs
    session.shell(f"cat > cart.py <<'EOF'\n{TAX}EOF\ngit commit -qam 'Add tax'")
    assert authors(repo, "cart.py") == by(session, TAX)


@pytest.mark.parametrize("from_a_script", [False, True])
def test_opencode_s_edit_through_an_mcp_server(repo, from_a_script):
    repo.commit("Start", {"README": "A shop.\n"})
    session = OpenCode(repo, "Add tax")
    tax, refused = {"path": "tax.py", "content": TAX}, {"path": "cart.py", "content": HUMAN}
    if from_a_script:
        calls = [
            {"tool": "fs.write_file", "status": "completed", "input": tax},
            {"tool": "fs.write_file", "status": "error", "input": refused},
        ]
        session.tool("execute", {"code": "await save()"}, {"toolCalls": calls})
    else:
        session.tool("fs_write_file", tax, {})
    repo.commit("Tax", {"tax.py": TAX, "cart.py": HUMAN})
    assert authors(repo, "tax.py") + authors(repo, "cart.py") == by(session, TAX) + by(None, HUMAN)
