"""Real repositories, transcripts in Claude Code's own format, and the real command line."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
import zstandard

from lore_why.__main__ import run

RECORDINGS = Path(__file__).parent / "recordings"
PRIVATE_NOTE = ("--private", "--kind", "constraint", "--title")
needs_odd_names = pytest.mark.skipif(os.name == "nt", reason="no file can have that name there")
needs_links = pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")


class Clock:
    """Moves on at each use, so that edits and commits happen in the order written."""

    def __init__(self):
        self.now = 1_767_261_600

    def tick(self, seconds=200):
        self.now += seconds
        return self.now


@dataclass
class Result:
    code: int
    out: str
    err: str


def lore(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run([str(argument) for argument in arguments])
    return Result(code, out.getvalue(), err.getvalue())


def remove_clone(folder):
    """Git's objects are read-only, and Windows deletes no such file."""
    for path in Path(folder).rglob("objects/*/*"):
        path.chmod(0o700)
    shutil.rmtree(folder)


def own_config(text):
    """The user's own settings, whose rules erase."""
    file = Path.home() / ".config/lore/config.toml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def without_copies():
    """As on a machine where lore's copies are lost too."""
    shutil.rmtree(Path.home() / ".local/share/lore")


def everything_stored(*repos):
    """The name and content of every file of lore's, with whatever can be unpacked of it."""
    folders = [Path.home() / ".local", *(repo.path / ".git/lore" for repo in repos)]
    files = [path for folder in folders for path in folder.rglob("*") if "lore" in path.parts]
    files += [path for repo in repos for path in (repo.path / ".lore").glob("lore.db*")]
    found = []
    for path in filter(Path.is_file, files):
        found += [path.name.encode(), data := path.read_bytes()]
        for start in re.finditer(re.escape(zstandard.FRAME_HEADER), data):
            stream = zstandard.ZstdDecompressor().stream_reader(data[start.start() :])
            with contextlib.suppress(zstandard.ZstdError):
                found += iter(lambda stream=stream: stream.read(1 << 12), b"")
    return b"".join(found)


def stored(repo):
    """After a scan, the archive and the index as one text."""
    assert repo.lore("scan").code == 0
    reader = zstandard.ZstdDecompressor().stream_reader
    archived = (repo.path / ".git/lore/archive").glob("*.zst")
    texts = [reader(io.BytesIO(f.read_bytes()), read_across_frames=True).read() for f in archived]
    texts += [file.read_bytes() for file in (repo.path / ".lore").glob("lore.db*")]
    return b"".join(texts).decode("utf-8", "replace")


class Repo:
    def __init__(self, path, clock=None, *init_options):
        self.path = Path(path)
        self.clock = clock or Clock()
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / ".git").exists():
            self.git("init", "-q", *init_options)

    def git(self, *arguments):
        date = f"{self.clock.now} +0000"
        env = {**os.environ, "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        command = ["git", "-C", self.path, *arguments]
        done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def commit(self, message="Change", files=None):
        """A person's commit of everything in the worktree."""
        for name, content in (files or {}).items():
            self.write(name, content)
        self.clock.tick()
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def session(self, prompt=None, **options):
        session = Session(self, **options)
        return session.ask(prompt) if prompt else session

    def lore(self, *arguments):
        return lore(*arguments, "--repo", self.path)

    def json(self, *arguments):
        result = self.lore(*arguments, "--json")
        assert result.code == 0, result.err
        return json.loads(result.out)


class Session:
    """A Claude Code session in the test's home. Its edits also change the worktree."""

    def __init__(self, repo, directory=None, root=None):
        self.repo = repo
        self.id = str(uuid.uuid4())
        self.root = str(root or repo.path)  # the checkout as the transcript spells it
        self.directory = str(directory or self.root)
        folder = re.sub(r"[^A-Za-z0-9]", "-", self.directory)
        self.file = Path.home() / ".claude/projects" / folder / f"{self.id}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)

    def row(self, kind, content, **fields):
        moment = datetime.fromtimestamp(self.repo.clock.tick(5), UTC)
        row = {
            "parentUuid": None,
            "type": kind,
            "uuid": str(uuid.uuid4()),
            "sessionId": self.id,
            "timestamp": moment.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "cwd": self.directory,
            "message": {"role": kind, "content": content},
            **fields,
        }
        with self.file.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")
        return self

    def ask(self, text):
        self.repo.clock.tick()
        return self.row("user", text)

    def reply(self, text):
        return self.row("assistant", [{"type": "text", "text": text}])

    def call(self, tool, arguments, act=lambda: "ok", failed=False, details=None):
        call_id = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        self.row("assistant", [use])
        result = {"type": "tool_result", "tool_use_id": call_id, "is_error": failed}
        extra = {"toolUseResult": details} if details else {}
        return self.row("user", [{**result, "content": act()}], **extra)

    def write(self, name, content, failed=False):
        path = f"{self.root}/{name}"
        exists = (self.repo.path / name).exists()
        details = {"type": "update" if exists else "create", "filePath": path}
        details["originalFile"] = self.repo.read(name) if exists else None
        if not failed:
            self.repo.write(name, content)
        arguments = {"file_path": path, "content": content}
        return self.call("Write", arguments, failed=failed, details=None if failed else details)

    def edit(self, name, old, new):
        text = self.repo.read(name)
        assert old in text
        self.repo.write(name, text.replace(old, new, 1))
        arguments = {"file_path": f"{self.root}/{name}", "old_string": old, "new_string": new}
        return self.call("Edit", arguments)

    def shell(self, command, output=""):
        return self.call("Bash", {"command": command}, lambda: output)

    def commit(self, subject, quiet=False):
        flags = ["-q"] if quiet else []
        self.repo.git("add", "-A")
        command = " ".join(["git commit", *flags, f'-m "{subject}"'])
        self.call(
            "Bash", {"command": command}, lambda: self.repo.git("commit", *flags, "-m", subject)
        )
        return self.repo.git("rev-parse", "HEAD")
