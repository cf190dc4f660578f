from lore_parsers.events import Hunk
from lore_parsers.syntax.notebooks import cell_hunks


def test_only_the_changed_lines_of_a_cell_are_the_edits():
    found = cell_hunks("a = 1\nb = 2", 'a = 1\nb = 2\nprint("é")')
    context = [r'    "a = 1\n",', r'    "b = 2\n",']
    assert found == [Hunk([r'    "print(\"é\")\n",'], [], context, [])]


def test_a_cell_may_be_deleted_or_left_as_it_was():
    assert cell_hunks("a = 1", "") == [Hunk([], [r'    "a = 1\n",'], [], [])]
    assert cell_hunks("a = 1", "a = 1\n") == []
