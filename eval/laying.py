"""Turns a clone with Entire's checkpoints into a repository, a home and labels."""

import argparse
import contextlib
import hashlib
import json
import os
import re
import sqlite3
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from eval.laying_more import OPENINGS, other_agent_of, other_root, write_other

CHECKPOINTS = "entire/checkpoints/v1"
TRAILER = re.compile(r"^\s*Entire-Checkpoint: *([0-9a-f]{12}|[0-9A-Z]{26})\s*$", re.M)
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
HUNK = re.compile(rb"^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
REMOTE_TOOL = re.compile(r"mcp__(?!.*(edit|write|replace|file))", re.I)
GENERATED = re.compile(r"(\.lock|-lock\.(json|yaml)|go\.sum|\.min\.(js|css)|\.svg|\.snap|\.map)$")


def git(where: Path, *args: str) -> bytes:
    command = ["git", "-c", "safe.directory=*", "-c", "core.quotepath=off", "-C", str(where)]
    return subprocess.run([*command, *args], check=True, capture_output=True).stdout


def session_key(session_id: str) -> str:
    """Early checkpoints put a date before the agent's own id."""
    found = UUID.search(session_id)
    return found.group() if found else session_id


class Blobs:
    def __init__(self, git_dir: Path) -> None:
        self.process = subprocess.Popen(
            ["git", f"--git-dir={git_dir}", "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def read(self, name: str) -> bytes | None:
        self.process.stdin.write(name.encode() + b"\n")
        self.process.stdin.flush()
        header = self.process.stdout.readline().split()
        if header[-1] == b"missing":
            return None
        return self.process.stdout.read(int(header[2]) + 1)[:-1]


def checkpoint_files(git_dir: Path) -> dict[str, tuple[str, int]]:
    """{"CHECKPOINT/path": (blob, size)}, where a file that the clone lacks has size 0."""
    files = {}
    refs = (f"refs/heads/{CHECKPOINTS}", "refs/entire/checkpoints/??/*")
    for ref in git(git_dir, "for-each-ref", "--format=%(refname)", *refs).decode().split():
        for row in git(git_dir, "ls-tree", "-r", "-l", ref).decode().splitlines():
            info, path = row.split("\t", 1)
            _, _, blob, size = info.split()
            # The branch splits an id into two folders; newer versions keep a ref for each id.
            path = path.replace("/", "", 1) if ref == refs[0] else f"{Path(ref).name}/{path}"
            files[path] = (blob, int(size) if size.isdigit() else 0)
    return files


def read_checkpoints(
    git_dir: Path, blobs: Blobs
) -> tuple[dict[str, str], dict[str, list[tuple[str, bool]]]]:
    """Return {session: blob} and {checkpoint: [(session, whether its transcript is held)]}.

    Transcripts only grow, so the largest is the latest. Dates won't do: migrations reset them.
    """
    files = checkpoint_files(git_dir)
    sessions, largest, checkpoints = {}, defaultdict(int), defaultdict(list)
    for path, (meta, meta_size) in files.items():
        folder, _, name = path.rpartition("/")
        if name != "metadata.json" or not meta_size or f"{folder}/0/metadata.json" in files:
            continue
        if not (key := session_key(json.loads(blobs.read(meta)).get("session_id", ""))):
            continue
        blob, size = files.get(f"{folder}/full.jsonl", ("", 0))
        # A transcript is cut into chunks at 50 MB, and the first of them is not the whole.
        held = size > 0 and f"{folder}/full.jsonl.001" not in files
        checkpoints[path.partition("/")[0]].append((key, held))
        if held and size > largest[key]:
            sessions[key], largest[key] = blob, size
    return sessions, checkpoints


def agent_of(data: bytes) -> str | None:
    head = data[:200_000]
    if re.search(rb'"type": ?"session_meta"', head[:2000]):
        return "codex"
    if re.match(rb'\s*\{\s*"info"', head):
        return "opencode"
    if b'"parentUuid"' in head and b'"cwd"' in head:
        return "claude-code"
    return None


def recorded_root(data: bytes, folders: set[str]) -> bytes | None:
    """The checkout's root on the author's machine, JSON-escaped as in the transcript."""
    found = re.search(rb'"(?:cwd|directory)": ?"((?:[^"\\]|\\.)+)"', data)
    if not found:
        return None
    cwd = found.group(1)
    for cut in re.finditer(rb"/", cwd):
        inside = cwd[cut.end() :].decode(errors="replace")
        if inside in folders and "/" in inside:
            return cwd[: cut.start()]
    return cwd


def write_opencode(home: Path, key: str, export: dict) -> None:
    """Put an `opencode export` document back into the tables it came from."""
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path)
    db.executescript(
        """
        create table if not exists project (id text primary key, worktree text);
        create table if not exists session (id text primary key, project_id text,
            parent_id text, slug text, directory text, title text, version text,
            time_created integer, time_updated integer, path text, revert text,
            summary_diffs text, model text, agent text, time_archived integer);
        create table if not exists message (id text primary key, session_id text,
            time_created integer, time_updated integer, data text);
        create table if not exists part (id text primary key, message_id text, session_id text,
            time_created integer, time_updated integer, data text);
        create index if not exists message_session on message (session_id);
        create index if not exists part_session on part (session_id);
        create index if not exists part_message on part (message_id);
        """
    )

    def put(table: str, *row: object) -> None:
        db.execute(f"insert or ignore into {table} values ({','.join('?' * len(row))})", row)

    def body(record: dict) -> str:
        ids = ("id", "sessionID", "messageID")
        return json.dumps({k: v for k, v in record.items() if k not in ids})

    # Redaction can blank any id, so a session takes its checkpoint's and the rest go by position.
    info, renamed = {**export["info"], "id": key}, {}
    if info.get("parentID") == "REDACTED":
        del info["parentID"]
    names = ("id", "projectID", "parentID", "slug", "directory", "title", "version")
    put("project", info.get("projectID"), info.get("directory"))
    times = info["time"]["created"], info["time"]["updated"]
    put("session", *map(info.get, names), *times, *[None] * 6)
    for m, message in enumerate(export["messages"]):
        head, at = message["info"], message["info"]["time"]["created"]
        message_id = f"msg_{key}_{m:06}"
        if head.get("parentID") in renamed:
            head["parentID"] = renamed[head["parentID"]]
        elif head["role"] == "user":
            renamed[head["id"]] = message_id
        put("message", message_id, key, at, at, body(head))
        for p, part in enumerate(message["parts"]):
            put("part", f"prt_{message_id}_{p:04}", message_id, key, at, at, body(part))
    db.commit()
    db.close()


def write_transcript(home: Path, agent: str, key: str, cwd: str, data: bytes) -> None:
    if agent in OPENINGS:
        write_other(home, agent, key, cwd, data)
        return
    if agent == "opencode":
        write_opencode(home, key, json.loads(data))
        return
    if agent == "codex":
        # A review thread is filed under its parent's id, but a rollout is named after its own.
        meta = json.loads(data.partition(b"\n")[0])["payload"]
        start = meta["timestamp"][:19].replace(":", "-")
        path = home / ".codex/sessions" / start[:10].replace("-", "/")
        path /= f"rollout-{start}-{meta['id']}.jsonl"
    else:
        path = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", cwd) / f"{key}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def clone_code(git_dir: Path, repo: Path, branch: str | None) -> None:
    repo.mkdir(parents=True)
    git(repo, "init", "-q")
    (repo / ".git/objects/info/alternates").write_text(f"{git_dir / 'objects'}\n")
    listing = git(git_dir, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads")
    refs = [r for r in listing.decode().splitlines() if " refs/heads/entire/" not in r]
    (repo / ".git/packed-refs").write_text("".join(f"{ref}\n" for ref in refs))
    head = f"refs/heads/{branch}" if branch else git(git_dir, "symbolic-ref", "HEAD").decode()
    git(repo, "symbolic-ref", "HEAD", head.strip())
    git(repo, "read-tree", "HEAD")
    # A clone may lack its largest files; the rest is checked out all the same.
    subprocess.run(["git", "-C", str(repo), "checkout-index", "-a", "-u"], capture_output=True)


def tool_input(data: bytes) -> str:
    """Everything that the agent passed to a tool that could have written a file."""
    skipped, inputs = ("old_string", "oldString", "plan", "prompt"), ("input", "arguments")
    records = [data] if agent_of(data) == "opencode" else data.splitlines()
    if other_agent_of(data):
        skipped, inputs = (*skipped, "oldText", "old_str"), (*inputs, "args")
        # Copilot CLI's record of a hook has an `input` too, and it holds what tools returned.
        records = [r for r in records if not r.startswith(b'{"type":"hook.')]
        records = [data] if data.startswith(b"{\n") else records

    def strings(node: object, inside: bool):
        if isinstance(node, dict) and not REMOTE_TOOL.match(str(node.get("name"))):
            for key, value in node.items():
                if key not in skipped:
                    yield from strings(value, inside or key in inputs)
        elif isinstance(node, list):
            for value in node:
                yield from strings(value, inside)
        elif inside and isinstance(node, str):
            yield node
            if "\\n" in node:
                yield re.sub(r'\\(["\\])', r"\1", node)

    found = []
    for record in records:
        with contextlib.suppress(ValueError):
            found.extend(strings(json.loads(record), False))
    return "\n".join(found)


def added_lines(repo: Path, commit: str) -> list[tuple[str, int, str]]:
    """(path, number, text) of each added line with four or more letters or digits."""
    try:
        patch = git(repo, "show", "--format=", "-U0", "-M", "--no-prefix", commit)
    except subprocess.CalledProcessError:
        return []
    added, path, number, left = [], "", 0, 0
    for line in patch.split(b"\n"):
        if left and line[:1] in (b"+", b"-"):
            left -= 1
            if line[:1] == b"+":
                if len(re.findall(rb"\w", line)) >= 4 and not GENERATED.search(path):
                    added.append((path, number, line[1:].decode(errors="replace").strip()))
                number += 1
        elif line.startswith(b"+++ "):
            path = line[4:].decode(errors="replace").rstrip("\t")
        elif hunk := HUNK.match(line):
            number, left = int(hunk[2]), int(hunk[1] or 1) + int(hunk[3] or 1)
    return added


def lay(args: argparse.Namespace) -> None:
    git_dir, out = args.git_dir.resolve(), args.out.resolve()
    repo, home = out / "repo", out / "home"
    if out.exists():
        sys.exit(f"{out} exists already")
    clone_code(git_dir, repo, args.branch)
    folders = set(git(repo, "ls-tree", "-r", "-d", "--name-only", "HEAD").decode().splitlines())
    blobs = Blobs(git_dir)
    sessions, checkpoints = read_checkpoints(git_dir, blobs)
    agents, inputs, withheld = {}, {}, set()
    home.mkdir()
    for key, blob in sessions.items():
        data = blobs.read(blob)
        agent = agent_of(data)
        root = agent and recorded_root(data, folders)
        if args.all_agents and not agent and (agent := other_agent_of(data)):
            root = other_root(agent, data) or recorded_root(data, folders) or os.fsencode(repo)
        if not root:
            continue
        agents[key], inputs[key] = agent, tool_input(data)
        if args.withhold and hashlib.sha256(key.encode()).digest()[0] % 2:
            withheld.add(key)
            continue
        if not args.as_recorded and root.startswith(b"/"):
            data = re.sub(re.escape(root) + rb"(?![\w.-])", lambda _: os.fsencode(repo), data)
            root = os.fsencode(repo)
        write_transcript(home, agent, key, json.loads(b'"%s"' % root), data)

    commits = {}
    log = git(repo, "log", "HEAD", "--no-merges", "-z", "--format=%H%n%B")
    for entry in log.decode(errors="replace").split("\0"):
        commit, _, message = entry.partition("\n")
        ids = TRAILER.findall(message)
        if not ids or not all(i in checkpoints for i in ids):
            continue
        links = [link for i in ids for link in checkpoints[i]]
        complete = all(held and k in agents for k, held in links)
        if complete and (lines := added_lines(repo, commit)):
            keys = sorted({k for k, _ in links})
            typed = [(p, n, any(text in inputs[k] for k in keys)) for p, n, text in lines]
            commits[commit] = {"sessions": keys, "lines": typed}
    labels = {"agents": agents, "withheld": sorted(withheld), "commits": commits}
    (out / "labels.json").write_text(json.dumps(labels))
    megabytes = sum(f.stat().st_size for f in home.rglob("*") if f.is_file()) / 1e6
    laid = len(agents) - len(withheld)
    print(f"{laid} sessions, {megabytes:.0f} MB, {len(commits)} labelled commits")
