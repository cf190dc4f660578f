"""The index's own tables. Raise VERSION when they, a parser or the matcher change results."""

VERSION = 4

TABLES = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Every transcript seen, ours or not, so that an unchanged one is not opened again.
CREATE TABLE sources (
    agent TEXT, path TEXT, name TEXT, stamp TEXT NOT NULL,
    session_id TEXT NOT NULL, directory TEXT NOT NULL,
    state TEXT NOT NULL,                -- archived, foreign, withheld, empty or unreadable
    problem TEXT NOT NULL,
    PRIMARY KEY (agent, path, name)
) WITHOUT ROWID;

-- What a session shows about the repository that one of its folders belongs to.
CREATE TABLE clues (
    session_id TEXT, directory TEXT, kind TEXT, value TEXT, time REAL,
    PRIMARY KEY (session_id, directory, kind, value, time)
) WITHOUT ROWID;
CREATE INDEX clues_by_directory ON clues (directory);

-- Whether each folder among the clues is in this repository: ours, other or unknown.
CREATE TABLE folders (directory TEXT PRIMARY KEY, verdict TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE sessions (
    id TEXT PRIMARY KEY, agent TEXT NOT NULL, title TEXT NOT NULL, model TEXT NOT NULL,
    started REAL NOT NULL, ended REAL NOT NULL, turns INTEGER NOT NULL,
    directory TEXT NOT NULL, branch TEXT NOT NULL,
    continues TEXT NOT NULL,            -- a session whose history precedes this one's
    shared_by TEXT NOT NULL,            -- empty for the user's own sessions
    problems TEXT NOT NULL,             -- JSON: {what was skipped: how often}
    stamp TEXT NOT NULL                 -- changes whenever the session's rows do
) WITHOUT ROWID;

-- The conversation in order. `seq` can shift when a subagent's transcript grows.
CREATE TABLE steps (
    session_id TEXT NOT NULL, seq INTEGER NOT NULL,
    turn INTEGER NOT NULL,              -- from 1; each prompt or slash command opens one
    time REAL NOT NULL,
    role TEXT NOT NULL,                 -- a lore_parsers.events.Role, command, edit or commit
    thread TEXT NOT NULL,               -- a subagent's id, or empty
    key TEXT NOT NULL,                  -- the agent's id for it, which a fork's copy shares
    identity INTEGER,                   -- a digest of key and content; NULL without a key
    marked INTEGER NOT NULL,            -- the transcript itself calls it a copy
    replayed INTEGER NOT NULL,          -- another session in the index holds the original
    failed INTEGER NOT NULL,            -- of a command
    text TEXT NOT NULL,                 -- the words, command, edited path or commit subject
    output TEXT NOT NULL,               -- both ends of a command's output
    UNIQUE (session_id, seq)
);
CREATE INDEX steps_by_identity ON steps (identity, session_id) WHERE identity IS NOT NULL;

CREATE TABLE edits (
    id TEXT NOT NULL UNIQUE,            -- a digest, the same after a rebuild
    session_id TEXT NOT NULL, seq INTEGER NOT NULL, time REAL NOT NULL,
    location TEXT NOT NULL,             -- the path as recorded
    path TEXT,                          -- from the root; NULL outside this repository
    tool TEXT NOT NULL, overwrite INTEGER NOT NULL, anywhere INTEGER NOT NULL,
    replayed INTEGER NOT NULL,
    body BLOB NOT NULL,
    borrowed TEXT /* JSON, as lore_matcher.borrowing gives it */                  -- see store.edits
);
CREATE INDEX edits_by_session ON edits (session_id, seq);
CREATE INDEX edits_by_path ON edits (path, time);
CREATE INDEX edits_by_time ON edits (anywhere, time);

-- Each `git commit` that a session ran.
CREATE TABLE commits_made (
    session_id TEXT, seq INTEGER, sha TEXT NOT NULL, subject TEXT NOT NULL,
    directory TEXT NOT NULL, started REAL NOT NULL, time REAL NOT NULL,
    PRIMARY KEY (session_id, seq)
) WITHOUT ROWID;

-- Commits on any branch, tag or worktree. Messages are redacted.
CREATE TABLE commits (
    sha TEXT NOT NULL UNIQUE, parents TEXT NOT NULL, author TEXT NOT NULL,
    author_time INTEGER NOT NULL, commit_time INTEGER NOT NULL,
    subject TEXT NOT NULL, body TEXT NOT NULL,
    state TEXT NOT NULL,                -- pending, matched, older, merge, boundary or incomplete
    added INTEGER NOT NULL              -- lines, once matched
);
CREATE INDEX commits_by_time ON commits (commit_time);
CREATE INDEX commits_by_subject ON commits (subject);
CREATE INDEX commits_by_state ON commits (state);

-- Each commit's files; a merge's are those that differ from all parents. Renames aren't paired.
CREATE TABLE changes (
    sha TEXT, path TEXT,
    old_blob TEXT NOT NULL, new_blob TEXT NOT NULL,     -- empty where the file is absent
    PRIMARY KEY (sha, path)
) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path);
CREATE INDEX changes_by_new_blob ON changes (new_blob);
CREATE INDEX changes_by_old_blob ON changes (old_blob);

-- The sessions that made a commit. The lowest rank is the best evidence.
CREATE TABLE anchors (
    sha TEXT, session_id TEXT, rank INTEGER NOT NULL, PRIMARY KEY (sha, session_id)
) WITHOUT ROWID;

-- Runs of a commit's added lines, numbered as of that commit. They never overlap.
CREATE TABLE attributions (
    sha TEXT, path TEXT, first INTEGER, last INTEGER NOT NULL,
    session_id TEXT NOT NULL, edit_id TEXT NOT NULL,
    confidence REAL NOT NULL,           -- strong from lore_matcher.model.STRONG
    via TEXT NOT NULL,                  -- sha or content
    method TEXT NOT NULL,               -- a lore_matcher.model.Method
    shared INTEGER NOT NULL,            -- distinctive lines common to the session and the commit
    PRIMARY KEY (sha, path, first)
) WITHOUT ROWID;
CREATE INDEX attributions_by_session ON attributions (session_id);
"""
