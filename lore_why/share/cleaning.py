"""The one gate for documents, on their way out and on their way in."""

from collections.abc import Iterator

import orjson
from msgspec import Struct
from msgspec.structs import force_setattr

from lore_why.store.documents import SharedDocument, decode
from lore_why.store.policy import RuleSet


def clean_document(rules: RuleSet, data: bytes) -> SharedDocument:
    """Valid, redacted, and without control characters or the edits to excluded files."""
    # Decoded first, since an escape or a control character could hide a secret.
    document = decode(data)
    document.edits = [edit for edit in document.edits if not rules.excludes(edit.path)]
    fields = list(_free_text(document))
    texts = b"".join(orjson.dumps([getattr(*field)]) + b"\n" for field in fields)
    if (redacted := rules.redactor.json_lines(texts)) != texts:
        for (record, name), text in zip(fields, redacted.splitlines(), strict=True):
            force_setattr(record, name, orjson.loads(text)[0])
    return document


def _free_text(document: SharedDocument) -> Iterator[tuple[Struct, str]]:
    """Not the ids, which a pattern for hexadecimal keys would take for secrets."""
    yield from ((document.heading, name) for name in ("title", "model"))
    yield from ((passage, "text") for passage in document.passages.values())
    yield from ((commit, "subject") for commit in document.commits)
    yield from ((step, name) for step in document.steps for name in ("text", "output"))
    for edit in document.edits:
        yield from ((edit, name) for name in ("path", "tool"))
        yield from ((hunk, name) for hunk in edit.hunks for name in ("added", "removed", "context"))
