"""The project's notes: each task's constraint, among others that no task concerns."""

import hashlib
from pathlib import Path

from eval.experiment import tasks
from lore_why.notes.frontmatter import Document

# Without these, the brief at the start of a session could simply list everything.
_BACKGROUND = """\
constraint | shop/ | Use the standard library only | The till has no package installer.
constraint | shop/**/*.py | Amounts are integer cents | Floats drift on long invoices.
constraint | shop/accounts.py | Leave the scrypt parameters alone | Stored hashes depend on them.
constraint | shop/accounts.py::log_in | Compare hashes in constant time | Timing leaks them.
constraint | shop/payments.py::refund | Refund to the original card only | The acquirer insists.
constraint | shop/export.py | The export starts with a header row | The importer skips line one.
constraint | shop/sessions.py | Tokens come from the secrets module | Others can be predicted.
constraint | shop/pricing.py::display | Show no currency sign | The templates add it.
constraint | entity:Invoice | Invoice numbers have no gaps | The tax office asks about each gap.
constraint | shop/stock.py::sold_out | Negative stock counts as sold out | It means back orders.
constraint | shop/outreach/ | Mail is plain text | The relay strips HTML.
constraint | shop/outreach/receipts.py | Everyone gets a receipt | Unsubscribing does not apply.
constraint | shop/webhooks.py | Handling an event twice is harmless | The provider repeats them.
constraint | shop/models.py | New fields need a default | Old records are loaded without them.
constraint | shop/settings.py | Settings hold no secrets | The file is copied to the till.
constraint | tests/ | Tests use no network | They also run on the till.
decision | shop/carts.py | Callers pass the time in | Tests then need no clock.
decision | shop/models.py | Models are plain dataclasses | There is too little data for an ORM.
decision | shop/catalog.py | Pages are plain text | The till and the web store both wrap them.
decision | shop/images.py | The image host does the resizing | We keep only the originals.
decision | shop/api.py | Totals travel as numbers | Clients format them for their locale.
rejected-approach | shop/sessions.py | Signed tokens in place of sessions | They cannot be revoked.
rejected-approach | shop/stock.py | Nightly stock files from the supplier | They were stale by noon.
rejected-approach | shop/orders.py | One counter for order ids | The till must work offline.
"""
_ENTITY = "---\nname: Invoice\nanchors:\n  - shop/invoices.py\n---\n\nA bill that has been sent.\n"


def constraints() -> list[tasks.Constraint]:
    return [tasks.load(name).CONSTRAINT for name in tasks.NAMES]


def write_notes(root: Path) -> None:
    rows = [line.split(" | ") for line in _BACKGROUND.splitlines()]
    rows += [["constraint", x.anchor, x.title, x.reason] for x in constraints() if not x.as_trailer]
    (root / ".lore/notes").mkdir(parents=True)
    for kind, anchor, title, reason in rows:
        # Id and age follow from a hash, so they are the same in every run and favour no note.
        digest = hashlib.sha256(title.encode()).digest()
        day = f"2025-{digest[4] % 12 + 1:02}-{digest[5] % 28 + 1:02}"
        values = {"id": digest[:4].hex(), "kind": kind, "title": title, "anchors": [anchor]}
        note = Document.new({**values, "recorded_at": f"{day}T12:00:00Z"}, reason)
        (root / f".lore/notes/{values['id']}.md").write_bytes(note.to_bytes())
    (root / ".lore/entities").mkdir()
    (root / ".lore/entities/invoice.md").write_text(_ENTITY, "utf-8")
