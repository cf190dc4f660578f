import os
import sys

import pytest

from lore_why.git.diffs import range_patches
from tests.support import needs_odd_names


def patch_of(repo, git, before, after, name="cart.py"):
    base, head = repo.commit("Before", {name: before}), repo.commit("After", {name: after})
    [patch] = range_patches(git, base, head)
    return patch


def rows_of(patch, wanted=None):
    rows = []
    for headed, lines in patch.hunks(wanted or range(patch.rows)):
        rows += ["@"] * headed + [(x.line_type, x.source_line_no, x.target_line_no) for x in lines]
    return rows


@pytest.mark.parametrize(
    "line",
    [
        b"caf\xe9",
        b"dos\r",
        b"lone\r+return",
        b"form\x0c-feed",
        "line\u2028separator\x85".encode(),
        b"-- a/looks like a header",
        b"@@ -1 +1 @@",
        b"\\ No newline at end of file",
        b"",
    ],
)
def test_only_a_newline_ends_a_line(repo, git, line):
    patch = patch_of(repo, git, b"%s\nold %s\n" % (line, line), b"%s\n%s\n" % (line, line))
    assert rows_of(patch) == ["@", (" ", 1, 1), ("-", 2, None), ("+", None, 2)]
    assert (patch.rows, patch.added, patch.removed) == (4, 1, 1)


def test_a_missing_last_newline_is_no_row(repo, git):
    patch = patch_of(repo, git, "old", "new")
    assert rows_of(patch) == ["@", ("-", 1, None), ("+", None, 1)]


ODD = ['q"uo\\te.py', "tab\t.py", "new\nline.py", "end "]


@pytest.mark.parametrize(
    "name", ["a b/c b/d.py", "购物车.py", *(pytest.param(x, marks=needs_odd_names) for x in ODD)]
)
def test_odd_names(repo, git, name):
    patch = patch_of(repo, git, "old\n", "new\n", name)
    assert (patch.path, patch.old_path, len(rows_of(patch))) == (name, name, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every name is Unicode")
def test_name_that_is_not_utf8(repo, git):
    assert patch_of(repo, git, "a\n", "b\n", os.fsdecode(b"caf\xe9")).path == "caf\\xe9"


def test_a_rename_has_both_names_and_a_binary_file_no_patch(repo, git):
    text = "".join(f"line {number}\n" for number in range(20))
    base = repo.commit("Before", {"old.py": text, "logo.png": b"\0a"})
    repo.git("mv", "old.py", "new.py")
    head = repo.commit("After", {"new.py": text + "more\n", "logo.png": b"\0b"})
    assert [(x.old_path, x.path) for x in range_patches(git, base, head)] == [("old.py", "new.py")]


def test_every_window_is_a_slice_of_the_whole(repo, git):
    before = [f"line {number}\n" for number in range(30)]
    after = ["first\n", *before[:2], *before[4:20], "one\n", "two\n", *before[21:]]
    patch = patch_of(repo, git, "".join(before), "".join(after))
    whole = rows_of(patch)
    assert (whole.count("@"), len(whole)) == (2, patch.rows)
    for first in range(patch.rows):
        for stop in range(first + 1, patch.rows + 1):
            assert rows_of(patch, range(first, stop)) == whole[first:stop]
