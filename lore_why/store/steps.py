"""`steps`: each conversation in order, with a row for every message, command, edit and commit."""

import json
from collections.abc import Collection, Iterable, Iterator
from sqlite3 import Connection
from typing import NamedTuple

from lore_why.store.sessions import ids_starting, session_row
from lore_why.store.tables import create_table

OPENERS = ("prompt", "slash")  # of a turn
REMARKS = ("queued", "feedback", "answer")  # the user's words within one
# What reached the agent or passed through its mind, but was not said in the conversation.
EVIDENCE = ("thought", "report", "review", "document", "failure", "writeup")
_MAX_SESSIONS = 4  # that a conversation is followed back through
_MAX_CHARS = 30_000
_STEP = f"session_id, seq, steps.turn, role, thread, substr(text, 1, {_MAX_CHARS}), output, rewinds"
_WORDS_AND_EDITS = f"""SELECT {_STEP} FROM steps
                       WHERE role NOT IN ('command', 'commit') AND session_id = :session_id"""
# A fork's copy of history is left to the original, and a subagent hears nothing from the user.
_DIALOGUE = "NOT replayed AND thread = '' AND role IN (SELECT value FROM json_each(:roles))"


class StepRow(NamedTuple):
    seq: int  # can shift when a subagent's transcript grows
    turn: int  # from 1
    time: float
    role: str  # a lore_parsers.events.Role, or "command", "edit" or "commit"
    thread: str  # a subagent's id, or empty
    key: str  # the agent's id for it, which a fork's copy shares
    identity: int | None  # a digest of key and content; none without a key
    marked: bool  # the transcript itself calls it a copy
    failed: bool  # of a command
    text: str  # the words, command, edited path as recorded, or commit subject
    output: str  # both ends of a command's output; a document's path
    rewinds: int = 0  # how many prompts before this one the user took back


class Step(NamedTuple):
    """A message or an edit, with no more than it takes to find its neighbours and quote it."""

    session_id: str
    seq: int
    turn: int
    role: str
    thread: str
    text: str
    about: str = ""  # a document's path
    rewinds: int = 0


class TimelineStep(NamedTuple):
    seq: int
    turn: int
    time: float
    role: str
    thread: str
    failed: bool
    text: str
    output: str
    edit_id: str | None
    path: str | None  # of an edit in this repository, from the root
    copied: bool  # from another session's history


class Copy(NamedTuple):
    identity: int
    session_id: str
    seq: int
    time: float
    role: str
    replayed: bool


def create(db: Connection) -> None:
    # `replayed`: another session in the index holds the original.
    columns = {"session_id": str, **StepRow.__annotations__, "identity": int, "replayed": bool}
    create_table(
        db,
        "steps",
        columns,
        unique=["session_id", "seq"],
        indexes={"identity": ["identity", "session_id"], "turn": ["session_id", "turn", "seq"]},
        nullable=["identity"],
    )


def add_steps(db: Connection, session_id: str, steps: Iterable[StepRow]) -> None:
    rows = ((session_id, *step) for step in steps)
    db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", rows)


def remove_steps(db: Connection, session_id: str) -> None:
    db.execute("DELETE FROM steps WHERE session_id = ?", (session_id,))


def mark_step(db: Connection, session_id: str, seq: int, *, replayed: bool) -> None:
    statement = "UPDATE steps SET replayed = ? WHERE session_id = ? AND seq = ?"
    db.execute(statement, (replayed, session_id, seq))


def contested_identities(db: Connection, session_id: str) -> set[int]:
    """Those of the session's steps that another session holds too."""
    query = """SELECT identity FROM steps AS mine WHERE session_id = ?1 AND EXISTS (
                   SELECT 1 FROM steps WHERE identity = mine.identity AND session_id != ?1)"""
    return {identity for (identity,) in db.execute(query, (session_id,))}


def copies_of(db: Connection, identities: Collection[int]) -> list[Copy]:
    """For each identity, the likeliest original comes first."""
    query = """SELECT identity, session_id, seq, time, role, replayed FROM steps
               JOIN sessions ON sessions.id = session_id
               WHERE identity IN (SELECT value FROM json_each(?))
               ORDER BY identity, marked, time, shared_by != '', started, ended, session_id"""
    return [Copy(*row) for row in db.execute(query, (json.dumps(list(identities)),))]


def forks_of(db: Connection, session_id: str) -> list[str]:
    query = """SELECT DISTINCT session_id FROM steps WHERE replayed AND identity IN (
                   SELECT identity FROM steps WHERE session_id = ? AND NOT replayed)"""
    return [name for (name,) in db.execute(query, (session_id,))]


