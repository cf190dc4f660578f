import subprocess

from hypothesis import given
from hypothesis import strategies as st

from lore_parsers.events import Hunk
from lore_parsers.syntax.patch import patch_edits


def read(text):
    return {edit.path: edit for edit in patch_edits(text, "/repo", "apply_patch")}


def test_every_section_of_a_patch_becomes_an_edit():
    edits = read(
        "*** Begin Patch\n*** Add File: new.py\n+one\n+\n+two\n*** Delete File: gone.py\n"
        "*** Update File: old.py\n*** Move to: moved.py\n@@ def f():\n keep\n-was\n+now\n"
        "@@\n+last\n*** End of File\n*** End Patch\n+not part of it\n"
    )
    assert edits["/repo/new.py"].hunks == [Hunk(["one", "", "two"], [], [], [])]
    assert edits["/repo/gone.py"].hunks == []
    assert edits["/repo/moved.py"].hunks == [
        Hunk(["now"], ["was"], ["keep"], []),
        Hunk(["last"], [], [], []),
    ]
    assert [edit.overwrite for edit in edits.values()] == [True, False, False]


def test_a_sloppy_patch_is_still_read():
    edits = read("  *** Begin Patch\r\n  *** Update File: /abs/f \r\nkeep\r\n-a\r\n+b\r\n\r\n")
    assert edits["/abs/f"].hunks == [Hunk(["b"], ["a"], ["keep"], [])]


def test_headers_inside_patched_text_are_only_text():
    edits = read("*** Begin Patch\n*** Update File: doc\n *** Add File: x\n+*** End Patch\n+z\n")
    assert list(edits) == ["/repo/doc"]
    assert edits["/repo/doc"].hunks[0].added == ["*** End Patch", "z"]


def test_a_diff_from_real_git_is_read(tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=tmp_path, encoding="utf-8")

    git("init")
    (tmp_path / "a.sql").write_text("-- note\nkeep\n")
    git("add", ".")
    git("commit", "-m", "Start")
    (tmp_path / "a.sql").write_text("++ more\nkeep\n")
    (tmp_path / "é b.txt").write_text("new\n")
    git("add", ".")
    assert {path: edit.hunks for path, edit in read(git("diff", "--cached")).items()} == {
        "/repo/a.sql": [Hunk(["++ more"], ["-- note"], [], ["keep"])],
        "/repo/é b.txt": [Hunk(["new"], [], [], [])],
    }


PIECES = [
    "*** Add File: a",
    "*** Update File: b",
    "*** Move to: ",
    '--- "\\x"',
    "+++ b/",
    "@@",
    "+",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)))
def test_any_patch_gives_edits_with_single_lines(lines):
    for edit in read("\n".join(lines)).values():
        assert all("\n" not in line for hunk in edit.hunks for line in hunk.added)
