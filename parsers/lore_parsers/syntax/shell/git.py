"""The commits that a command made, and what git's output says about the folder it ran in."""

import re
from dataclasses import dataclass, replace

from lore_parsers.events import CommitMade, Event, Place
from lore_parsers.syntax.shell import programs
from lore_parsers.syntax.shell.simulation import NOWHERE, Call, Simulation
from lore_parsers.syntax.shell.text import EXISTING, Text, is_known

_MAX_COMMITS_SHOWN = 10
_MAX_CHARS_SEARCHED = 4000
_COMMIT_LINE = re.compile(
    r"^\[(?:detached HEAD|\S+)(?: \([^)\n]+\))? ([0-9a-f]{7,64})\] (.*)", re.MULTILINE
)
_COMMIT_ERROR = re.compile(
    r"^(?:nothing (?:added )?to commit|no changes added to commit|Aborting commit"
    r"|Author identity unknown|husky - .* (?:failed|exited)|error: gpg failed|error: Committing"
    r"|fatal: (?:failed to write commit|Unable to create .*\.lock|not a git repo|cannot lock ref))",
    re.MULTILINE,
)
_LISTED_COMMIT = re.compile(
    r"^(?:[*|][*|\\/ ]*+)?(?:commit )?([0-9a-f]{7,64})(?= |\r?$)", re.MULTILINE
)
# Jujutsu reports where it has left the working copy: change, commit, any bookmarks, subject.
_JJ_LINE = re.compile(
    r"^(Working copy|Parent commit)[^:\n]*: \S+ ([0-9a-f]{7,64}) (?:[^|\n]* \| )?(.*?)\r?$",
    re.MULTILINE,
)
_JJ_COMMITS = {
    **dict.fromkeys(("commit", "ci"), "Parent commit"),
    **dict.fromkeys(("describe", "desc"), "Working copy"),
}
_URL = r"((?:\w+://|[\w.-]+@)\S+|[\w-]+\.[\w.-]+:\S+)"
_REMOTES = {
    "remote": re.compile(rf"^(?:origin\s+)?{_URL}(?: \(fetch\))?\r?$", re.MULTILINE),
    "push": re.compile(rf"^To {_URL}", re.MULTILINE),
}
_BRANCH = re.compile(r"^(?:On branch |## (?!HEAD |No commits))(\S+?)(?:\.\.\.|\r?$)", re.MULTILINE)
_LISTS_COMMITS = {"log", "show", "rev-parse"}
_OTHER_COMMITTERS = {"cherry-pick", "revert", "rebase", "merge", "am"}
# These can print a file, or the commits of another repository.
_FOREIGN_VERBS = {"ls-remote", "submodule", "cat-file", "grep", "hash-object", "clone"}
_HARMLESS_PROGRAMS = {
    *("echo", "printf", "pwd", "ls", "wc", "mkdir", "rm", "cp", "mv", "touch", "chmod", "sleep"),
    *("true", "false", ":", "test", "[", "set", "exit", "date", "gofmt"),
}
_FILTERS = {"head", "tail", "grep", "sort", "uniq", "cut", "cat", "sed", "tee", "awk", "tr"}


@dataclass(slots=True)
class _Commit:
    directory: str
    subject: str  # empty if it cannot be told
    quiet: bool
    sha: str = ""


