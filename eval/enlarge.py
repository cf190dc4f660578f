"""Makes a corpus several times the size of a laid one, to show how lore scales.

    python -m eval.enlarge CORPUS OUT [--times 10]

Each copy of the history goes into a folder of its own, a year before the next, and gets its own
copy of every Claude Code transcript.
"""

import argparse
import re
import subprocess
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

_SIGNED = re.compile(rb"((?:author|committer) .*> )(\d+)( .*\n)")
_CHANGE = re.compile(rb'(M \d+ \S+ |D )("?)(.*\n)')
_YEAR = re.compile(rb'"timestamp":"(\d{4})-')
_ID_STARTS = (b'uuid":"', b'Uuid":"', b'UUID":"', b"toolu_", b"msg_")


def copy_history(source: Path, out: IO[bytes], copy: int, years_back: int) -> None:
    """Writes the history for `git fast-import`. A root commit follows the previous copy."""
    command = ["git", "-C", source, "fast-export", "--reencode=yes", "HEAD"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        in_blob = False
        while line := export.stdout.readline():
            if line.startswith(b"data "):
                data = export.stdout.read(int(line[5:]))
                # Git would otherwise see the same file in every copy.
                data = b"\n" * copy + data if in_blob else data
                line = b"data %d\n%s" % (len(data), data)
            elif line == b"blob\n" or line.startswith(b"commit "):
                in_blob = line == b"blob\n"
                line = line if in_blob else b"commit refs/heads/main\n"
            elif line.startswith(b"reset "):
                continue
            elif signed := _SIGNED.fullmatch(line):
                moment = datetime.fromtimestamp(int(signed[2]), UTC)
                moment = moment.replace(year=moment.year - years_back)
                line = b"%s%d%s" % (signed[1], moment.timestamp(), signed[3])
            elif change := _CHANGE.fullmatch(line):
                line = b"%s%scopy%d/%s" % (change[1], change[2], copy, change[3])
            out.write(line)


def copy_transcripts(corpus: Path, out: Path, copy: int, years_back: int) -> None:
    root = out / "repo" / f"copy{copy}"
    folder = out / "home/.claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True)
    for file in (corpus / "home/.claude/projects").glob("*/*.jsonl"):
        session = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{copy} {file.stem}"))
        data = file.read_bytes().replace(bytes(corpus / "repo"), bytes(root))
        data = data.replace(file.stem.encode(), session.encode())
        for start in _ID_STARTS:
            data = data.replace(start, b"%s%d" % (start, copy))
        data = _YEAR.sub(lambda year: b'"timestamp":"%d-' % (int(year[1]) - years_back), data)
        (folder / f"{session}.jsonl").write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--times", type=int, default=10)
    args = parser.parse_args()
    corpus, out = args.corpus.resolve(), args.out.resolve()
    git = ["git", "-C", out / "repo"]
    (out / "repo").mkdir(parents=True)
    subprocess.run([*git, "init", "-q", "-b", "main"], check=True)
    with subprocess.Popen([*git, "fast-import", "--quiet"], stdin=subprocess.PIPE) as importer:
        for copy in range(args.times):
            copy_history(corpus / "repo", importer.stdin, copy, args.times - 1 - copy)
            copy_transcripts(corpus, out, copy, args.times - 1 - copy)
    subprocess.run([*git, "repack", "-adfq"], check=True)
    subprocess.run([*git, "reset", "-q", "--hard"], check=True)


if __name__ == "__main__":
    main()
