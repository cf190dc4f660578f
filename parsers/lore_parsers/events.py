"""What happened in a conversation, in terms that no longer depend on the agent."""

from dataclasses import dataclass, field
from enum import StrEnum

# The `tool` of an edit whose lines nobody typed: they appeared while a generator or script ran.
OBSERVED = "observed"


class Role(StrEnum):
    """Whose words a message holds. Injected text has no role: it never becomes a message."""

    PROMPT = "prompt"  # typed by the user; opens a turn
    SLASH = "slash"  # "/name arguments" as the user typed it; opens a turn
    QUEUED = "queued"  # typed by the user while the agent was working
    FEEDBACK = "feedback"  # the user's reason for rejecting a tool call or a plan
    ANSWER = "answer"  # the user's choices, one "question → answer" a line
    REPLY = "reply"  # the agent's visible text
    PLAN = "plan"  # a plan that the agent put forward and the user did not reject
    TASK = "task"  # what an agent told a subagent to do
    SUMMARY = "summary"  # the agent's own digest at a compaction
    # These are never shared as messages, only as the excerpt that `why` shows.
    THOUGHT = "thought"  # the agent's reasoning
    REPORT = "report"  # what a subagent or a teammate sent back
    REVIEW = "review"  # a reviewer's comments
    DOCUMENT = "document"  # a plan, issue or attachment that the agent read
    FAILURE = "failure"  # the errors in a command's output
    WRITEUP = "writeup"  # the agent's text for a commit or a pull request


@dataclass(slots=True)
class Hunk:
    """One unbroken change. `before` and `after` are the unchanged lines around it, in file order.

    Lines carry no line ending.
    """

    added: list[str]
    removed: list[str]
    before: list[str]
    after: list[str]


@dataclass(slots=True)
class Substitution:
    """A change inside lines whose whole text was not recorded, as `sed s/old/new/` makes.

    Each side lists its literal pieces in order. Wildcards and back-references are the gaps.
    """

    old: list[str]
    new: list[str]


@dataclass(slots=True, kw_only=True)
class Event:
    time: float = 0.0  # seconds since the epoch
    # The id of the call or message. A fork's copy has the same one, and nothing else does,
    # in any transcript. Events that come from one call share it. Empty if there is no such id.
    key: str = ""
    thread: str = ""  # a subagent's id; empty in the main conversation
    replayed: bool = False  # known to be a copy of another session's history


@dataclass(slots=True, kw_only=True)
class Message(Event):
    role: Role
    text: str
    refused_path: str = ""  # of feedback: the file of the edit that the user rejected
    about: str = ""  # of a document: its path
    rewinds: int = 0  # of a prompt: how many prompts before it the user took back


@dataclass(slots=True, kw_only=True)
class Edit(Event):
    """A change to one file that succeeded and was not undone."""

    path: str  # absolute, as `paths.resolve` spells it; after a move, the new name
    tool: str
    hunks: list[Hunk]
    substitutions: list[Substitution]
    # The file was replaced and its old text is unknown, so some lines may be carried over.
    overwrite: bool = False
    # A script chose the files, and `path` is only the folder that it ran in.
    anywhere: bool = False
    text_after: str = field(default="", compare=False, repr=False)  # the whole file, if known
    model: str = field(default="", compare=False)  # a scan fills it in from the thread's Details


@dataclass(slots=True, kw_only=True)
class Refusal(Event):
    """An edit that the user rejected. Their reason, if they gave one, is their next message."""

    path: str
    lines: list[str]  # that it would have added


@dataclass(slots=True, kw_only=True)
class Execution:
    """What it takes to read a command again, once the files that earlier calls wrote are known."""

    directory: str
    started: float
    powershell: bool
    recorded: list[Edit]  # all that the agent saw change meanwhile, whoever changed it
    edits: list[Edit] = field(default_factory=list)  # as read from the command alone
    # The whole text of each file that it replaced. Empty where that cannot be told.
    written: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Command(Event):
    text: str
    output: str  # both ends of it; the middle is not archived
    failed: bool
    whole_output: str = field(default="", compare=False, repr=False)  # if more was archived
    execution: Execution | None = field(default=None, compare=False, repr=False)  # if it ran


@dataclass(slots=True, kw_only=True)
class CommitMade(Event):
    """A `git commit` that ran between `started` and `time`. A quiet one has no `sha`."""

    directory: str
    sha: str
    subject: str
    started: float


@dataclass(slots=True, kw_only=True)
class Place(Event):
    """A folder that the session worked in, with whatever shows which repository held it."""

    directory: str
    commits: tuple[str, ...] = ()  # full or short ids that git reported there
    remote: str = ""
    branch: str = ""
    worktree_of: str = ""  # the folder from which `git worktree add` made this one


@dataclass(slots=True, kw_only=True)
class Details(Event):
    """Facts about the whole session, or the model of a subagent.

    A later value that is not empty replaces an earlier one.
    """

    title: str = ""
    model: str = ""
    # The session whose history this one continues without holding a copy of it.
    continues: str = ""


@dataclass(slots=True, kw_only=True)
class Usage(Event):
    """The tokens of one reply. If several have one key, the last is the whole."""

    model: str
    input: int  # without those that the cache served or took
    output: int  # with reasoning
    cache_read: int
    cache_write: int


@dataclass(slots=True, kw_only=True)
class Skipped(Event):
    """A record that was archived but not understood."""

    reason: str  # short and free of content, so that equal ones can be counted


def without_edits(events: list[Event]) -> list[Event]:
    """What stays of events that were undone. No later reading finds edits in their commands."""
    for event in events:
        if isinstance(event, Command):
            event.execution = None
    return [event for event in events if not isinstance(event, Edit)]
