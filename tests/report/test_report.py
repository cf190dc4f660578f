import csv
import io
import json
import os
import time
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from lore_why.notes.dates import read_since
from lore_why.text import iso_time
from tests.samples import function

TAX, FEE, TIP = (function(name, 1) for name in ("tax", "fee", "tip"))
SIZE = TAX.count("\n")
HOSTILE = "=cmd|'/c calc'!A1;+1 <img src=x> [a](http://example.com) `@all` \x1b]0;title\x07 add tax"


def speaks(session, model, output=0, reply=None, **fields):
    usage = {"input_tokens": 10, "output_tokens": output, "cache_read_input_tokens": 100}
    message = {"id": reply or f"msg_{session.repo.clock.now:020}", "model": model, "usage": usage}
    return session.row("assistant", "", message={**message, "content": []}, **fields)


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"README.md": "# Shop\n\nHello\n", "logo.png": b"\0\1"})
    early = speaks(repo.session("Add tax to the cart"), "large", 1)
    early.write("src/cart.py", TAX).write("src/gone.py", TIP)
    first = early.commit("Add tax")
    midway = iso_time(repo.clock.tick(86400))
    late = speaks(repo.session("Think about a card fee"), "large", 2)
    speaks(late.ask("Add a fee for paying by card"), "small", 3).write("src/pay/fee.py", FEE)
    second = late.commit("Add a fee")
    speaks(late.ask("Sketch a coupon too"), "large", 4).write("coupon.py", function("coupon", 1))
    (repo.path / "coupon.py").unlink()
    repo.git("rm", "-q", "src/gone.py")
    repo.git("mv", "src/cart.py", "src/basket.py")
    repo.commit("Tidy", {"src/basket.py": TAX + "by_hand = True\n"})
    return SimpleNamespace(**locals())


def named(rows, field="lines"):
    return {row["name"]: row[field] for row in rows}


def test_head_is_divided_among_agents_models_folders_and_causes(shop):
    report = shop.repo.json("report")
    assert (report["lines"], report["explained"]) == (2 * SIZE + 4, 2 * SIZE)
    assert named(report["by_agent"]) == {"claude-code": 2 * SIZE}
    assert named(report["by_model"]) == {"large": SIZE, "small": SIZE}
    assert report["by_folder"] == [{"name": "src", "lines": 2 * SIZE, "total": 2 * SIZE + 1}]
    assert named(report["unexplained"]) == {"older": 3, "file-not-edited": 1}
    assert named(report["unexplained_by_folder"]) == {".": 3, "src": 1}
    assert shop.repo.json("why", "src/pay/fee.py:1")["attributions"][0]["model"] == "small"


def test_what_became_of_each_models_lines(shop):
    work = [tuple(row.values()) for row in shop.repo.json("report")["work"]]
    assert work == [("large", 3 * SIZE, 2 * SIZE, SIZE), ("small", SIZE, SIZE, SIZE)]


def test_a_path_narrows_everything(shop):
    assert named(shop.repo.json("report", "src")["by_folder"]) == {"src": SIZE, "src/pay": SIZE}
    report = shop.repo.json("report", "src/basket.py")
    assert (report["lines"], named(report["by_model"])) == (SIZE + 1, {"large": SIZE})
    assert named(report["work"], "surviving") == {"large": SIZE}
    assert named(report["tokens"]["by_session"], "output") == {shop.early.id: 1}
    missing = shop.repo.lore("report", "src/nothing")
    assert (missing.code, "no file or folder src/nothing" in missing.err) == (1, True)


def test_a_rebased_copy_of_a_commit_counts_once(shop):
    before = shop.repo.json("report")
    shop.repo.git("checkout", "-qb", "copy", shop.first)
    shop.repo.clock.tick()
    shop.repo.git("cherry-pick", shop.second)
    shop.repo.git("checkout", "-q", "main")
    shop.repo.json("scan")
    assert shop.repo.json("report") == before


def test_tokens_go_to_the_commit_that_the_talk_led_to(shop):
    tokens = shop.repo.json("report")["tokens"]
    assert named(tokens["by_model"], "output") == {"large": 7, "small": 3}
    assert named(tokens["by_session"], "output") == {shop.early.id: 1, shop.late.id: 9}
    assert named(tokens["by_commit"], "output") == {shop.first: 1, shop.second: 5}
    assert (tokens["uncommitted"]["output"], tokens["total"]["total"]) == (4, 450)


