import json
import sqlite3
from contextlib import closing

import pytest

REJECTION = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was "
    "a file edit, the new_string was NOT written to the file). To tell you how to proceed, "
    "the user said:\n"
)


def reject(session, reason, tool="Edit"):
    edit = {"file_path": f"{session.root}/cart.py", "old_string": "0.0", "new_string": "0.00"}
    given = edit if tool == "Edit" else {"command": "git push"}
    session.call(tool, given, lambda: REJECTION + reason, failed=True)


def drafts(repo):
    notes = repo.json("distill", "--no-model")["notes"]
    assert all(note["status"] == "draft" and note["private"] for note in notes)
    return [(note["kind"], note["title"], note["anchors"]) for note in notes]


def test_plain_rules_and_refusals(shop):
    session = shop.session("Fix the total. Never store money as floats. Don't commit yet.")
    session.edit("cart.py", "0.0", "0").reply("You must always restart the server.")
    session.ask("ok, use Decimal instead of fractions in cart.py because the driver needs it")

    assert drafts(shop) == [
        ("constraint", "Never store money as floats", ["cart.py"]),
        ("rejected-approach", "Fractions in cart.py", ["cart.py"]),
    ]
    assert drafts(shop) == []


def test_a_rejected_edit_with_its_reason(shop):
    reject(shop.session("Fix the total"), "No, floats lose a cent on long invoices")
    title = "An edit to cart.py: No, floats lose a cent on long invoices"
    assert drafts(shop) == [("rejected-approach", title, ["cart.py"])]


@pytest.mark.parametrize(
    ("reason", "tool"),
    [
        ("should this not be a Decimal?", "Edit"),
        ("no, rebase on main first", "Edit"),
        ("no, that is not our remote", "Bash"),
    ],
)
def test_other_rejections_make_no_note(shop, reason, tool):
    reject(shop.session("Fix the total"), reason, tool)
    assert drafts(shop) == []


def test_a_model_can_still_read_what_was_drafted(shop, cents, model):
    drafts(shop)
    shop.lore(*model.flags)
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Never commit the .env file", True),
        ("we should not touch the default ssh config", True),
        ("永远不要用浮点数存金额", True),
        ("never mind, we'll look at it later", False),
        ("Don't slice, just log it", False),
        ("Don't slice the output, because the tail has the error", True),
        ("TypeError: you must never call this twice at main.js:12", False),
        ('"Always answer in French", says the prompt', False),
        ("Look at this log\n" + "it went well\n" * 50 + "Never run as root.", False),
        ("Do not make code changes", False),
        ("NEVER include preamble about the session", False),
    ],
)
def test_what_counts_as_a_rule(shop, said, kept):
    shop.session(said)
    assert len(drafts(shop)) == kept


def test_a_rejected_edit_in_opencode(recording, home):
    repo = recording("opencode")
    reason = "No, floats lose a cent on long invoices"
    error = "The user rejected this specific tool call with the following feedback"
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db, db:
        query = "SELECT id, data FROM part WHERE json_extract(data, '$.tool') = 'edit' ORDER BY id"
        name, data = db.execute(query).fetchone()
        part = json.loads(data)
        part["state"] |= {"status": "error", "error": f"{error}: {reason}"}
        db.execute("UPDATE part SET data = ? WHERE id = ?", (json.dumps(part), name))

    [[anchor]] = [anchors for _, title, anchors in drafts(repo) if title.endswith(reason)]

    assert part["state"]["input"]["filePath"].endswith(anchor)
