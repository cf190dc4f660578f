"""A small shop with the recorded Claude Code sessions that wrote it, to try lore on."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lore_why.errors import LoreError
from lore_why.git.writing import unbundle
from lore_why.notes.edit import add_note
from lore_why.scan.run import scan
from lore_why.store.workspace import Workspace

FILE, LINE = "shop/refunds.py", 7  # the line that the demo asks about

_RECORDING = Path(__file__).parent / "recording"
_RECORDED_ROOT = b"/home/dev/shop"
_HOME_VARIABLES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA")
_OVERRIDES = ("XDG_", "CLAUDE_CONFIG", "CODEX_HOME", "OPENCODE_", "LORE_", "GIT_CONFIG_")


def build(folder: Path | str) -> Path:
    """Lay out `folder/shop` and `folder/home`, scan, add notes, and return the repository."""
    folder = Path(folder).resolve()
    root = folder / "shop"
    if root.exists():
        raise LoreError(
            f"{root} exists already; remove it, or build the demo in another folder.", "refused"
        )
    root.mkdir(parents=True)
    _lay_transcripts(folder / "home/.claude/projects/shop", root)
    with own_home(folder):
        unbundle(_RECORDING / "shop.bundle", root)
        with Workspace(root) as workspace:
            scan(workspace)
            _add_notes(workspace)
    return root


@contextmanager
def own_home(folder: Path) -> Iterator[None]:
    """Hides the user's transcripts, settings and known repositories from this whole process."""
    before = dict(os.environ)
    try:
        for name in [name for name in before if name.startswith(_OVERRIDES)]:
            del os.environ[name]
        os.environ.update(dict.fromkeys(_HOME_VARIABLES, str(folder / "home")))
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _lay_transcripts(target: Path, root: Path) -> None:
    spelled = json.dumps(root.as_posix())[1:-1].encode()
    for source in _RECORDING.rglob("*.jsonl"):
        copy = target / source.relative_to(_RECORDING)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes().replace(_RECORDED_ROOT, spelled))


def _add_notes(workspace: Workspace) -> None:
    def note(kind: str, title: str, body: str, anchor: str, *supersedes: str) -> str:
        saved = add_note(
            workspace, kind=kind, title=title, body=body, anchors=[anchor], supersedes=supersedes
        )
        return saved.note.id

    note(
        "constraint",
        "Every retry of a charge reuses its idempotency key",
        "A charge that timed out may have gone through. A new key would bill the customer twice.",
        "shop/payments.py",
    )
    note(
        "constraint",
        "Prices are integer cents",
        "Float rounding cost the shop money. Format a price only where it is shown.",
        "shop/cart.py::Cart",
    )
    note(
        "rejected-approach",
        "Importing the retry helper inside place_order",
        "Imports stay at the top of the file.",
        "shop/orders.py",
    )
    note(
        "decision",
        "Refunds go to the card that paid",
        "Vouchers would need a ledger of their own.",
        "shop/refunds.py",
    )
    flat_rate = note(
        "decision", "Shipping costs 4.90 for every order", "One rate is simple.", "shop/shipping.py"
    )
    note(
        "decision",
        "Shipping is free from 40 euros",
        "Smaller orders still pay 4.90.",
        "shop/shipping.py",
        flat_rate,
    )
