from types import SimpleNamespace

import pytest

from lore_why.errors import LoreError
from lore_why.review.github import MARKER, Comments
from tests.review.github_mock import BOT, TOKEN, github_mock

PERSON = {"login": "someone", "type": "User"}
NOW = 1_800_000_000
LIMITED = {"message": "API rate limit exceeded"}


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with github_mock() as mock:
        mock.head, mock.waits = "abc", []
        clock = SimpleNamespace(sleep=mock.waits.append, time=lambda: NOW)
        monkeypatch.setattr("lore_why.review.github.time", clock)
        yield mock


def keep(github, body="New", token=TOKEN, create=True):
    return Comments(github.url, token, "team/shop", 7).keep(body, "abc", create=create)


def bodies(github):
    return [x["body"].removeprefix(f"{MARKER}\n") for x in github.comments if x["user"] == BOT]


def test_one_comment_is_kept_among_pages_of_others(github):
    decoy = github.add(f"{MARKER}\nI typed the marker", PERSON)
    for number in range(230):
        github.add(f"Comment {number}", None if number == 5 else PERSON)
    assert keep(github, "First") == "Commented."
    github.add(f"{MARKER}\nFrom a job beside it", BOT)
    assert keep(github, "Second") == "Updated the comment."
    assert keep(github, "Second") == "The comment is up to date."
    assert bodies(github) == ["Second"]
    assert decoy["body"].endswith("I typed the marker")


def test_a_personal_token_updates_its_own_comment(github):
    github.user = PERSON
    keep(github, "First")
    keep(github, "Second")
    assert [x["body"] for x in github.comments] == [f"{MARKER}\nSecond"]


def test_with_nothing_to_say_a_comment_is_updated_but_not_begun(github):
    keep(github, create=False)
    assert github.comments == []
    keep(github, "Old")
    keep(github, create=False)
    assert bodies(github) == ["New"]


def test_the_job_of_an_older_commit_writes_nothing(github):
    github.head = "def"
    assert "newer commit" in keep(github)
    assert github.comments == []


@pytest.mark.parametrize(
    ("method", "answer", "carried_out", "waits"),
    [
        (
            "GET",
            (403, LIMITED, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": NOW + 9}),
            0,
            [10],
        ),
        ("POST", (429, LIMITED, {"retry-after": 7}), False, [7]),
        ("POST", (403, {"message": "You have exceeded a secondary rate limit"}, {}), False, [60]),
        ("GET", (502, None, {}), False, [1]),
        ("POST", (502, None, {}), False, [1]),
        ("POST", (502, None, {}), True, [1]),
        ("POST", (0, None, {}), True, [1]),
    ],
)
def test_a_passing_fault_is_waited_out_and_doubles_nothing(
    github, method, answer, carried_out, waits
):
    github.faults.append((method, answer, carried_out))
    keep(github)
    assert (bodies(github), github.waits) == (["New"], waits)


def test_a_limit_that_lasts_is_not_asked_again(github):
    github.faults.append(
        ("GET", (403, LIMITED, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": NOW + 3000}), 0)
    )
    with pytest.raises(LoreError, match=r"403 \(API rate limit exceeded\)\.$"):
        keep(github)
    assert (len(github.calls), github.waits) == (1, [])


def test_a_renamed_repository_is_followed(github):
    moved = {"Location": f"{github.url}/repositories/1/issues/7/comments"}
    github.faults.append(("POST", (307, {"message": "Moved Permanently"}, moved), False))
    keep(github)
    assert bodies(github) == ["New"]


def test_lasting_faults_name_their_cause(github):
    with pytest.raises(LoreError, match="Bad credentials"):
        keep(github, token="wrong")
    with pytest.raises(LoreError, match="Validation Failed"):
        keep(github, "x" * 70_000)
    github.faults.append(("GET", (200, "<html>", {}), False))
    with pytest.raises(LoreError, match="not that of GitHub"):
        keep(github)
    github.may_write = False
    with pytest.raises(LoreError, match="pull-requests: write"):
        keep(github)
    assert github.waits == []
    github.faults += [("GET", (503, None, {}), False)] * 4
    with pytest.raises(LoreError, match="503"):
        keep(github)
    assert github.waits == [1, 2, 4]


def test_the_token_does_not_follow_a_page_to_another_server(github):
    with github_mock() as other:
        github.page = lambda _: (200, [], {"Link": f'<{other.url}/user>; rel="next"'})
        with pytest.raises(LoreError, match="another host"):
            keep(github)
    assert other.calls == []
