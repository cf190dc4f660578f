"""What PowerShell commands write. Where `pwsh` is installed, each table is checked against it."""

import os
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_parsers.events import CommitMade, Edit, Role
from lore_parsers.evidence import told_by
from lore_parsers.syntax.shell import shell_events
from lore_parsers.syntax.shell.later_runs import with_later_runs
from lore_parsers.syntax.shell.powershell import is_powershell
from lore_parsers.syntax.shell.powershell.grammar import split_statements

OLD = "first = 1\nrate = 5\nlast = 9\n"  # of src/old.py
NEW = {"src/f": ["one", "two"]}
RATE = {"src/old.py": ["rate = 20"]}
BOTH = "@'\none\ntwo\n'@"
WRITES = [
    (f"Set-Content -Path src\\f -Value {BOTH}", NEW),
    (f"{BOTH} | set-content -enc utf8 -LiteralPath .\\src\\f -NoNewline", NEW),
    (f"{BOTH} | Out-File -Encoding:utf8 -FilePath 'src/f' -Force".replace("\n", "\r\n"), NEW),
    (f"{BOTH} > src\\f", NEW),
    (f"{BOTH} |\n  Tee-Object -FilePath src\\f | Out-Null", NEW),
    (f"New-Item -ItemType File -Path src -Name f -Force -Value {BOTH} | Out-Null", NEW),
    ("New-Item -ItemType Directory -Force src; 'one' > src/f; echo two >> src/f 2>$null", NEW),
    ("Set-Content src/f one,\n 'two'", NEW),
    ('Set-Content `\n  -Value "one`r`ntwo" `\n  src/f # done', NEW),
    ("'one' | Add-Content src/f; 'two' | Out-File src/f -Append", NEW),
    ("$l = @(\n 'one'\n); $l += 'two'; Set-Content src/f ($l -join \"`n\")", NEW),
    ("foreach ($w in 'one', 'two') { Add-Content src/f $w }", NEW),
    (f"$Text = {BOTH}\n$dir = Join-Path $PWD 'src'\nSet-Content \"$dir\\f\" $text", NEW),
    (f"[string]$dir = 'src'; Set-Content $dir\\f -Value {BOTH}", NEW),
    (f"Set-Location src; Set-Content f {BOTH}", NEW),
    (f"Push-Location -Path src; Pop-Location; Set-Content src/f {BOTH}", NEW),
    (f"Set-Location nowhere; Set-Content src/f {BOTH}", NEW, "Set-Location: Cannot find path"),
    (f"$o = @{{ Path = 'src/f'; Value = {BOTH} }}; Set-Content @o", NEW),
    (f"function Save($p, [string]$t) {{ Set-Content $p $t }}\nSave -t {BOTH} src/f", NEW),
    (f"try {{ Set-Content src/f {BOTH} }} catch {{ Set-Content src/g failed }}", NEW),
    (f"if (-not (Test-Path src/f)) {{ Set-Content src/f {BOTH} }}", NEW),
    (f"Set-Content t.tmp {BOTH}; Move-Item t.tmp -Destination src/f", NEW),
    (f'[IO.File]::WriteAllText("$PWD/src/f", {BOTH}, [Text.UTF8Encoding]::new($false))', NEW),
    ("[System.IO.File]::WriteAllLines('src/f', @('one', 'two'))", NEW),
    (f"cd src; [IO.File]::AppendAllText('src/f', {BOTH})", NEW),
    (f'$t = {BOTH} -replace "`r?`n", "`r`n"; [IO.File]::WriteAllText(\'src/f\', $t)', NEW),
    ("Set-Content src/f ('{0}{1}two' -f 'one', [Environment]::NewLine)", NEW),
    ("@'\nopen('src/f', 'w').write('one\\ntwo')\n'@ | python3 -", NEW),
    ("Set-Content f @'\nit's \"$x\" `n # '@ b\n'@", {"f": ["it's \"$x\" `n # '@ b"]}),
    ('$x = 2\nSet-Content f @"\n"$x" `$y $($x + 1) ${x}a `` $\n"@', {"f": ['"2" $y 3 2a ` $']}),
    ('Set-Content f \'it\'\'s\', "a ""b"" `"c`""', {"f": ["it's", 'a "b" "c"']}),
    ("Add-Content src\\old.py -Value 'rate = 20'", RATE),
    ("(Get-Content src/old.py) -replace 'rate = 5', 'rate = 20' | Set-Content src/old.py", RATE),
    ("(gc src/old.py) | % { $_ -creplace '^(rate) = 5$', '$1 = 20' } | Out-File src/old.py", RATE),
    ("(Get-Content src/old.py -Raw).Replace('rate = 5', 'rate = 20') | Out-File src/old.py", RATE),
    ("(Get-Content src/old.py -Raw).Replace('rate = 5', 'rate = 20') > src/old.py", {}),
    ("$l = Get-Content src/old.py; $l[1] = 'rate = 20'; $l | Set-Content src/old.py", RATE),
    ("$l = gc src/old.py; Set-Content src/old.py ($l[0..1] + 'rate = 20' + $l[2])", RATE),
    (
        "$p = (Resolve-Path src/old.py).Path; $t = [IO.File]::ReadAllText($p)\n"
        "$old = @'\nfirst = 1\nrate = 5\n'@\n$new = @'\nfirst = 1\nrate = 20\n'@\n"
        "if (!$t.Contains($old)) { throw 'anchor missing' }\n"
        "[IO.File]::WriteAllText($p, $t.Replace($old, $new))",
        RATE,
    ),
    (
        "$t = Get-Content -Raw src/old.py\n"
        "$t = [regex]::Replace($t, [regex]::Escape('rate = 5'), 'rate = 20')\n"
        "Set-Content src/old.py $t",
        RATE,
    ),
    (
        "$l = [Collections.Generic.List[string]](Get-Content src/old.py)\n"
        "for ($i = 0; $i -lt 1; $i++) { $l.Insert(1, 'rate = 20') }; Set-Content src/old.py $l",
        RATE,
    ),
    ("$t = 'a b'.Replace('a', 'one').\n Replace(' b', \"`ntwo\"); Set-Content src/f $t", NEW),
    ("$l = New-Object Collections.ArrayList; [void]$l.AddRange(('one', 'two')); $l > src/f", NEW),
    ("Set-Content f one -WhatIf", {}),
    ("Write-Output 'Set-Content f one' # Set-Content f two\n<# > f #>", {}),
    ("$save = { Set-Content f one }", {}),
    ("Get-Content src/old.py | Where-Object { $_ -ne 'x' } | Set-Content t.tmp; rm t.tmp", {}),
    (
        "Set-Content no/g x; Set-Content src/f one, two",
        NEW,
        "\x1b[31;1mSet-Content: \x1b[31;1mCould not find a part of the path '/repo/no/g'.\x1b[0m",
    ),
    ("'x' > no/g", {}, "Out-File: Could not find a part of the path '/repo/no/g'."),
    (
        "[IO.File]::WriteAllText('no/g', 'x')",
        {},
        'MethodInvocationException: Exception calling "WriteAllText" with "2" argument(s)',
    ),
    (
        "$ErrorActionPreference = 'Stop'; Get-Content no; Set-Content f x",
        {},
        "Get-Content: Cannot find path '/repo/no' because it does not exist.",
    ),
    ("if ($true) { throw 'anchor missing' }; Set-Content f x", {}, "Exception: anchor missing"),
    ("if ($false) { Set-Content f x; 'changed' } else { 'not found' }", {}, "not found"),
    ("Set-Content f x; Set-Content g @'y", {}, "ParserError: \nLine |"),
]
needs_pwsh = pytest.mark.skipif(not shutil.which("pwsh"), reason="pwsh is not installed")


