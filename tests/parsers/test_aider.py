import pytest

from lore_parsers.events import CommitMade, Usage
from tests.parsers.reading import events_in, only, said, written
from tests.support import RECORDINGS

HISTORY = ".aider.chat.history.md"


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


def printed(*outputs):
    return "".join(f"> {output}  \n" for output in outputs)


@pytest.fixture
def aider(tmp_path):
    def read(reply, *outputs, style="diff", prompt="#### Do it  \n"):
        model = printed(f"Model: m with {style} edit format")
        text = f"# aider chat started at 2026-12-25 10:00:00\n\n{model}\n{prompt}\n{reply}\n\n"
        (tmp_path / HISTORY).write_text(text + printed("Tokens: 2.4k sent, 9 received.", *outputs))
        return events_in("aider", tmp_path)

    return read


def files(events):
    return [(path.rpartition("/")[2], *lines) for path, *lines in written(events)]


@pytest.mark.parametrize(
    ("style", "reply"),
    [
        ("diff", f"a.py\n```python\n{block('old', 'new')}\n```"),
        ("diff", f"**`a.py`**\n<source>\n{block('old', 'new')}\n</source>"),
        ("diff-fenced", f"```python\na.py\n{block('old', 'new')}\n```"),
        ("whole", "a.py\n```\nnew\n```"),
        ("udiff", "```diff\n--- a.py\n+++ a.py\n@@ ... @@\n-old\n+new\n```"),
        ("patch", "*** Begin Patch\n*** Update File: a.py\n-old\n+new\n*** End Patch"),
    ],
)
def test_each_format_counts_once_it_is_applied(aider, style, reply):
    events = aider(f"It was too low.\n\n{reply}", "Applied edit to a.py", style=style)
    assert files(events) == [("a.py", "new")]
    assert said(events) == [("prompt", "Do it"), ("reply", "It was too low.")]
    assert files(aider(reply, "Applied edit to b.py", style=style)) == []


def test_a_reply_s_headings_and_quotations_are_its_own(aider):
    reply = "#### Plan\n\n> Applied edit to a.py\n\nSo it says."
    assert said(aider(reply)) == [("prompt", "Do it"), ("reply", reply)]


def test_commands_are_no_prompts(aider):
    prompts = "#### /add a.py  \n> Added  \n\n#### /ask Why?  \n\n#### Why?  \n"
    assert said(aider("Because.", prompt=prompts)) == [("prompt", "Why?"), ("reply", "Because.")]


def test_the_blocks_that_did_not_fail_were_applied(aider):
    reply = f"a.py\n```\n{block('gone', 'bad')}\n{block('old', 'good')}\n```"
    error = f"# 1 block failed!\n\n{block('gone', 'bad')}\n\n"
    error += "# The other 1 SEARCH/REPLACE block were applied successfully."
    assert files(aider(reply, error)) == [("a.py", "good")]


def test_a_person_s_changes_that_aider_commits_first_are_not_its_own(aider):
    first = "Committing a.py before applying edits.", "Commit 841a335 By hand"
    events = aider("a.py\n```\nmine\nnew\n```", *first, "Applied edit to a.py", style="whole")
    assert files(events) == only(CommitMade, events) == []
    events = aider(f"a.py\n{block('old', 'new')}", *first, "Applied edit to a.py")
    assert files(events) == [("a.py", "new")]


def test_an_undone_commit_earns_nothing(aider):
    outputs = "Applied edit to a.py", "Commit bdd32b6 Raise it"
    events = aider(f"a.py\n{block('old', 'new')}", *outputs, "Removed: bdd32b6 Raise it")
    assert (files(events), only(CommitMade, events)[0].sha) == ([], "bdd32b6")
    assert [(x.input, x.output) for x in only(Usage, events)] == [(2400, 9)]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: b"\xef\xbb\xbf" + text.lstrip(),
        lambda text: text.replace(b"  \n", b"\n"),
    ],
)
def test_a_history_as_editors_save_it(save, tmp_path):
    recorded = RECORDINGS / "aider/home/shop" / HISTORY
    (tmp_path / HISTORY).write_bytes(save(recorded.read_bytes()))
    events, expected = events_in("aider", tmp_path), events_in("aider", recorded)
    assert files(events) == files(expected)
    assert [x for x in said(events) if x[0] == "prompt"] == [
        x for x in said(expected) if x[0] == "prompt"
    ]
