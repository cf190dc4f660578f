from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from lore_parsers.events import Hunk, Substitution
from lore_parsers.syntax import diffs


def test_lines_split_only_where_git_splits_them():
    assert diffs.split_lines("a\fb\u2028c\r\nd\n") == ["a\fb\u2028c", "d"]
    assert diffs.whole_text("") == []


def test_neighbouring_hunks_share_their_context():
    diff = "--- a/f\n+++ b/f\n@@ -1,5 +1,5 @@\n a\n b\n c\n-d\n+D\n e\n+f\n\\ No newline\n"
    assert diffs.from_unified(diff) == [
        Hunk(["D"], ["d"], ["b", "c"], ["e"]),
        Hunk(["f"], [], ["e"], []),
    ]


def test_a_replacement_inside_a_line_is_also_a_substitution():
    assert diffs.replacement("limit = 1", "limit = 2") == (
        [Hunk(["limit = 2"], ["limit = 1"], [], [])],
        [Substitution(["limit = 1"], ["limit = 2"])],
    )


@given(*[st.lists(st.sampled_from(["a", "b", "", "+c", "\\"]), max_size=12)] * 2)
def test_hunks_account_for_every_changed_line(old, new):
    hunks = diffs.between(*("".join(line + "\n" for line in side) for side in (old, new)))
    added = Counter(line for hunk in hunks for line in hunk.added)
    removed = Counter(line for hunk in hunks for line in hunk.removed)
    assert Counter(old) + added == Counter(new) + removed