def events_of(command, directory="C:\\repo", output="", failed=False):
    return shell_events(command, directory, output, failed, powershell=True)


def new_lines(events, root):
    """By file. A substitution counts as what it makes of a whole line."""
    found = {}
    for edit in (event for event in events if isinstance(event, Edit)):
        lines = [line for hunk in edit.hunks for line in hunk.added if line]
        lines = lines or ["".join(each.new) for each in edit.substitutions]
        found.setdefault(edit.path.removeprefix(f"{root}/"), []).extend(lines)
    return found


@pytest.mark.parametrize("case", WRITES)
def test_writes_are_read(case):
    command, expected, *output = case
    assert new_lines(events_of(command, output="".join(output)), "c:/repo") == expected


@needs_pwsh
@pytest.mark.parametrize("case", WRITES)
def test_readings_agree_with_powershell(case, tmp_path):
    command, expected, *_ = case
    (root := tmp_path / "repo").joinpath("src").mkdir(parents=True)
    (root / "src/old.py").write_text(OLD)
    done = subprocess.run(
        ["pwsh", "-NoProfile", "-NonInteractive", "-Command", command],
        cwd=root,
        env={**os.environ, "POWERSHELL_TELEMETRY_OPTOUT": "1"},
        capture_output=True,
        text=True,
    )
    on_disk = {
        file.relative_to(root).as_posix(): lines
        for file in filter(os.path.isfile, root.rglob("*"))
        if (lines := [x for x in file.read_text().splitlines() if x not in OLD])
    }
    events = events_of(command, str(root), done.stdout + done.stderr, bool(done.returncode))
    assert on_disk == expected == new_lines(events, root.as_posix())


