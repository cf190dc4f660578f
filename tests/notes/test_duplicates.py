import pytest

from lore_why.notes.query import list_notes


@pytest.mark.parametrize(
    ("first", "second", "duplicate"),
    [
        ("Store prices as integer cents", "Always store the prices in integer cents.", True),
        ("Never log tokens", "Don't log a token", True),
        ("Keep the database connection open", "Keep the databse connection open", True),
        ("Cache the responses", "Do not cache the responses", False),
        ("Retry at most 3 times", "Retry at most 5 times", False),
        ("Time out after 1.5 s", "Time out after 15 s", False),
        ("Keep size < 10", "Keep size > 10", False),
        ("Prefer Postgres to MySQL", "Prefer MySQL to Postgres", False),
        ("Writes are synchronous", "Writes are asynchronous", False),
        ("Never log products", "Never log production", False),
        ("Log all operators", "Log all operations", False),
        ("Show only authors", "Show only authorized", False),
        ("Stop retrying cached policies", "Stopped retries caches policy", True),
        ("Write it in C++", "Write it in C#", False),
        ("使用缓存", "不使用缓存", False),
    ],
)
def test_only_the_same_statement_is_a_duplicate(add, first, second, duplicate):
    assert (add(first).id == add(second).id) is duplicate


def test_the_same_title_about_other_code_or_figures_is_added(workspace, add):
    add("Limit the rate", "a.py", body="To 10 a second.")
    add("Limit the rate", "b.py", body="To 10 a second.")
    add("Limit the rate", "a.py", body="To 20 a second.")
    add("Limit the rate", "a.py", force=True)
    assert len(list_notes(workspace)) == 4
