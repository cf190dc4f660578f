import subprocess
import sys

import pytest

from lore_parsers.events import Hunk, Substitution
from tests.parsers.syntax.shell.reading import added, edits

ORIGINAL = "head\nold\ntail\n"
SCRIPTS = [
    "p='f'\ns=open(p).read()\nassert s.count('old')==1\nopen(p,'w').write(s.replace('old','new'))",
    "from pathlib import Path\np=Path('.')/'f'\np.write_text(p.read_text().replace('old','new',1))",
    "def rep(path, a, b='new'):\n with open(path) as h: s=h.read()\n"
    " if a not in s: raise SystemExit('missing')\n"
    " with open(path, mode='w') as h: h.write(s.replace(a, b))\nrep('f', 'old')",
    "s=open('f').read()\ndef rep(a,b):\n global s\n s=s.replace(a,b)\n"
    "for a,b in [('old','one'),('tail','two')]: rep(a,b)\nopen('f','w').write(s)",
    "for p,(a,b) in {'f':('old','new')}.items():\n s=open(p).read().replace(a,b)\n"
    " print(s,end='',file=open(p,'w'))",
    "s=open('f').read()\ni=s.index('old')\ns=s[:i]+'one\\n'+s[i:]\n"
    "j=s.index('tail')\nopen('f','w').write(s[:j]+'two\\n'+s[j:])",
    "s=open('f').read()\na='tail\\n'\nopen('f','w').write(s.replace(a,f'x{1}\\n'+a))",
    "import re\ns=open('f').read()\nopen('f','w').write(re.sub(r'(head\\n)',r'\\1new\\n',s))",
    "import re\ns=open('f').read()\ns,n=re.compile('o.d\\n').subn(lambda m:'a\\\\b\\n',s)\n"
    "open('f','w').write(s)",
    "ls=open('f').readlines()\nls.insert(1,'one\\n')\nls[2:3]=['two\\n']\n"
    "open('f','w').writelines(ls)",
    "out=[]\nfor l in open('f'):\n out.append(l)\n if l=='old\\n': out.append('new\\n')\n"
    "open('f','w').write(''.join(out))",
    "import textwrap\nopen('f','a').write(textwrap.dedent('''\\\n  %s\n  {}\n''').format('b')%'a')",
    "import json\njson.dump({'a':[1,'b']},open('f','w'),indent=2)",
    "with open('f','r+') as h:\n s=h.read()\n h.seek(0)\n h.write(s.replace('old','new'))",
]


def python(script):
    return f"python3 - <<'EOF'\n{script}\nEOF\n"


@pytest.mark.parametrize("script", SCRIPTS)
def test_added_lines_agree_with_real_python(script, tmp_path):
    (tmp_path / "f").write_text(ORIGINAL)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    new = [x for x in (tmp_path / "f").read_text().splitlines() if x not in ORIGINAL.split()]
    assert added(python(script)) == {"f": new}


def test_old_text_is_context_or_removed_but_never_added():
    (edit,) = edits(
        python("s=open('f').read().replace('a\\nb\\nc','a\\nB\\nc')\nopen('f','w').write(s)")
    )
    assert (edit.hunks, edit.overwrite) == ([Hunk(["B"], ["b"], ["a"], ["c"])], False)


def test_a_changed_json_member_is_a_substitution():
    (edit,) = edits(
        python("d=json.load(open('f'))\nd['a']['version']='2.0'\njson.dump(d,open('f','w'))")
    )
    assert edit.substitutions == [Substitution([], ['"version": "2.0"'])]


@pytest.mark.parametrize(
    "command",
    [
        "python3.12 -c \"open('f','w').write('new')\"",
        "uv run python -c \"import sys; open(sys.argv[1],'w').write('new')\" f",
        "cat > /tmp/e.py <<EOF\nopen('f','w').write('new')\nEOF\npython /tmp/e.py; rm /tmp/e.py",
        "echo new > t\n" + python("open('f','a').write(open('t').read())") + "rm t",
        "node -e \"require('fs').writeFileSync('f', 'new')\"",
        "node <<'EOF'\nconst fs = require('fs') // files\nconst rep = (p, a, b) => {\n"
        "  let s = fs.readFileSync(p, 'utf8');\n  if (!s.includes(a)) throw new Error('no');\n"
        "  fs.writeFileSync(p, s\n    .replace(a, b));\n};\n"
        "for (const [a, b] of [[/old\\n/g, 'ne']]) { rep('f', a, `${b}w\\n`) }\nEOF",
    ],
)
def test_scripts_are_found_however_they_are_run(command):
    assert added(command) == {"f": ["new"]}


def test_a_script_that_chooses_its_files_edits_anywhere():
    (edit,) = edits(python("for p in Path('src').rglob('*'): p.write_text(p.read_text()+'new')"))
    assert (edit.path, edit.anywhere, edit.hunks[0].added) == ("/repo/src", True, ["new"])


@pytest.mark.parametrize(
    "script",
    [
        "import sys\nsys.stdout.write(open('f').read().replace('a','b'))",
        "def unused(): open('f','w').write('new')",
        "dry=True\nif dry: pass\nelse: open('f','w').write('new')",
        "d=tempfile.mkdtemp()\nopen(os.path.join(d,'f'),'w').write('new')",
        "open('f','w').write('new'",
    ],
)
def test_a_script_that_changes_no_file_earns_nothing(script):
    assert edits(python(script)) == []


@pytest.mark.parametrize(
    ("output", "written"),
    [
        ('Traceback:\n  File "<stdin>", line 2, in <module>\nAssertionError', ["f"]),
        ('Traceback:\n  File "/repo/test.py", line 2, in <module>\nAssertionError', ["f", "g"]),
        ("AssertionError", []),
        ("anchor is missing", ["f"]),
    ],
)
def test_writes_before_a_script_failed_stand(output, written):
    script = "open('f','w').write('a')\nassert x\nif y: sys.exit('anchor is missing')\n"
    assert list(added(python(script + "open('g','w').write('b')"), output, True)) == written


@pytest.mark.parametrize(
    "script",
    [
        "const {writeFileSync: write} = require('fs'); write('f', 'new')",
        "(async () => { await fs.promises.writeFile('f', 'new') })()",
        "for (const {path, text} of [{path: 'f', text: 'new'}]) fs.writeFileSync(path, text)",
        "const text: string = 'new';\nfs.writeFileSync('f', text);",
        "function put(path: string, text: string): void {\n  fs.writeFileSync(path, text);\n}\n"
        "put('f', 'new');",
    ],
)
def test_javascript_is_followed_through_its_usual_forms(script):
    assert added(f"bun - <<'EOF'\n{script}\nEOF") == {"f": ["new"]}