@pytest.mark.parametrize(
    "output",
    [
        "Exit code 1\nSet-Content : Access to the path 'C:\\repo\\\nf' is denied.",
        "Exit code 1\nZugriff verweigert",
    ],
)
def test_a_failed_write_earns_nothing(output):
    assert new_lines(events_of("Set-Content f x", output=output, failed=True), "c:/repo") == {}


def test_a_write_stands_when_a_later_program_fails():
    events = events_of(
        f"Set-Content C:\\repo\\src\\f {BOTH}; pytest", output="1 failed", failed=True
    )
    assert new_lines(events, "c:/repo") == NEW


@pytest.mark.parametrize(
    "command",
    [
        "git add -A; git commit -m @'\nAdd VAT\n\nIt's the law.\n'@",
        'git commit -m @"\nAdd VAT\n\nIt\'s the law.\n"@ 2>&1',
        "$m = @'\nAdd VAT\n\nIt's the law.\n'@\ngit commit -m $m; if ($?) { git push }",
        "@'\nAdd VAT\n\nIt's the law.\n'@ | git commit -F -",
        'Set-Location C:\\repo && git.exe status && git commit -m "Add VAT`n`nIt\'s the law."',
    ],
)
def test_commits_and_their_messages_are_read(command):
    told, *events = shell_events(command, "C:\\repo", "", False)
    commits = [(x.directory, x.subject) for x in events if isinstance(x, CommitMade)]
    assert commits == [("c:/repo", "Add VAT")]
    assert [(x.role, x.text) for x in told_by(told)] == [(Role.WRITEUP, "Add VAT\n\nIt's the law.")]


@pytest.mark.parametrize(
    "run",
    [
        ".\\tools\\x.ps1 f",
        "& 'tools\\x.ps1' -Name f",
        "pwsh -NoProfile -File tools/x.ps1 f",
        "powershell -ExecutionPolicy Bypass tools\\x.ps1 f",
        "Get-Content $env:TEMP\\x.patch -Raw | git apply",
        "Get-Content $env:TEMP\\x.patch | git apply",
        'git apply "$env:TEMP\\x.patch"',
    ],
)
def test_a_file_from_an_earlier_call_is_run(run):
    script = 'param($Name)\nSet-Content "$PSScriptRoot/../src/$Name" one, two'
    patch = "--- /dev/null\n+++ b/src/f\n@@ -0,0 +1,2 @@\n+one\n+two"
    commands = [
        f"Set-Content tools\\x.ps1 @'\n{script}\n'@",
        f"Set-Content C:\\Users\\dev\\AppData\\Local\\Temp\\x.patch @'\n{patch}\n'@",
        run,
    ]
    events = with_later_runs(x for text in commands for x in events_of(text, "C:\\Users\\dev\\a"))
    assert new_lines(events, "c:/Users/dev/a")["src/f"] == ["one", "two"]


@pytest.mark.parametrize(
    "command",
    [
        "pwsh -NoProfile -Command 'Set-Content src/f one, two'",
        'echo "one`ntwo" > src/f',
        "'one', 'two' > src\\f",
        "@'\n*** Begin Patch\n*** Add File: src/f\n+one\n+two\n*** End Patch\n'@ | apply_patch",
    ],
)
def test_powershell_is_known_by_its_syntax(command):
    assert new_lines(shell_events(command, "/repo", "", False), "/repo") == NEW


@pytest.mark.parametrize(
    "command",
    [
        "cat > x.ps1 <<'EOF'\nSet-Content f @'\nx\n'@\nEOF",
        "git commit -m 'Use it\n\nSet-Content is quicker'",
        'echo "a; Set-Content b" > f',
        "[ $a = b ] && echo c > f",
        'echo "`npm root`" > f',
        'gh pr comment --body "It is \\`return \\"\\"\\`"',
    ],
)
def test_a_posix_command_may_speak_of_powershell(command):
    assert not is_powershell(command)


SYNTAX = [
    *(
        "Set-Content ",
        "$a",
        "@'\n",
        "\n'@",
        '@"\n',
        '\n"@',
        " -replace ",
        "function f ",
        "f ",
        "if ",
    ),
    *("foreach ", "[IO.File]::WriteAllText(", "git commit -m ", "@{", "$(", ".Replace(", "param"),
    *"\n'\"`\\$(){}[]<>|&;,=+-.% a1",
]


@settings(derandomize=True)
@given(st.lists(st.sampled_from(SYNTAX), max_size=40).map("".join))
def test_any_text_is_read_to_its_end(command):
    assert events_of(f"Set-Content f x\n{command}")[0].text.endswith(command)
    assert all(statement in command for statement in split_statements(command) or ())
