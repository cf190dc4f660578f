import pytest

from lore_why.privacy.homes import HomeFilter


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see /srv/shop/src/a.py", "see src/a.py"),
        ("cd /srv/shop && ls /srv/shopping", "cd . && ls /srv/shopping"),
        (r"C:\work\shop\src\a.py", r"src\a.py"),
        ("in `/home/ana/notes.md` or /Users/ana.p.", "in `~/notes.md` or ~."),
        (r"C:\Users\Ana Maria\x and /mnt/c/Users/ana/y", r"~\x and ~/y"),
        (r'"C:\\Users\\ana\\x"', r'"~\\x"'),
        ("/var/folders/gz/h7sjhvz13cb0/T/build", "$TMPDIR/build"),
        ("file:///home/ana/a", "file://~/a"),
        ("/Users/ana/.claude/projects/-Users-ana-shop/1.jsonl", "~/.claude/projects/…/1.jsonl"),
        ("https://example.com/home/page, src/home/a.ts", None),
    ],
)
def test_folders_that_name_a_person_are_taken_out(text, expected):
    assert HomeFilter(["/srv/shop", "c:/work/shop"])(text) == (expected or text)


@pytest.mark.parametrize(
    "text",
    [
        "cc -I/home/jdoe/include",
        r"\\wsl$\Ubuntu\home\jdoe\notes",
        "/Volumes/Old/Users/jdoe/notes",
        "open?file=%2FUsers%2Fjdoe%2Fnotes",
    ],
)
def test_your_own_home_is_known_in_other_spellings(text, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "jdoe"))
    assert "jdoe" not in HomeFilter()(text)
