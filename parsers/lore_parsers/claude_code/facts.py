"""Where a session worked, and its title, models and tokens, each told once."""

import re

from lore_parsers.agent import Record
from lore_parsers.events import Details, Event, Place, Usage
from lore_parsers.paths import resolve
from lore_parsers.records import is_blank, token_count

# From the least to the most deliberate. A `summary` row may even describe another session.
TITLE_FIELDS = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
TOKEN_FIELDS = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
)
_SHORTEST_REPLY_ID = 16
_TITLE_RANKS = {kind: rank for rank, kind in enumerate(TITLE_FIELDS)}
_LISTED_COMMIT = re.compile(r"^[0-9a-f]{7,64}(?= )", re.MULTILINE)


class Facts:
    def __init__(self) -> None:
        self.directory = ""
        self.new_places: list[Event] = []
        self._spelling = ""
        self._visited: set[str] = set()
        self._worktrees: set[str] = set()
        self._models: dict[str, str] = {}  # by thread
        self._replies: dict[str, tuple[object, object, Usage]] = {}  # the latest: id and tokens
        self._title = ""
        self._title_rank = 0

    def visit(self, row: Record) -> None:
        """Follow the working directory."""
        spelling = row.get("cwd")
        if spelling == self._spelling or not spelling:
            return
        self.directory, self._spelling = resolve(spelling), spelling
        if self.directory not in self._visited:
            self._visited.add(self.directory)
            self.new_places.append(Place(directory=self.directory, branch=_text(row, "gitBranch")))

    def take_places(self) -> list[Event]:
        places, self.new_places = self.new_places, []
        return places

    def git_status(self, attachment: Record) -> list[Event]:
        listing = _text(attachment["context"], "gitStatus").partition("Recent commits:")[2]
        commits = tuple(_LISTED_COMMIT.findall(listing))
        return [Place(directory=self.directory, commits=commits)] if commits else []

    def worktree(self, row: Record) -> list[Event]:
        state = row["worktreeSession"]  # null once the session has left it
        if not state or state["worktreePath"] in self._worktrees:
            return []
        self._worktrees.add(state["worktreePath"])
        head = _text(state, "originalHeadCommit")
        place = Place(
            directory=resolve(state["worktreePath"]),
            commits=(head,) if head else (),
            branch=_text(state, "worktreeBranch"),
            worktree_of=resolve(_text(state, "originalCwd")),
        )
        return [place]

    def model(self, message: Record, thread: str) -> list[Event]:
        known = self._models.get(thread, "")
        if message.get("model", known) == known:
            return []
        self._models[thread] = _text(message, "model")
        return [Details(model=self._models[thread])]

    def usage(self, message: Record, thread: str, key_of_row: str) -> Usage | None:
        """A reply has a row for each block. Each repeats the tokens, with the output so far."""
        reply, tokens = _text(message, "id"), message.get("usage")
        last_reply, last_tokens, last = self._replies.get(thread, (None, None, None))
        if not tokens or (reply == last_reply and tokens == last_tokens):
            return None
        given, output, read, written = (token_count(tokens, name) for name in TOKEN_FIELDS)
        model = self._models.get(thread, "")
        usage = Usage(model=model, input=given, output=output, cache_read=read, cache_write=written)
        if len(reply) >= _SHORTEST_REPLY_ID and not is_blank(reply):
            usage.key = reply
        elif last and reply == last_reply and (last.input, last.cache_read) == (given, read):
            usage.key = last.key
        else:  # exports blank the id, and proxies count from zero
            usage.key = key_of_row
        self._replies[thread] = reply, tokens, usage
        return usage

    def title(self, row: Record) -> list[Event]:
        rank, title = _TITLE_RANKS[row["type"]], _text(row, TITLE_FIELDS[row["type"]])
        if rank < self._title_rank or not title:
            return []
        previous, self._title, self._title_rank = self._title, title, rank
        return [Details(title=title)] if title != previous else []


def _text(record: Record, name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""
