import pytest

from lore_why.notes.anchors import glob_matches


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.py", "a/b/c.py", True),
        ("a/*.py", "a/b/c.py", False),
        ("a/**/*.py", "a/c.py", True),
        ("a/**", "a/b/c.py", True),
        ("a/*.{ts,tsx}", "a/c.tsx", True),
        ("app/[id]/*.ts", "app/[id]/c.ts", True),
        ("app/[id]/*.ts", "app/i/c.ts", False),
        ("ab*ba", "aba", False),
    ],
)
def test_globs_match_as_documented(glob, path, matches):
    assert glob_matches(glob, path) is matches
