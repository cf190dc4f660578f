import pytest

from lore_parsers.events import Substitution
from tests.parsers.syntax.shell.reading import added, edits


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [
        ("sed -i 's/a(1)/b(2)/g' f", ["a(1)"], ["b(2)"]),
        ("sed -i '' -e '3,$s|a\\.b|c\\&d|' f", ["a.b"], ["c&d"]),
        ("sed -i.bak '/^func/{s/x/(&)/;}' f", ["x"], ["(x)"]),
        (r"sed --in-place 's/get(\([^)]*\))/put(\1, nil)/' f", ["get(", ")"], ["put(", ", nil)"]),
        (r"sed -Ei 's/^v = [0-9]{1,3}(a|b)?;$/v = 7;/' f", ["v = ", ";"], ["v = 7;"]),
        ("sed 's/a/b/' f > t && mv t f", ["a"], ["b"]),
        (r"perl -pi -e 's/\bfoo\((\w+)\)(?!;)/bar($1)/g' f", ["foo(", ")"], ["bar(", ")"]),
        (r"perl -i -pe 's{\Qa.b\E}{c/d}' f", ["a.b"], ["c/d"]),
    ],
)
def test_a_substitution_keeps_its_literal_pieces(command, old, new):
    (edit,) = edits(command)
    assert (edit.path, edit.hunks) == ("/repo/f", [])
    assert edit.substitutions == [Substitution(old, new)]


@pytest.mark.parametrize(
    "command",
    [
        "sed -i '' '/a\\/b/a\\\n\tone\\\ntwo; s/x/y/\n' f",
        "sed -i '3i\\\tone\\ntwo; s/x/y/' f",
        r"sed -i -e '1d' -e '2,4c \tone' -e '$a two; s/x/y/' f",
        r"perl -0pi -e 's|(anchor\n)|$1\tone\ntwo; s/x/y/\n|' f",
        "printf '\\tone\\ntwo; s/x/y/\\n' > t; sed -i '/anchor/r t' f; rm t",
    ],
)
def test_inserted_lines_become_hunks(command):
    assert added(command) == {"f": ["\tone", "two; s/x/y/"]}


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ("sed -i s/a/b/ src/*.go", "/repo/src"),
        (r"find /else -name '*.go' -exec sed -i s/a/b/ {} \;", "/else"),
        ("grep -rl a . | xargs -n 5 sed -i s/a/b/", "/repo"),
        ("git ls-files | xargs -I{} sed -i s/a/b/ {}", "/repo"),
        ('for f in $(git ls-files); do sed -i s/a/b/ "$f"; done', "/repo"),
        ('ls | while read f; do sed -i s/a/b/ "$f"; done', "/repo"),
    ],
)
def test_files_chosen_at_run_time_could_be_anywhere(command, folder):
    assert [(edit.path, edit.anywhere) for edit in edits(command)] == [(folder, True)]


@pytest.mark.parametrize(
    "output",
    [
        "sed: can't read f: No such file or directory",
        "sed: f: No such file or directory",
        "sed: can't read s/a/b/: No such file or directory",
        "sed: -e expression #1, char 7: unknown option to `s'",
        'sed: 1: "s/a/b/": bad flag in substitute command',
    ],
)
def test_a_sed_error_cancels_its_edit(output):
    assert edits("sed -i '' s/a/b/ f", output) == []


def test_sed_that_only_prints_earns_nothing():
    assert edits("sed 's/a/b/' f; sed -n 1,5p f > g") == []
