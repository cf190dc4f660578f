import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_parsers.events import Command, Substitution
from lore_parsers.syntax.shell import shell_events
from tests.parsers.syntax.shell.reading import added, edits

WRITERS = [
    "cat > f <<'EOF'\n$a `b` \\n\nEOF",
    'cat <<"END" >f\none\n END\nEND\necho done',
    'V=1; cat <<EOF > f\nv=$V ${V} \\$V \\d "q" jo\\\nined\nEOF',
    "cat <<-EOF >> f\n\t\tone\n\tEOF",
    "cat <<A > f; cat <<B >> f\none\nA\ntwo\nB",
    "cat <<EOF |\none\nEOF\ntee -a f >/dev/null",
    "echo 'one' \"two\"\\ three > f # > g",
    "echo -e 'one\\ttab\\ntwo' >> f 2>/dev/null",
    "printf '%s=%d%%\\n' a 1 b 2 > f",
    "cat > f <<< $'one\\ntwo'",
    "{ echo one; echo two; } > f",
    "for x in one two; do echo $x; done > f",
    'put() { echo "$2" >> "$1"; }; put f one; put f two',
    "bash -c 'echo one > \"$1\"' _ f",
    't=$(mktemp) && echo one > "$t" && mv "$t" f',
    "echo one > t; echo zero > f; cat t >> f; rm t",
    "echo stale > f; echo fresh > f",
    'body="$(cat <<\'EOF\'\nit\'s (one\nEOF\n)"; echo "$body" > f',
    "mkdir d; (cd d); pushd d; popd; if [[ a > b || 1 ]]; then echo one > f; fi",
    "case a in a) echo one > f;; esac",
    "true | true | true\necho one > f",
    "cat - <<EOF > f; echo done\n  EOF\nEOF is near\nEOF",
    "cat > s.sh <<'EOF'\necho one > f\nEOF\nsh s.sh; rm s.sh",
    "cat > s <<'EOF'\n#!/usr/bin/env bash\necho one > f\nEOF\nchmod +x s; ./s; rm s",
]


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("command", WRITERS)
def test_written_lines_agree_with_real_bash(command, tmp_path):
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    assert added(command) == {"f": (tmp_path / "f").read_text().splitlines()}


@pytest.mark.parametrize(("operator", "overwrite"), [(">", True), (">>", False)])
def test_only_truncation_is_an_overwrite(operator, overwrite):
    (edit,) = edits(f"echo one {operator} f")
    assert edit.overwrite is overwrite


@pytest.mark.parametrize(
    "command",
    [
        "cat <<EOF\nprinted\nEOF",
        "echo 'a > b' >&2",
        "go test ./... > log.txt",
        "gh pr create --body \"$(cat <<'EOF'\nrun echo a > b\nEOF\n)\"",
        "git commit -F - <<EOF\necho a > b\nEOF",
        "ssh host 'echo a > b'",
        "echo probe > f; go test; rm f",
        "echo probe >> f; git checkout -- f",
        'cd "$(mktemp -d)" && echo one > f',
    ],
)
def test_commands_that_leave_no_text_earn_nothing(command):
    assert edits(command) == []


@pytest.mark.parametrize(
    ("command", "directory", "path"),
    [
        ("cd a && cd ../b && echo x > f", "/repo", "b/f"),
        ("cd a || cd b; echo x > f", "/repo", "a/f"),
        ("cd ~/p; echo x > f", "/Users/me/q", "/Users/me/p/f"),
        ("cd ~/p; echo x > f", "/repo", "/~/p/f"),
        ("export D=/else; echo x > $D/f", "/repo", "/else/f"),
        ("echo x > /c/work/f", "C:\\work", "c:/work/f"),
        ("echo x > 'app/[id].tsx'", "/repo", "app/[id].tsx"),
    ],
)
def test_paths_follow_the_shell(command, directory, path):
    assert added(command, directory=directory) == {path: ["x"]}


def test_a_line_with_an_unknown_value_is_kept_as_pieces():
    (edit,) = edits("cat > f <<EOF\none\ngenerated on $(date) here\ntwo\nEOF")
    assert [hunk.added for hunk in edit.hunks] == [["one"], ["two"]]
    assert edit.substitutions == [Substitution([], ["generated on ", " here"])]