def hide_sessions(db: Connection, session_ids: Collection[str]) -> None:
    """On this connection, a fork or a sequel can no longer quote those sessions."""
    if not session_ids:
        return
    db.execute("CREATE TEMP TABLE hidden (id TEXT PRIMARY KEY)")
    db.executemany("INSERT INTO hidden VALUES (?)", ((name,) for name in session_ids))
    db.execute(
        """CREATE TEMP VIEW steps AS SELECT * FROM main.steps AS step
           WHERE session_id NOT IN hidden AND NOT (replayed AND EXISTS (
               SELECT 1 FROM main.steps
               WHERE identity = step.identity AND NOT replayed AND session_id IN hidden))"""
    )


def timeline(db: Connection, session_id: str) -> list[TimelineStep]:
    query = """SELECT seq, steps.turn, steps.time, role, thread, failed, text, output,
                   edits.id, path, steps.replayed OR marked
               FROM steps LEFT JOIN edits USING (session_id, seq)
               WHERE session_id = ? ORDER BY seq"""
    return [TimelineStep(*row) for row in db.execute(query, (session_id,))]


def dialogue(db: Connection, session_id: str, roles: Collection[str], skip: int) -> list[StepRow]:
    query = f"""SELECT {", ".join(StepRow._fields)} FROM steps
                WHERE session_id = :id AND {_DIALOGUE} ORDER BY seq LIMIT -1 OFFSET :skip"""
    values = {"id": session_id, "roles": json.dumps(list(roles)), "skip": skip}
    return [StepRow(*row) for row in db.execute(query, values)]


def first_prompt(db: Connection, session_id: str) -> str:
    query = (
        f"SELECT text FROM steps WHERE session_id = ? AND role IN {OPENERS} ORDER BY seq LIMIT 1"
    )
    row = db.execute(query, (session_id,)).fetchone()
    return str(row[0]) if row else ""


def original_messages(db: Connection, session_id: str) -> list[StepRow]:
    """Of every thread, by turn, without those that another session holds first."""
    query = f"""SELECT {", ".join(StepRow._fields)} FROM steps WHERE session_id = ? AND NOT replayed
                AND role NOT IN ('command', 'edit', 'commit') ORDER BY turn, seq"""
    return [StepRow(*row) for row in db.execute(query, (session_id,))]


def dialogue_lengths(db: Connection, roles: Collection[str]) -> dict[str, int]:
    query = f"SELECT session_id, count(*) FROM steps WHERE {_DIALOGUE} GROUP BY session_id"
    return dict(db.execute(query, {"roles": json.dumps(list(roles))}))


def history_size(db: Connection, step: Step) -> tuple[int, float, bool]:
    """The steps and characters up to the end of its turn, and whether another session has some."""
    query = """SELECT count(*), total(length(text)), max(replayed) OR continues != ''
               FROM steps JOIN sessions ON id = session_id WHERE session_id = ? AND turn <= ?"""
    steps, characters, borrows = db.execute(query, (step.session_id, step.turn)).fetchone()
    return steps, characters, bool(borrows)


def step_of_edit(db: Connection, edit_id: str) -> Step:
    query = f"SELECT {_STEP} FROM edits JOIN steps USING (session_id, seq) WHERE edits.id = ?"
    return Step(*db.execute(query, (edit_id,)).fetchone())


def next_from_user(db: Connection, session_id: str, seq: int) -> Step | None:
    """The user's words from that step on, unless the agent edited something first."""
    query = f"""SELECT {_STEP} FROM steps WHERE session_id = ? AND seq >= ?
                AND role IN ('prompt', 'queued', 'feedback', 'edit') ORDER BY seq LIMIT 1"""
    row = db.execute(query, (session_id, seq)).fetchone()
    return Step(*row) if row and row["role"] != "edit" else None


def task_of(db: Connection, edit: Step) -> Step | None:
    """What the subagent or teammate that made this edit was last told to do."""
    query = f"""{_WORDS_AND_EDITS} AND thread = :thread AND role = 'task' AND seq < :seq
                AND turn = :turn ORDER BY seq DESC LIMIT 1"""
    row = db.execute(query, edit._asdict()).fetchone()
    return Step(*row) if row else None


def leading_to(db: Connection, step: Step, *, evidence: bool = False) -> Iterator[Step]:
    """The main conversation backwards, without the turns that the user took back."""
    taken_back = 0
    for earlier in _backwards(db, step, evidence):
        if taken_back:
            taken_back -= earlier.role in OPENERS
        else:
            taken_back = earlier.rewinds
            yield earlier


