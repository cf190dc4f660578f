"""What must hold for any edits and any commit."""

from hypothesis import given
from hypothesis import strategies as st

from lore_matcher.model import ADDED, CLOCK_SLACK, STRONG, WEAK
from tests.matcher.history import commit_of, credited, match

WORDS = ["}", "", "return nil", *(f"total_{n} = add_up(rows_{n}, {n * 7919})" for n in range(12))]
lines = st.lists(st.sampled_from(WORDS), max_size=12)
sessions = st.sampled_from(["one", "two", "three"])
edits = st.lists(
    st.tuples(sessions, st.integers(-400_000, 1000), st.sampled_from(["a", "b"]), lines, lines),
    max_size=6,
)
diff_rows = st.lists(st.tuples(st.sampled_from("++- "), st.sampled_from(WORDS)), max_size=25)


@given(diff_rows, edits, st.sets(sessions))
def test_only_added_lines_are_credited_and_each_once(rows, made, made_by):
    commit = commit_of(rows, made_by)
    found, diff = match(commit, made), commit.files[0]
    added = {n for n, mark in zip(diff.numbers(ADDED), diff.marks, strict=True) if mark == ADDED}
    assert len(credited(found)) == len(set(credited(found)))
    assert set(credited(found)) <= added
    assert all(WEAK <= run.confidence <= 1 for run in found)


@given(diff_rows, edits, st.sets(sessions))
def test_an_edit_after_the_commit_earns_nothing(rows, made, made_by):
    for run in match(commit_of(rows, made_by), made):
        assert made[int(run.edit_id)][1] <= CLOCK_SLACK


@given(diff_rows, edits)
def test_without_a_maker_fewer_than_three_shared_lines_are_never_strong(rows, made):
    few = {WORDS[3], WORDS[4], *WORDS[:3]}
    rows = [row for row in rows if row[1] in few]
    assert all(run.confidence < STRONG for run in match(commit_of(rows), made))


@given(st.permutations(WORDS[3:]), st.integers(3, 12), st.sampled_from(["", "\t", "    "]))
def test_a_block_is_found_whatever_its_layout_and_a_persons_line_is_left(block, size, indent):
    block = block[:size]
    rows = [("+", indent + line.replace(" = ", "=")) for line in block]
    found = match(commit_of([*rows, ("+", "print('by hand')")]), [("one", -60, "a", block, [])])
    assert credited(found) == list(range(1, size + 1))
    assert min(run.confidence for run in found) >= STRONG


@given(st.integers(2, 4))
def test_each_line_of_an_edit_explains_one_line(copies):
    block = WORDS[3:7]
    found = match(commit_of([("+", x) for x in block * copies]), [("one", -60, "a", block, [])])
    assert len(credited(found)) == len(block)


def test_bits_of_a_later_commits_edit_do_not_explain_a_rebased_commit():
    commit = commit_of([("+", line) for line in [*WORDS[3:6], "print('by hand')"]])
    commit.author_time -= 5000
    assert max(run.confidence for run in match(commit, [("one", -60, "a", WORDS[3:], [])])) < STRONG
    assert match(commit, [("one", -60, "a", WORDS[3:6], [])])[0].confidence >= STRONG
