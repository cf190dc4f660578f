import os

import pytest

from lore_why.agents.hooks.touched import Touched

PATCH = "*** Begin Patch\n*** Update File: src/a.py\n*** Move to: b.py\n*** Add File: c d.py\n+x\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Read", {"file_path": "src/a.py"}, ["src/a.py"]),
        ("write", {"filePath": "new.py", "content": "top.py"}, ["new.py"]),
        ("NotebookEdit", {"notebook_path": "n.ipynb"}, ["n.ipynb"]),
        ("Grep", {"path": "src"}, []),
        ("apply_patch", {"command": PATCH}, ["src/a.py", "b.py", "c d.py"]),
        ("apply_patch", {"patchText": PATCH}, ["src/a.py", "b.py", "c d.py"]),
        ("apply_patch", PATCH, ["src/a.py", "b.py", "c d.py"]),
        ("Bash", {"command": "sed -n '1,20p' src/a.py | head"}, ["src/a.py"]),
        ("Bash", {"command": "cd src && nl -ba a.py; cat ../top.py"}, ["src/a.py", "top.py"]),
        ("Bash", {"command": 'cat "my file.py"'}, ["my file.py"]),
        ("Bash", {"command": r"cat my\ file.py"}, ["my file.py"]),
        ("Bash", {"command": "cat 'app/(shop)/[id].tsx'"}, ["app/(shop)/[id].tsx"]),
        ("Bash", {"command": "cat src/*.py"}, ["src/a.py"]),
        ("Bash", {"command": "git show HEAD:top.py"}, ["top.py"]),
        ("Bash", {"command": "python -c \"print(open('top.py').read())\""}, ["top.py"]),
        ("Bash", {"command": "echo 1 >src/new.py 2>&1"}, ["src/new.py"]),
        ("Bash", {"command": "git status 2>/dev/null"}, []),
        ("Bash", {"command": "cat \0 " + "x" * 9000}, []),
        ("bash", {"command": "cat a.py", "workdir": "src"}, ["src/a.py"]),
        ("shell", {"command": ["bash", "-lc", "cat top.py"]}, ["top.py"]),
        ("mcp__fs__edit_file", {"path": "top.py", "edits": [{"oldText": "a"}]}, ["top.py"]),
        ("mcp_serena_create_text_file", {"relative_path": "src/new.py"}, ["src/new.py"]),
        ("serena-replace_in_files", {"relative_path": "src", "needle": "a"}, []),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "top.py"}]}, ["top.py"]),
        ("run_shell_command", {"command": "cat a.py", "dir_path": "src"}, ["src/a.py"]),
        ("PowerShell", {"command": "Set-Content -Path src/new.py -Value 1"}, ["src/new.py"]),
        ("Read", {"file_path": 7}, []),
        ("Read", None, []),
    ],
)
def test_paths(repo, tool, arguments, expected):
    for name in ("src/a.py", "top.py", "my file.py", "app/(shop)/[id].tsx"):
        repo.write(name, "")
    found = Touched(tool, arguments, str(repo.path)).paths
    assert found == [os.path.normpath(repo.path / name) for name in expected]
