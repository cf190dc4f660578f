import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers.paths import relative, resolve


@pytest.mark.parametrize(
    ("path", "directory", "expected"),
    [
        ("a/../b.py", "/repo", "/repo/b.py"),
        ("/other/b.py", "/repo", "/other/b.py"),
        ("/repo//b.py", "/repo", "/repo/b.py"),
        ("", "/repo/", "/repo"),
        ("", "", ""),
        ("odd\\name", "/repo", "/repo/odd\\name"),
        ("a:b.txt", "/repo", "/repo/a:b.txt"),
        ("cafe\u0301.md", "/repo", "/repo/café.md"),
        ("file:///repo/a%20b.py", "", "/repo/a b.py"),
        ("file:///C:/repo/a.py", "", "c:/repo/a.py"),
        ("src\\a.py", "C:\\repo", "c:/repo/src/a.py"),
        ("\\src\\a.py", "C:\\repo", "c:/src/a.py"),
        ("..\\..\\a.py", "C:\\repo", "c:/a.py"),
        ("\\\\?\\D:\\repo", "", "d:/repo"),
        ("/c/repo/a.py", "C:\\repo", "c:/repo/a.py"),
        ("/c/repo/a.py", "/home", "/c/repo/a.py"),
        ("/mnt/c/repo/a.py", "", "c:/repo/a.py"),
        ("/home/me/a.py", "/mnt/c/repo", "/home/me/a.py"),
        ("\\\\wsl$\\Ubuntu\\home\\me", "", "/home/me"),
        ("src\\a.py", "\\\\wsl.localhost\\Ubuntu\\home\\me", "/home/me/src/a.py"),
        ("src\\a.py", "\\\\server\\share", "//server/share/src/a.py"),
    ],
)
def test_paths_from_any_system_get_one_spelling(path, directory, expected):
    assert resolve(path, directory) == expected


@pytest.mark.parametrize(
    ("path", "folder", "expected"),
    [
        ("/repo/a/b", "/repo", "a/b"),
        ("/repo", "/repo/", ""),
        ("/repo2/a", "/repo", None),
        ("/Repo/a", "/repo", None),
        ("c:/Repo/A", "c:/repo", "A"),
        ("/a", "/", "a"),
        ("/a", "", None),
    ],
)
def test_relative_paths_stop_at_folder_boundaries(path, folder, expected):
    assert relative(path, folder) == expected


@given(
    st.lists(st.sampled_from(["src", "..", ".", "b.py", "e\u0301"]), max_size=5),
    st.sampled_from(["/repo", "C:\\repo", "/mnt/d/x"]),
)
def test_resolving_a_resolved_path_changes_nothing(parts, directory):
    once = resolve("/".join(parts), directory)
    assert resolve(once) == resolve(once, directory) == once
