"""What a report holds. These are the fields of its JSON."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Share:
    name: str
    lines: int


@dataclass(slots=True)
class FolderShare(Share):
    total: int  # its lines, explained or not


@dataclass(slots=True)
class ModelWork:
    """Lines, in the user's own sessions."""

    name: str
    written: int = 0
    committed: int = 0
    surviving: int = 0


@dataclass(slots=True)
class Tokens:
    name: str  # a model, a session's id or a commit's
    title: str = ""
    input: int = 0  # without those that the cache served or took
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    total: int = 0


@dataclass(slots=True)
class TokenReport:
    total: Tokens
    by_model: list[Tokens]
    by_session: list[Tokens]
    by_commit: list[Tokens]
    uncommitted: Tokens  # what `by_commit` leaves of the total
    sessions_without_usage: int


@dataclass(slots=True)
class DigestCommit:
    sha: str
    subject: str


@dataclass(slots=True)
class DigestRequest:
    session_id: str
    agent: str
    turn: int
    date: str  # of its first edit in the period
    prompt: str
    lines: int = 0  # committed
    commits: list[DigestCommit] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Report:
    path: str
    commit: str | None
    since: str | None
    lines: int
    explained: int
    by_agent: list[Share]
    by_model: list[Share]
    by_folder: list[FolderShare]
    unexplained: list[Share]  # by blind spot
    unexplained_by_folder: list[FolderShare]
    work: list[ModelWork]
    tokens: TokenReport
    requests: list[DigestRequest] | None  # with `since`
