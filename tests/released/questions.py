"""What a release is asked about its own stored files, in steps as in tour.py.

Each scene starts from a fresh copy of the folders that it `needs`. Only what is stored is kept
of an answer, and not what a later lore may choose or word better.
"""

import json

from tests.released.tour import CART, OUTSIDE, run, shell
from tests.released.usage import FORGOTTEN, NUDGED, REJECTED, TOLD, WITHDRAWN

_NOTE = (
    ".notes[] id kind title body status anchors source session_id message quote valid_from "
    "valid_until recorded_at updated_at supersedes superseded_by links backlinks private reviewed "
    "commit trailer lore_ids"
)
_CREDIT = ".attributions[].session_id"
_SESSIONS = run(
    "sessions --json", "#.sessions[]", keep=".sessions[] session_id agent model turns shared_by"
)
_ATTRIBUTIONS = run("export", keep="[] commit path session_id tier lines")
_NOTES = run("note list --all --json", "#.notes[]", keep=_NOTE)
_REJECTION = [
    run(f"why {REJECTED} --json", f"{_CREDIT} .git_ai"),
    run(f"reject {REJECTED} --undo"),
    run(f"why {REJECTED} --json", _CREDIT),
]
_FORGETTING = [
    shell('cp -R "$recordings/claude-code/home/." ..'),
    run("scan --json", ".sessions"),
    run(f"show {FORGOTTEN}"),
]
_DISTILLED = run(
    "distill --backend claude --command true --dry-run --json", ".sessions[].session_id"
)
_WITHHELD = run("share status --json", ".withheld", keep=".shares[] name email ref sessions")
_SHARED_WHY = run(
    "why shop/payments.py:5 --json",
    f"{_CREDIT} .attributions[].prompt .attributions[].shared_by .attributions[].excerpts[].text",
)
_LOG = "../.local/state/lore/hooks.log"
_CLONE = shell('git clone -q "$world/origin.git" .')
_FROM_AN_OLD_FOLDER = json.dumps(
    {
        "type": "user",
        "sessionId": "moved",
        "uuid": "u1",
        "timestamp": "2026-01-01T00:00:00Z",
        "cwd": "/old/shop",
        "message": {"role": "user", "content": "Hello"},
    }
)


def _conversation(session):
    return run(f"show {session} --json", keep=".turns[].entries[] role text subagent failed")


def _scene(person, steps, *needs):
    return {"needs": needs, "steps": [{"as": person, **step} for step in steps]}


def scenes(sessions):
    """`sessions` are the ids in each person's archive."""
    archives = {
        f"archive of {person}": _scene(
            person,
            [shell("rm -f .lore/lore.db*"), _SESSIONS, _ATTRIBUTIONS, *map(_conversation, ids)],
            person,
        )
        for person, ids in sessions.items()
    }
    index = [
        run("why shop/payments.py:5 --json", _CREDIT),
        run("ask integer cents --type note --json", keep=".results[].note id"),
        run("scan --json", ".sessions .warnings"),
        _SESSIONS,
        run("note list --json", keep=".notes[] id"),
    ]
    notes = [
        shell("rm .lore/lore.db*"),
        _NOTES,
        run("note list --file shop/tins.py --json", "#.notes[]", keep=".notes[] id"),
        run("why shop/cart.py:20 --json", keep=".notes[] id"),
        run("entity list --json", keep=".entities[] name description anchors"),
        run("verify --json", ".findings"),
        run("guide instructions", says="Tea comes first."),
    ]
    corrections = [
        shell("rm .lore/lore.db*"),
        *_REJECTION,
        *_FORGETTING,
        shell(f"echo '{_FROM_AN_OLD_FOLDER}' >../.claude/projects/-home-dev-shop/moved.jsonl"),
        run("scan --json", ".sessions"),
    ]
    state = [
        run("scan --all --json", ".repositories[].sessions", **OUTSIDE),
        _DISTILLED,
        run("distill --no-model --json", "#.sessions[]"),
        run("guard --hook", stdin=TOLD),
        run("guard --hook", stdin={**TOLD, "session_id": "new"}, says="integer cents"),
        run("hook stop", stdin=NUDGED),
        # Only the last week's failures are shown.
        shell(f'sed "s/20..-..-..T/$(date -u +%F)T/" {_LOG} >../log; mv ../log {_LOG}'),
        run("doctor --json", keep=".failures[] hook message"),
    ]
    sharing = [
        _WITHHELD,
        run("share push -y --json", ".ref .withdrawn"),
        _WITHHELD,
        shell(
            "git -C ../../origin.git grep -h '\"whole\":true' $(git ls-remote origin "
            "'refs/lore/shared/*' | cut -f2)",
            says=CART,
        ),
    ]
    pulling = [
        _CLONE,
        run("share pull --json", ".sessions .people .warnings"),
        *(_SESSIONS, _ATTRIBUTIONS, _SHARED_WHY, _conversation(CART)),
    ]
    pulled = [
        *(_SESSIONS, _SHARED_WHY),
        run("share pull --json", ".sessions .withdrawn .warnings"),
        run(f"show {WITHDRAWN}"),
    ]
    withdrawal = [
        _CLONE,
        shell('git config user.email dev@example.com; cp -R "$recordings/claude-code/home/." ..'),
        run("share push -n --json", "#.sessions[]", keep=".sessions[] session_id"),
    ]
    published = "git -C ../../origin.git show refs/lore/attributions"
    job = [
        _CLONE,
        shell(f"{published}:attributions.jsonl", keep="[] commit path session_id agent tier lines"),
        run("ci --push"),
        shell(f"{published}:attributions.jsonl", keep="[] commit path session_id agent tier lines"),
        shell(f"{published}:format.json", pin=".version"),
    ]
    git_ai = [
        _CLONE,
        shell("git fetch -q origin refs/notes/ai:refs/notes/ai"),
        run("why shop/payments.py:5 --json", ".git_ai.agent .git_ai.session_id .git_ai.model"),
        run("restore $world/backup.zip"),
        run("export --format git-ai --json", "#.notes[] #.kept[]"),
        shell("git update-ref -d refs/notes/ai"),
        run("export --format git-ai --json", keep=".notes[] commit note"),
    ]
    restoring = [
        _CLONE,
        run("restore $world/backup.zip --json", ".added .notes .corrections"),
        *(_SESSIONS, _ATTRIBUTIONS, _DISTILLED),
        run("note list --unreviewed --json", keep=".notes[] id title quote"),
        run("share status --json", ".withheld"),
        *_REJECTION,
        *_FORGETTING,
    ]
    return archives | {
        "index": _scene("dev", index, "dev"),
        "notes and entities": _scene("dev", notes, "dev"),
        "corrections and checkouts": _scene("dev", corrections, "dev"),
        "what was distilled, scanned and said": _scene("dev", state, "dev"),
        "one's own share": _scene("dev", sharing, "dev", "origin.git"),
        "shared refs": _scene("new", pulling, "origin.git"),
        "pulled sessions": _scene("mate", pulled, "mate", "origin.git"),
        "withdrawal": _scene("laptop", withdrawal, "origin.git"),
        "published attributions": _scene("job", job, "origin.git"),
        "git-ai notes": _scene("new", git_ai, "origin.git", "backup.zip"),
        "backup": _scene("new", restoring, "origin.git", "backup.zip"),
    }