def test_a_turn_that_went_into_two_commits_is_divided_and_adds_up(repo):
    session = speaks(repo.session("Add both"), "large", 101).write("a.py", TAX).write("b.py", FEE)
    repo.git("add", "a.py")
    repo.clock.tick()
    repo.git("commit", "-qm", "One")
    session.commit("Two")
    assert sorted(x["output"] for x in repo.json("report")["tokens"]["by_commit"]) == [50, 51]


@pytest.mark.parametrize("reply", ["msg_0123456789abcdefghij", "REDACTED", "1"])
def test_the_rows_of_one_reply_and_a_forks_replay_count_once(repo, reply):
    session = repo.session("Think")
    for output in (1, 1, 40):
        speaks(session, "large", output, reply)
    fork = repo.session()
    fork.file.write_text(session.file.read_text().replace(session.id, fork.id))
    speaks(fork.ask("Think on"), "large", 2)
    repo.session("No usage here")
    tokens = repo.json("report")["tokens"]
    assert named(tokens["by_session"], "total") == {session.id: 150, fork.id: 112}
    assert tokens["sessions_without_usage"] == 1


def test_the_digest_lists_a_periods_requests_with_commits_and_files(shop):
    assert shop.repo.json("report")["requests"] is None
    report = shop.repo.json("report", "--since", shop.midway)
    told = [(x["prompt"], [c["sha"] for c in x["commits"]], x["files"]) for x in report["requests"]]
    assert told == [
        ("Sketch a coupon too", [], ["coupon.py"]),
        ("Add a fee for paying by card", [shop.second], ["src/pay/fee.py"]),
    ]
    assert (report["explained"], report["tokens"]["total"]["output"]) == (2 * SIZE, 9)
    text = shop.repo.lore("report", "--since", shop.midway).out
    assert f"{shop.second[:7]} Add a fee" in text
    assert "is not a date" in shop.repo.lore("report", "--since", "whenever").err


@pytest.mark.parametrize(
    ("text", "days"), [("3d", 3), ("2 weeks ago", 14), ("Last month", 30), ("1.day.ago", 1)]
)
def test_a_period_may_be_a_time_ago(text, days):
    start = time.time() - days * 86400
    assert iso_time(start - 1) <= read_since(text) <= iso_time(start + 60)


def test_sessions_by_period_and_by_file(shop):
    def listed(*options):
        return [x["session_id"] for x in shop.repo.json("sessions", *options)["sessions"]]

    assert listed("--since", shop.midway) == [shop.late.id]
    assert listed("--file", "src") == [shop.late.id, shop.early.id]
    assert (
        listed("--file", "src/basket.py", "-n", 1)
        == listed("--file", "src/gone.py")
        == [shop.early.id]
    )
    assert (
        listed("--file", "src/basket.py", "--since", shop.midway)
        == listed("--file", "README.md")
        == []
    )
    assert "no file or folder nowhere.py" in shop.repo.lore("sessions", "--file", "nowhere.py").err


@pytest.mark.parametrize("width", [40, 80, 120])
def test_the_tables_have_bars_and_fit_the_terminal(shop, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = shop.repo.lore("report").out.split("\n")
    assert any("claude-code" in line and "━" in line for line in lines)
    assert max(len(line) for line in lines if "━" in line) <= width


def test_users_text_stays_text(repo):
    folder = "@SUM(1)" if os.name == "nt" else "@SUM(1)|x"
    speaks(repo.session(HOSTILE), "-2+3|<b>", 1).write(f"{folder}/a.py", TAX)
    repo.commit(HOSTILE)

    def printed(form):
        return repo.lore("report", "--since", "2020-01-01", "--format", form).out

    assert not any("\x1b" in printed(form) for form in ("text", "json", "csv", "markdown"))
    assert json.loads(printed("json"))["by_folder"][0]["name"] == folder
    for delimiter in ",;":
        cells = [
            x for row in csv.reader(io.StringIO(printed("csv")), delimiter=delimiter) for x in row
        ]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]
    rows = {row["table"]: row for row in csv.DictReader(io.StringIO(printed("csv")))}
    assert (rows["by_model"]["name"], rows["by_model"]["lines"]) == ("'-2+3|<b>", str(SIZE))
    page = MarkdownIt("commonmark").enable("table").render(printed("markdown"))
    assert not any(tag in page for tag in ("<img", "<a ", "<b>"))
    assert "<td><code>-2+3¦&lt;b&gt;</code></td>" in page


def test_an_empty_repository_has_an_empty_report(repo):
    assert repo.lore("report").out == "Nothing is committed yet.\n"
    assert repo.json("report")["lines"] == 0