class GitRecorder:
    """Watches a command's calls, since only all of them together explain its one output."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._commits: list[_Commit] = []
        self._worktrees: list[Place] = []
        self._verbs: set[str] = set()
        self._directories: set[str] = set()
        self._mixed_output = False
        self._ends_with_commit = False

    def see_other(self, call: Call, piped_into: bool) -> None:
        self._ends_with_commit = False
        harmless = call.name in _HARMLESS_PROGRAMS or (piped_into and call.name in _FILTERS)
        if call.shown and not harmless:
            self._mixed_output = True
        if call.name == "jj":
            self._jujutsu(call)

    def run(self, git: Call) -> Text:
        call = _subcommand(git)
        verb = call.name
        self._ends_with_commit = verb == "commit"
        if call.shown:
            self._verbs.add(verb)
            self._directories.add(call.directory)
            prints_file = verb == "show" and any(":" in x and "%" not in x for x in call.arguments)
            self._mixed_output |= prints_file or verb in _FOREIGN_VERBS
        if verb == "commit":
            self._commit(call)
        elif verb == "worktree":
            self._worktree(call)
        elif verb in ("apply", "am"):
            return programs.patch(replace(call, name="git apply"))
        elif verb == "mv":
            return programs.copy(call)
        elif verb in ("checkout", "restore") and "--staged" not in call.arguments:
            return programs.remove(call)
        elif verb == "rev-parse" and call.arguments == ["--show-toplevel"]:
            return Text(call.directory)  # a guess, but agents mostly work from the top
        return EXISTING if verb == "show" else programs.UNKNOWN_LINES

    def events(self, started: float) -> list[Event]:
        events: list[Event] = [*self._worktrees]
        for commit in self._commits_made():
            directory = commit.directory if is_known(commit.directory) else ""
            if commit.sha or directory:
                events.append(
                    CommitMade(
                        directory=directory, sha=commit.sha, subject=commit.subject, started=started
                    )
                )
            if commit.sha and directory:
                events.append(Place(directory=directory, commits=(commit.sha,)))
        return events + self._places()

    def _commit(self, call: Call) -> None:
        options, _ = call.options("mFCct", "message", "file", "author", "date", "trailer")
        if options.keys() & {"dry-run", "draft", "help", "h", "short", "porcelain"}:
            return
        messages = options.get("m", []) + options.get("message", [])
        messages += [call.read(x).body for x in options.get("F", []) + options.get("file", [])]
        quiet = bool(options.keys() & {"q", "quiet"}) or not call.shown
        self._commits.append(_Commit(call.directory, _subject(messages), quiet))
        self._simulation.settle()

    def _jujutsu(self, call: Call) -> None:
        valued = ("message", "repository", "revision", "name", "config", "author")
        options, operands = call.options("mRr", *valued)
        places = options.get("R", []) + options.get("repository", [])
        directory = call.path(places[0]) if places else call.directory
        verb, output = "".join(operands[:1]), self._simulation.output
        if operands[:2] == ["workspace", "add"] and "Created workspace" in output:
            if operands[2:] and is_known((folder := call.path(operands[2])) + directory):
                self._worktrees.append(Place(directory=folder, worktree_of=directory))
        elif verb in _JJ_COMMITS and (
            subject := _subject(options.get("m", []) + options.get("message", []))
        ):
            wanted = _JJ_COMMITS[verb], subject
            sha = next((x[1] for x in _JJ_LINE.findall(output) if x[::2] == wanted), "")
            # To describe a change that is still empty, or another one, is not to commit it.
            if sha or verb in ("commit", "ci"):
                self._commits.append(_Commit(directory, subject, quiet=True, sha=sha))
                self._ends_with_commit = True

    def _worktree(self, call: Call) -> None:
        options, operands = call.options("bB", "reason")
        if operands[:1] != ["add"] or len(operands) < 2:
            return
        folder = call.path(operands[1])
        refused = re.search(r"(?m)^fatal: .*(already|invalid reference)", self._simulation.output)
        if is_known(folder + call.directory) and not refused:
            branch = next(filter(is_known, options.get("b", []) + options.get("B", [])), "")
            self._worktrees.append(
                Place(directory=folder, worktree_of=call.directory, branch=branch)
            )

    def _commits_made(self) -> list[_Commit]:
        if not self._commits:
            return []
        self._assign_shas()
        if _COMMIT_ERROR.search(self._simulation.output):
            return [commit for commit in self._commits if commit.sha]
        if not self._simulation.failed:
            return self._commits
        # Something failed. Only a quiet commit that was not the last step may still have been made.
        doubtful = self._commits[-1] if self._ends_with_commit else None
        return [x for x in self._commits if x.sha or (x.quiet and x.subject and x is not doubtful)]

    def _assign_shas(self) -> None:
        """Pair `[branch sha] subject` lines with commits: by subject, and the rest in order."""
        reported: dict[str, list[str]] = {}
        for sha, subject in dict(_COMMIT_LINE.findall(self._simulation.output)).items():
            reported.setdefault(subject.strip(), []).append(sha)
        loud = [commit for commit in self._commits if not commit.quiet]
        for commit in loud:
            if shas := reported.get(commit.subject):
                commit.sha = shas.pop(0)
        waiting = [commit for commit in loud if not commit.sha]
        left = [(sha, subject) for subject, shas in reported.items() for sha in shas]
        if len(left) == len(waiting):
            ambiguous = self._mixed_output or self._verbs & _OTHER_COMMITTERS
            for commit, (sha, subject) in zip(waiting, left, strict=True):
                if not ambiguous or commit.subject in subject:  # a hook may have reworded it
                    commit.sha, commit.subject = sha, subject

    def _places(self) -> list[Place]:
        if self._mixed_output or len(self._directories) != 1:
            return []
        (directory,) = self._directories
        output = self._simulation.output[:_MAX_CHARS_SEARCHED]
        listed = _LISTED_COMMIT.findall(output) if self._verbs & _LISTS_COMMITS else []
        commits = tuple(dict.fromkeys(sha for sha in listed if not sha.isdecimal()))
        urls = (
            x
            for verb, line in _REMOTES.items()
            if verb in self._verbs
            for x in line.findall(output)
        )
        remote = next(urls, "")
        branch = _BRANCH.search(output) if "status" in self._verbs else None
        if not (directory and is_known(directory) and (commits or remote or branch)):
            return []
        return [
            Place(
                directory=directory,
                commits=commits[:_MAX_COMMITS_SHOWN],
                remote=remote,
                branch=branch[1] if branch else "",
            )
        ]


def _subject(messages: list[str]) -> str:
    """Empty if it cannot be told."""
    paragraph = re.split(r"\n[ \t\r]*\n", messages[0].strip())[0] if messages else ""
    subject = " ".join(line.rstrip() for line in paragraph.split("\n"))
    return subject if is_known(subject) else ""


def _subcommand(git: Call) -> Call:
    """The call without git's own options: named for its verb, in the folder that they select."""
    call = Call("", [], git.stdin, git.directory, git.simulation, git.shown)
    remaining = iter(git.arguments)
    for word in remaining:
        if not word.startswith("-"):
            call.name, call.arguments = word, list(remaining)
        elif word == "-C":
            call.directory = call.path(next(remaining, "") or ".")
        elif word.startswith(("--git-dir", "--work-tree")):
            call.directory = NOWHERE
        if word in ("-c", "--git-dir", "--work-tree"):
            next(remaining, "")
    return call