def test_text_spliced_between_parts_of_a_file_is_credited_to_it():
    (edit,) = edits("{ head -3 f; echo new; tail -n +4 f; } > f.tmp && mv f.tmp f")
    assert (edit.path, edit.hunks[0].added, edit.overwrite) == ("/repo/f", ["new"], False)


@pytest.mark.parametrize(
    ("output", "written"),
    [
        ("FAIL: open f: no such file or directory", ["d/f", "d/g"]),
        ("ls: f: No such file or directory", ["d/f", "d/g"]),
        ("bash: line 1: f: Permission denied", []),
        ("(eval):cd:1: no such file or directory: d", []),
        ("/bin/bash: line 1: g: Read-only file system", ["d/f"]),
        ("Exit code 1\n(eval):3: parse error near `)'", []),
        ("The user doesn't want to proceed with this tool use.", []),
    ],
)
def test_a_failed_command_keeps_the_writes_that_worked(output, written):
    assert list(added("cd d && echo x > f && echo x > g && go test", output, True)) == written


DIFF = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-old\n+new\n"


@pytest.mark.parametrize(
    ("command", "error"),
    [
        (f"git apply <<'EOF'\n{DIFF}EOF", "error: patch failed: f:1"),
        (f"cat > p <<'EOF'\n{DIFF}EOF\npatch -p1 < p; rm p", "Hunk #1 FAILED at 1."),
        (
            "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: f\n+new\n*** End Patch\nEOF\nls",
            "bash: line 1: apply_patch: command not found",
        ),
    ],
)
def test_patches_count_unless_they_were_refused(command, error):
    assert added(command) == {"f": ["new"]}
    assert added(command, error) == {}


@pytest.mark.parametrize(
    "command",
    [
        "@'\nit's $x\n'@ | Set-Content -Encoding utf8 -Path src\\f",
        "$c = @'\r\nit's $x\r\n'@\r\nSet-Location src; Add-Content f -Value $c",
        '@"\nit\'s `$x\n"@ | Out-File -Append -FilePath "src\\f"',
        "Set-Content src/f 'it''s $x'",
        "@'\nopen('src/f', 'w').write(\"it's $x\")\n'@ | python -",
    ],
)
def test_powershell_writes_are_read(command):
    assert added(command, directory="C:\\repo") == {"c:/repo/src/f": ["it's $x"]}


LINES = st.text(st.characters(exclude_characters="\n\r\ufdd0\ufdd1"), max_size=20)


@given(st.lists(LINES.filter(lambda line: line != "EOF"), max_size=8))
def test_a_quoted_heredoc_round_trips(lines):
    body = "".join(line + "\n" for line in ["first", *lines])
    assert added(f"cat > f <<'EOF'\n{body}EOF\nls") == {"f": ["first", *lines]}


SYNTAX = [
    *("cat ", "echo ", "sed -i ", "perl -pi -e ", "python -c ", "node -e ", "git commit -m "),
    *("cd ", "for a in ", "do ", "done", "xargs ", "mv ", "<<", "EOF", "@'\n", "$(", "s/", "write"),
    *"\n'\"`\\$(){}<>|&;/ a",
]


@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join), st.text(), st.booleans())
def test_any_text_yields_its_command_first(command, output, failed):
    first = shell_events(command, "/repo", output, failed)[0]
    assert isinstance(first, Command)
    assert (first.text, first.failed) == (command, failed)


@pytest.mark.parametrize(
    "tail",
    [
        "echo " + "$(" * 5000,
        "a=xx;" + "a=$a$a;" * 200,
        "f() { f; f; }; f",
        "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "ls",
        "python -c \"s='write'\n" + "s+=s\n" * 200 + '"',
        "python -c \"s=['write']\n" + "s=[s,s]\n" * 60 + 'json.dumps(s)"',
    ],
    ids=["nesting", "doubling", "recursion", "loops", "python doubling", "shared lists"],
)
def test_an_explosive_command_keeps_what_came_before(tail):
    command = f"echo one > f\nbash <<'EOF'\n{tail}\nEOF"
    assert added(command) == {"f": ["one"]}
