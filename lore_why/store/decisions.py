"""All that the user has decided about a repository, as it moves between clones and backups."""

import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from lore_why.errors import LoreError
from lore_why.store import bookmarks, corrections, rules, withholding
from lore_why.store.bookmarks import Bookmarks, Mark
from lore_why.store.corrections import Corrections, load_checkouts, save_checkouts
from lore_why.store.mutes import Mute, load_mutes, save_mutes
from lore_why.store.purposes import MUTES_FILE
from lore_why.store.rules import KeptRules, Rule

LOADERS: dict[str, Callable[[Path], object]] = {
    corrections.CORRECTIONS_FILE: Corrections.load,
    corrections.CHECKOUTS_FILE: load_checkouts,
    withholding.FILE: withholding.load_state,
    bookmarks.FILE: Bookmarks,
    rules.FILE: KeptRules.load,
    MUTES_FILE: load_mutes,
}
# Deleting one of the other two only starts over.
VITAL = [name for name in LOADERS if name not in (bookmarks.FILE, MUTES_FILE)]


class Decisions(msgspec.Struct, kw_only=True):
    forgotten: set[str]
    rejected: set[tuple[str, str, str]]
    withheld: set[str]
    checkouts: dict[str, str]
    distilled: dict[str, Mark]  # so that no model is paid to read the same sessions again
    confirmed: set[Rule] = set()
    muted: set[Mute] = set()

    def for_every_clone(self) -> "Decisions":
        """What holds for the person. The rest is about one clone, until that is gone."""
        return msgspec.structs.replace(self, rejected=set(), distilled={}, muted=set())


def load_decisions(folder: Path) -> Decisions:
    found = Corrections.load(folder)
    return Decisions(
        forgotten=found.forgotten,
        rejected=found.rejected,
        withheld=withholding.load_state(folder).withheld,
        checkouts=load_checkouts(folder),
        distilled=Bookmarks(folder).marks,
        confirmed=KeptRules.load(folder).confirmed,
        muted=load_mutes(folder),
    )


def merge_decisions(folder: Path, theirs: Decisions) -> None:
    """Under the scan lock. A file that gains nothing is not written."""
    ours = Corrections.load(folder)
    both = Corrections(ours.forgotten | theirs.forgotten, ours.rejected | theirs.rejected)
    if both != ours:
        both.save(folder)
    state = withholding.load_state(folder)
    if theirs.withheld - state.released - state.withheld:
        with withholding.changing_state(folder) as state:
            state.withheld |= theirs.withheld - state.released
    if theirs.checkouts.keys() - (checkouts := load_checkouts(folder)).keys():
        save_checkouts(folder, theirs.checkouts | checkouts)
    if theirs.confirmed - (kept := KeptRules.load(folder)).confirmed:
        kept.confirmed |= theirs.confirmed
        kept.save(folder)
    if theirs.muted - (muted := load_mutes(folder)):
        save_mutes(folder, muted | theirs.muted)
    Bookmarks(folder).catch_up_with(theirs.distilled)


def damaged_files(folder: Path) -> list[str]:
    found = []
    for name, load in LOADERS.items():
        try:
            load(folder)
        except LoreError as error:
            if error.code != "damaged":
                raise
            found.append(name)
    return found


def set_aside(folder: Path, name: str) -> None:
    os.replace(folder / name, folder / f"{name}.{os.urandom(4).hex()}.damaged")
