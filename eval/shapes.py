"""Makes corpora of the shapes that are common and hard on lore, for `eval.speed`.

    python -m eval.shapes team OUT --corpus CORPUS     few commits come from these sessions
    python -m eval.shapes long OUT --size 5000         one session of so many turns
    python -m eval.shapes many OUT --size 10000        so many sessions of one turn

A team has the laid corpus's history, and a sixth of its transcripts. Three teammates each have a
branch with a copy of that history in other letters: they change the same files, two of them in the
same weeks and one a year later.
"""

import argparse
import json
import random
import re
import shutil
import string
import subprocess
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

_SIGNED = re.compile(rb"(author|committer) .*> (\d+)( .*\n)")
_TEAMMATES_DAYS = (0, 7, 365)
_TRANSCRIPT_BYTES = 59_000_000
_START = 1_767_261_600
_TURNS_PER_COMMIT = 10
_LETTERS = string.ascii_lowercase.encode()


@contextmanager
def importing(repo: Path) -> Iterator[IO[bytes]]:
    git = ["git", "-C", repo]
    with subprocess.Popen([*git, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        yield importer.stdin
    subprocess.run([*git, "repack", "-adfq"], check=True)
    subprocess.run([*git, "reset", "-q", "--hard"], check=True)


def transcript_folder(out: Path) -> Path:
    folder = out / "home/.claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(out / "repo"))
    folder.mkdir(parents=True)
    return folder


def team(corpus: Path, out: Path) -> None:
    shutil.copytree(corpus / "repo/.git", out / "repo/.git", ignore=shutil.ignore_patterns("lore"))
    with importing(out / "repo") as stream:
        for number, days in enumerate(_TEAMMATES_DAYS, 1):
            _teammate(corpus / "repo", stream, number, days)
    files = sorted((corpus / "home/.claude/projects").glob("*/*.jsonl"), key=lambda x: x.name)
    folder, size = transcript_folder(out), 0
    for file in files:
        if (size := size + file.stat().st_size) > _TRANSCRIPT_BYTES:
            break
        data = file.read_bytes().replace(bytes(corpus / "repo"), bytes(out / "repo"))
        (folder / file.name).write_bytes(data)


def _teammate(source: Path, out: IO[bytes], number: int, days: int) -> None:
    cipher = bytes.maketrans(_LETTERS, _LETTERS[number:] + _LETTERS[:number])
    command = ["git", "-C", source, "fast-export", "--reencode=yes", "HEAD"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        while line := export.stdout.readline():
            if line.startswith(b"data "):
                line += export.stdout.read(int(line[5:])).translate(cipher)
            elif line.startswith(b"commit "):
                line = b"commit refs/heads/teammate%d\n" % number
            elif line.startswith(b"reset "):
                continue
            elif signed := _SIGNED.fullmatch(line):
                moment = int(signed[2]) + days * 86400
                line = b"%s Teammate %d <> %d%s" % (signed[1], number, moment, signed[3])
            out.write(line)


def sessions(out: Path, count: int, turns: int) -> None:
    """Each turn writes a small file, and every tenth is committed with those before it."""
    repo, chance, clock = out / "repo", random.Random(1), _START
    subprocess.run(["git", "init", "-q", "-b", "main", repo], check=True)
    folder, waiting = transcript_folder(out), []
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(3000)]
    with importing(repo) as stream:
        for number in range(count * turns):
            if number % turns == 0:
                session = str(uuid.UUID(int=chance.getrandbits(128)))
            name, clock = f"src/part{number % 40}/step{number}.py", clock + 300
            code = "".join("{}_{} = {}({})\n".format(*chance.sample(words, 4)) for _ in range(8))
            with (folder / f"{session}.jsonl").open("a") as file:
                prose = " ".join(chance.sample(words, 30))
                for row in turn_rows(repo, name, code, prose, clock):
                    print(json.dumps({**row, "sessionId": session}), file=file)
            waiting.append(f"M 644 inline {name}\ndata {len(code)}\n{code}")
            if len(waiting) == _TURNS_PER_COMMIT:
                heading = f"commit refs/heads/main\ncommitter Benchmark <> {clock + 60} +0000\n"
                stream.write(f"{heading}data 5\nSteps\n{''.join(waiting)}".encode())
                waiting.clear()


def turn_rows(repo: Path, name: str, code: str, prose: str, moment: float) -> Iterator[dict]:
    """Claude Code's record of a request for one new file."""
    call, arguments = f"toolu_{uuid.uuid4().hex}", {"file_path": str(repo / name), "content": code}
    contents = [
        ("user", f"Add one more file, for {prose}."),
        ("assistant", [{"type": "tool_use", "id": call, "name": "Write", "input": arguments}]),
        ("user", [{"type": "tool_result", "tool_use_id": call, "content": "File created"}]),
        ("assistant", [{"type": "text", "text": f"It is there, with {prose}."}]),
    ]
    for kind, content in contents:
        row = {"type": kind, "uuid": str(uuid.uuid4()), "cwd": str(repo)}
        stamp = datetime.fromtimestamp(moment, UTC).isoformat()
        yield row | {"timestamp": stamp, "message": {"content": content}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shape", choices=["team", "long", "many"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--size", type=int, default=5000)
    args = parser.parse_args()
    out = args.out.resolve()
    if args.shape == "team" and not args.corpus:
        parser.error("a team is made from a laid corpus; pass --corpus")
    elif args.shape == "team":
        team(args.corpus.resolve(), out)
    else:
        sessions(out, *((1, args.size) if args.shape == "long" else (args.size, 1)))


if __name__ == "__main__":
    main()
