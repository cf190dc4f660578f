"""A line keeps its author through what people and git do to it."""

import pytest

from tests.samples import authors, by, function

TAX, SHIPPING, HUMAN = function("tax"), function("shipping"), function("discount")
DAY = 86400


@pytest.fixture(autouse=True)
def first_commit(repo):
    repo.commit("Start", {"README": "A shop.\n"})


def test_a_persons_lines_stay_theirs_in_an_agents_commit(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    repo.write("cart.py", f"{TAX}\n{HUMAN}")
    sha = session.commit("Add tax")
    assert authors(repo, "cart.py") == by(session, TAX) + by(None, HUMAN)
    agents, persons = (repo.json("why", f"cart.py:{line}") for line in (2, 9))
    assert (agents["attributions"][0]["via"], agents["attributions"][0]["confidence"]) == ("sha", 1)
    assert persons["attributions"] == []
    assert (persons["commit"]["sha"], persons["commit"]["committed_by"]) == (sha, session.id)


def test_squash_of_several_sessions_in_one_file(repo):
    repo.git("checkout", "-qb", "feature")
    one = repo.session("Add tax").write("cart.py", TAX)
    one.commit("Add tax")
    two = repo.session("Add shipping").write("cart.py", f"{TAX}\n{SHIPPING}")
    two.commit("Add shipping")
    repo.lore("scan")
    repo.git("checkout", "-q", "main")
    repo.clock.tick(9 * DAY)
    repo.git("merge", "--squash", "feature")
    squashed = repo.commit("Cart (#1)")
    repo.git("branch", "-D", "feature")
    assert authors(repo, "cart.py") == by(one, TAX) + by(two, SHIPPING)
    assert repo.json("why", "cart.py:2")["commit"]["sha"] == squashed


@pytest.mark.parametrize("how", [("rebase", "main"), ("rebase", "--ignore-date", "main")])
def test_rebase_days_later_over_a_change_to_the_same_file(repo, how):
    filler = "".join(f"# note number {n}\n" for n in range(9))
    repo.commit("Notes", {"cart.py": filler})
    repo.git("checkout", "-qb", "feature")
    session = repo.session("Add tax").write("cart.py", filler + TAX)
    session.commit("Add tax")
    repo.git("checkout", "-q", "main")
    repo.clock.tick(20 * DAY)
    repo.commit("Discounts", {"cart.py": HUMAN + filler})
    repo.git("checkout", "-q", "feature")
    repo.git(*how)
    assert authors(repo, "cart.py") == by(None, HUMAN + filler) + by(session, TAX)


def test_amend_adds_a_later_sessions_lines(repo):
    one = repo.session("Add tax").write("cart.py", TAX)
    one.commit("Add tax")
    repo.clock.tick(DAY)
    two = repo.session("Add shipping").write("cart.py", f"{TAX}\n{SHIPPING}")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert authors(repo, "cart.py") == by(one, TAX) + by(two, SHIPPING)


def test_cherry_pick_and_the_unmerged_branch_that_it_came_from(repo):
    repo.git("checkout", "-qb", "feature")
    session = repo.session("Add tax").write("cart.py", TAX)
    sha = session.commit("Add tax")
    repo.git("checkout", "-q", "main")
    repo.clock.tick(30 * DAY)
    repo.commit("Other work", {"other.py": HUMAN})
    assert authors(repo, "cart.py", "--rev", "feature") == by(session, TAX)
    repo.git("cherry-pick", sha)
    assert authors(repo, "cart.py") == by(session, TAX)


def test_stash_popped_weeks_later(repo):
    filler = "".join(f"# note number {n}\n" for n in range(9))
    repo.commit("Notes", {"cart.py": filler})
    session = repo.session("Add tax").write("cart.py", filler + TAX)
    repo.git("stash")
    repo.clock.tick(21 * DAY)
    repo.commit("Discounts", {"cart.py": HUMAN + filler})
    repo.git("stash", "pop")
    repo.commit("Tax at last")
    assert authors(repo, "cart.py") == by(None, HUMAN + filler) + by(session, TAX)


def formatted(code):
    """Other quotes, indentation and wrapping."""
    code = code.replace("'", '"').replace("    ", "\t")
    return code.replace("(order, ", "(\n\t\torder,\n\t\t").replace(", limit", ",\n\t\tlimit")


def test_formatter_before_the_commit(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    repo.commit("Add tax", {"cart.py": formatted(TAX)})
    assert authors(repo, "cart.py") == by(session, formatted(TAX))


def test_formatter_in_a_later_commit_is_looked_through(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    written = repo.commit("Add tax", {"cart.py": f"{TAX}\n{HUMAN}"})
    tidier = repo.session("Format it").write("cart.py", formatted(f"{TAX}\n{HUMAN}"))
    formatting = tidier.commit("Format")
    assert authors(repo, "cart.py") == by(session, formatted(TAX)) + by(None, formatted(HUMAN))
    answer = repo.json("why", "cart.py:4")
    assert answer["commit"]["sha"] == written
    assert [(s["sha"], s["change"]) for s in answer["steps"]] == [(formatting, "reformatted")]


@pytest.mark.parametrize("committed_first", [True, False])
def test_rename(repo, committed_first):
    session = repo.session("Add tax").write("cart.py", TAX)
    if committed_first:
        repo.commit("Add tax")
    (repo.path / "cart.py").rename(repo.path / "basket.py")
    repo.commit("Call it a basket")
    assert authors(repo, "basket.py") == by(session, TAX)
    commits = repo.json("history", "basket.py")["commits"]
    assert [r["prompt"] for commit in commits for r in commit["requests"]] == ["Add tax"]


def test_function_moved_to_another_file_by_another_session(repo):
    writer = repo.session("Add tax").write("cart.py", f"{SHIPPING}\n{TAX}")
    written = repo.commit("Add tax", {"money.py": HUMAN})
    mover = repo.session("Move tax").write("cart.py", SHIPPING).write("money.py", f"{HUMAN}\n{TAX}")
    mover.commit("Move tax")
    assert authors(repo, "money.py") == by(None, HUMAN) + by(writer, TAX)
    answer = repo.json("why", "money.py:9")
    assert (answer["commit"]["sha"], answer["written_as"]) == (written, "cart.py")


def test_small_touch_up_before_the_commit(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    repo.commit("Add tax", {"cart.py": TAX.replace("limit=11", "limit=15")})
    assert authors(repo, "cart.py") == by(session, TAX)
    assert repo.json("why", "cart.py:3")["attributions"][0]["confidence"] < 1


def test_a_line_that_a_person_changes_in_a_later_commit_is_theirs(repo):
    session = repo.session("Add tax").write("cart.py", TAX)
    session.commit("Add tax")
    changed = repo.commit("Raise the limit", {"cart.py": TAX.replace("limit=11", "limit=15")})
    assert authors(repo, "cart.py") == [session.id] * 2 + [None] + [session.id] * 3
    assert repo.json("why", "cart.py:3")["commit"]["sha"] == changed


@pytest.mark.parametrize("tracked", [True, False])
def test_lines_not_committed_yet(repo, tracked):
    if tracked:
        repo.commit("Discounts", {"cart.py": HUMAN})
    repo.lore("scan")
    repo.write("cart.py", HUMAN)
    session = repo.session("Add tax").write("cart.py", f"{HUMAN}\n{TAX}")
    assert authors(repo, "cart.py") == by(None, HUMAN) + by(session, TAX)
    assert repo.json("why", "cart.py:9")["commit"] is None


def test_one_line_fix_is_found_by_its_place(repo):
    repo.commit("Discounts", {"cart.py": HUMAN})
    session = repo.session("Raise the limit")
    session.write("cart.py", HUMAN.replace("limit=11", "limit=99"))
    repo.commit("Raise the limit")
    assert authors(repo, "cart.py") == [None] * 2 + [session.id] + [None] * 3


def test_shell_edit_and_quiet_commit(repo):
    session = repo.session("Add tax").shell(f"cat > cart.py <<'EOF'\n{TAX}EOF")
    repo.write("cart.py", TAX)
    session.commit("Add tax", quiet=True)
    assert repo.json("why", "cart.py:2")["commit"]["committed_by"] == session.id
    assert authors(repo, "cart.py") == by(session, TAX)


def test_a_commit_made_through_lore_is_the_sessions(repo):
    session = repo.session("Add a limit").write("cart.py", "ORDER_LIMIT = 25\n")
    repo.git("add", "-A")
    command = 'lore-why commit -m "Limit orders" --confidence high'
    session.call("Bash", {"command": command}, lambda: repo.git("commit", "-m", "Limit orders"))
    assert authors(repo, "cart.py") == [session.id]
