"""Finds a repository and runs git in it, unaffected by the user's settings and environment."""

from __future__ import annotations

import os
import re
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.programs import find_program, safe_lookup
from lore_why.text import printable, shorten

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from subprocess import Popen
    from typing import IO, TypeVar

    Job = TypeVar("Job")
    Result = TypeVar("Result")

# A git hook inherits GIT_DIR, GIT_INDEX_FILE and the like, which would point git elsewhere.
_KEPT_VARIABLES = (
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_TERMINAL_PROMPT",
)
SETTINGS = (
    "color.ui=never",
    "core.bigFileThreshold=8m",  # larger files count as binary
    "core.fsmonitor=false",
    "core.quotePath=false",
    "diff.algorithm=myers",
    "diff.autoRefreshIndex=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.diffMerges=separate",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
)
OLDEST_GIT = (2, 30)
_USAGE_STATUS = 129
_NOT_UNDERSTOOD = (
    r"(?im)^usage:|^(?:fatal|error|git): .*(?:unknown|unrecogni|invalid|not a git com)"
)
_LONGEST_QUOTE = 500


class GitError(LoreError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "git")


class Repository:
    """One worktree. It is found without running git, since hooks cannot afford a process."""

    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root  # the git directory itself, if the repository is bare
        self.git_dir = git_dir
        self._early: dict[tuple[str, ...], Popen[bytes]] = {}
        pointer = git_dir / "commondir"
        self.common_dir = _follow(pointer, git_dir) if pointer.is_file() else git_dir

    @classmethod
    def find(cls, start: Path | str) -> Repository:
        start = Path(os.path.realpath(start))
        if not start.exists():
            raise LoreError(
                f"{start} does not exist; give --repo the path of a git repository.",
                "no-repository",
            )
        for folder in (start, *start.parents):
            marker = folder / ".git"
            git_dir = _follow(marker, folder) if os.path.isfile(marker) else marker
            if os.path.isfile(git_dir / "HEAD"):
                return cls(folder, git_dir)
            if git_dir != marker:
                raise LoreError(
                    f"{marker} leads nowhere; run `git worktree repair`.", "no-repository"
                )
            bare = all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))
            if bare and folder.name != ".git":
                return cls(folder, folder)
        raise LoreError(
            f"{start} is not in a git repository; run lore in one or pass --repo PATH.",
            "no-repository",
        )

    @property
    def bare(self) -> bool:
        return self.root == self.git_dir

    @property
    def ignores_case(self) -> bool:
        """Whether the disk takes `Src` for `src`, as it usually does on Windows and macOS."""
        return os.path.lexists(self.root / ".GIT")

    @property
    def main_worktree(self) -> Path | None:
        if self.common_dir.name == ".git":
            return self.common_dir.parent
        return self.root if self.git_dir == self.common_dir and not self.bare else None

    @property
    def worktree_name(self) -> str:
        """Tells linked worktrees apart. That of the main one is empty."""
        return "" if self.git_dir == self.common_dir else self.git_dir.name

    def worktrees(self) -> list[Repository]:
        """This one and the others that are on the disk."""
        places = [self.root, self.main_worktree]
        for pointer in sorted(self.common_dir.glob("worktrees/*/gitdir")):
            with suppress(OSError):
                places.append(_follow(pointer, pointer.parent).parent)
        found = []
        for place in dict.fromkeys(filter(None, places)):
            with suppress(LoreError, OSError):
                found.append(Repository.find(place))
        return [each for each in found if each.common_dir == self.common_dir]

    def has_checked_out(self, ref: str) -> bool:
        return (self.git_dir / "HEAD").read_bytes().strip() == os.fsencode(f"ref: {ref}")

    @property
    def exclude_file(self) -> Path:
        """Where the rules go for files that only this clone ignores."""
        return self.common_dir / "info/exclude"

    def shallow_boundary(self) -> set[str]:
        """Commits whose parents a shallow clone lacks, so that they seem to add every line."""
        marker = self.common_dir / "shallow"
        return set(marker.read_text("ascii").split()) if marker.is_file() else set()

    def being_reverted(self) -> str:
        """The commit whose revert is under way, if there is one."""
        marker = self.git_dir / "REVERT_HEAD"
        return marker.read_text("ascii", "replace").strip() if marker.is_file() else ""

    def commit_id(self, revision: str = "HEAD") -> str | None:
        """The full id of the commit that `revision` names, if there is one."""
        if "\0" in revision:
            return None
        name = f"{revision}^{{commit}}"
        return (
            self.text("rev-parse", "-q", "--verify", "--end-of-options", name, check=False) or None
        )

    def require_commit(self, revision: str) -> str:
        if sha := self.commit_id(revision):
            return sha
        self.run("rev-parse", "--git-dir")  # if git refuses the repository, that is the cause
        raise LoreError(f"{revision} names no commit here; check it with `git log`.", "not-found")

    def tracks(self, path: str) -> bool:
        return bool(self.run("ls-files", "--", path))

    def text(self, *args: str, stdin: bytes = b"", check: bool = True) -> str:
        return self.run(*args, stdin=stdin, check=check).decode("utf-8", "replace").rstrip("\n")

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        check: bool = True,
        env: Mapping[str, str] | None = None,
    ) -> bytes:
        """Git's output. A failure raises GitError, unless `check` is off.

        If git is too old for the command, that is raised in either case, and not as a GitError.
        """
        from subprocess import PIPE

        early = self._early.pop(args, None)
        with early or self.start(*args, stderr=PIPE, env=env) as process:
            output, complaint = process.communicate(stdin)
        if process.returncode:
            said = complaint.decode("utf-8", "replace")
            rule_out_age(process.returncode, said)
            if check:
                raise failure(args[0], said)
        return output

    @contextmanager
    def anticipating(self, *args: str) -> Iterator[None]:
        """Start git now for a `run` with the same arguments that may come inside the block."""
        from subprocess import PIPE

        self._early[args] = self.start(*args, stderr=PIPE)
        try:
            yield
        finally:
            if unused := self._early.pop(args, None):
                unused.kill()
                unused.communicate()

    def start(
        self,
        *args: str,
        stdin: IO[bytes] | None = None,
        stderr: int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Popen[bytes]:
        """A running git, for output that is too long to hold."""
        from subprocess import DEVNULL, PIPE, Popen

        inherited = {name: value for name, value in os.environ.items() if not is_misleading(name)}
        settings = [word for setting in SETTINGS for word in ("-c", setting)]
        return Popen(
            [git_program(), "--no-pager", "-C", str(self.root), *settings, *args],
            stdin=stdin or PIPE,
            stdout=PIPE,
            stderr=stderr or DEVNULL,
            env={**inherited, **own_variables(network=False), **(env or {})},
        )


def side_by_side(ask_git: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Each job waits for a process, so threads are enough to keep the cores busy."""
    if len(jobs) < 2:
        return list(map(ask_git, jobs))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(ask_git, jobs))


def git_program() -> str:
    if found := find_program("git"):
        return found
    raise LoreError("git was not found; install it and put it on PATH.", "environment")


def is_misleading(variable: str) -> bool:
    return variable.startswith("GIT_") and not variable.startswith(_KEPT_VARIABLES)


def own_variables(network: bool) -> dict[str, str]:
    always = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LANGUAGE": "en"}
    always |= safe_lookup()
    # A partial clone would otherwise download each blob that it lacks.
    offline = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    return always if network else always | offline


def require_recent_git() -> str:
    """Its version. That takes a process, so it is asked only once something has failed."""
    from subprocess import DEVNULL, run

    said = run([git_program(), "--version"], stdin=DEVNULL, capture_output=True, check=False).stdout
    found = re.search(r"(\d+)\.(\d+)\S*", said.decode("ascii", "replace"))
    if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
        raise LoreError(
            f"{git_program()} is git {found[0]}, and lore needs {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or "
            "newer; upgrade git.",
            "environment",
        )
    return found[0] if found else "unknown"


def rule_out_age(status: object, complaint: str = "") -> None:
    """Raises if a command failed because git is too old to understand it."""
    if status == _USAGE_STATUS or (complaint and re.search(_NOT_UNDERSTOOD, complaint)):
        require_recent_git()


def failure(command: str, complaint: str) -> GitError:
    lines = complaint.strip().split("\n")
    cause = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
    cause = cause.removeprefix("fatal: ").rstrip(".")
    return GitError(f"git {command} failed: {printable(cause)}{_remotes_words(complaint)}.")


def _remotes_words(complaint: str) -> str:
    """Why it refused, which git's own last line leaves out. The text is a stranger's."""
    said = re.findall(r"(?m)^remote: (.*)", complaint)
    reasons = re.findall(r"(?m)^ ! \[remote rejected\] .*? \((.*)\)", complaint)
    quotes = []
    for lines in (said, reasons):
        lines = [printable(line.replace("\r", " ")).strip() for line in lines]
        worded = dict.fromkeys(line for line in lines if re.search(r"[^\W_]", line))  # no borders
        if worded:
            quotes.append(f'"{shorten(" ".join(worded), _LONGEST_QUOTE)}"')
    return f"; the remote said {' and '.join(quotes)}" if quotes else ""


def one_per_line(names: Iterable[str]) -> bytes:
    """For a git command that reads object names on its stdin."""
    return "".join(f"{name}\n" for name in names).encode()


def _follow(pointer: Path, base: Path) -> Path:
    target = os.fsdecode(pointer.read_bytes()).removeprefix("gitdir:").strip()
    return Path(os.path.realpath(base / target))