def _backwards(db: Connection, step: Step, evidence: bool) -> Iterator[Step]:
    """On into the sessions that it continues."""
    main = f"{_WORDS_AND_EDITS} AND thread = ''"
    if not evidence:  # but a request may stand for a document
        main += f" AND (role NOT IN {EVIDENCE} OR role = 'document')"
    query = f"{main} AND seq < :seq AND +turn <= :turn ORDER BY seq DESC"
    yield from (Step(*row) for row in db.execute(query, step._asdict()))
    session_id = step.session_id
    for _ in range(_MAX_SESSIONS):
        session = session_row(db, session_id)
        # A team names its lead by the start of the id.
        earlier = ids_starting(db, session.continues, 2) if session and session.continues else []
        if not (session and len(earlier) == 1):
            return
        [session_id] = earlier
        query = f"{main} AND time <= :started ORDER BY seq DESC"
        rows = db.execute(query, {"session_id": session_id, "started": session.started})
        yield from (Step(*row) for row in rows)


def around(db: Connection, edit: Step, reach: int) -> tuple[list[Step], list[Step]]:
    """The steps of the edit's turn and thread before it, the nearest first, and those after it.

    The turn's end counts however far away, and so does the next commit's or pull request's text.
    """
    own = f"{_WORDS_AND_EDITS} AND thread = :thread AND turn = :turn AND seq"
    values = {**edit._asdict(), "reach": reach}
    before = db.execute(f"{own} < :seq ORDER BY seq DESC LIMIT :reach", values).fetchall()
    later = (
        f"{own} > :seq ORDER BY seq LIMIT :reach",
        f"{own} > :seq AND role = 'reply' ORDER BY seq DESC LIMIT 1",
        f"""{_WORDS_AND_EDITS} AND role = 'writeup' AND +seq > :seq
            AND turn BETWEEN :turn AND :turn + 8 ORDER BY +seq LIMIT 2""",
        f"""{_WORDS_AND_EDITS} AND role = 'report' AND seq > :seq AND turn = :turn
            AND :thread != '' ORDER BY seq LIMIT 1""",
    )
    after = {Step(*row) for query in later for row in db.execute(query, values)}
    return [Step(*row) for row in before], sorted(after)


def steps_naming(db: Connection, name: str, since: float, until: float) -> list[Step]:
    """The user's own tasks, reports and successful commands that hold `name`, the latest first."""
    query = f"""SELECT {_STEP} FROM sessions CROSS JOIN steps ON session_id = id
                WHERE shared_by = '' AND started <= ?3 AND ended >= ?2 AND time BETWEEN ?2 AND ?3
                AND role IN ('task', 'report', 'command') AND NOT (failed OR replayed)
                AND instr(text, ?1) ORDER BY time DESC, seq DESC LIMIT 200"""
    return [Step(*row) for row in db.execute(query, (name, since, until))]


def seen_between(
    db: Connection, session_id: str, since: float, until: float
) -> tuple[list[str], list[str]]:
    """A session's commands, and what reached it: their output, documents and the user's words."""
    query = """SELECT role, text, output FROM steps WHERE session_id = ? AND time > ? AND time < ?
               AND role IN (SELECT value FROM json_each(?))"""
    roles = json.dumps(["command", "document", "review", *OPENERS, *REMARKS])
    rows = db.execute(query, (session_id, since, until, roles)).fetchall()
    commands = [text for role, text, _ in rows if role == "command"]
    return commands, [output if role == "command" else text for role, text, output in rows]


def commit_step(db: Connection, session_id: str, subject: str) -> Step | None:
    query = f"SELECT {_STEP} FROM steps WHERE session_id = ? AND role = 'commit' AND text = ?"
    row = db.execute(query, (session_id, subject)).fetchone()
    return Step(*row) if row else None


def ticking_edits(db: Connection, edit: Step) -> list[tuple[Step, str]]:
    """The turn's next few edits that may have ticked a box, each with its id."""
    query = f"""SELECT {_STEP}, edits.id FROM edits JOIN steps USING (session_id, seq)
                WHERE session_id = :session_id AND seq > :seq AND edits.turn = :turn
                AND path LIKE '%.md' AND instr(CAST(body AS TEXT), '[x] ') ORDER BY seq LIMIT 3"""
    return [(Step(*row[:-1]), row[-1]) for row in db.execute(query, edit._asdict())]


def turns_behind(
    db: Connection, sha: str, least: float, maker: str | None, subject: str
) -> dict[str, list[int]]:
    """By session, the turns that wrote a commit's lines with `least` confidence, or made it."""
    query = """
        SELECT session_id, turn FROM (
            SELECT edits.session_id AS session_id, seq FROM attributions JOIN edits ON id = edit_id
            WHERE sha = ?1 AND confidence >= ?2
          UNION
            SELECT session_id, seq FROM commits_made WHERE session_id = ?3 AND subject = ?4
        ) JOIN steps USING (session_id, seq) ORDER BY time, steps.rowid"""
    turns: dict[str, list[int]] = {}
    for session_id, turn in db.execute(query, (sha, least, maker, subject)):
        turns.setdefault(session_id, []).append(turn)
    return turns
