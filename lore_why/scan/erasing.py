"""Makes every file of lore's agree with what the user has ruled out."""

import hashlib
import shutil
from pathlib import Path

from lore_why.config import Settings
from lore_why.errors import LoreError
from lore_why.files import PARTIAL_SUFFIX, write_atomically
from lore_why.git.history import Refs, main_branch
from lore_why.git.objects import read_file
from lore_why.notes import folders, private
from lore_why.scan.cleaning import PrivacyRules
from lore_why.scan.mending import drop_set_aside
from lore_why.store.archive import Archive
from lore_why.store.index import erase
from lore_why.store.policy import DECIDED, REPO_CONFIG, checked_rules
from lore_why.store.rules import KeptRules
from lore_why.store.tables import get_meta, set_meta
from lore_why.store.vectors import VectorStore
from lore_why.store.workspace import Workspace

RESTORE_PREFIX = ".restore-"
OPENED_TURNS = "opened"  # a folder of files that editors are showing
_SWEPT = "swept"  # a file beside the archive, since the index may be deleted


def remember_main_branch(workspace: Workspace, refs: Refs) -> None:
    """Its rules hold while an older branch is checked out."""
    seen = hashlib.sha256(ascii([refs.tips, sorted(refs.branches)]).encode()).hexdigest()
    if get_meta(workspace.db, "main-branch") == seen:
        return
    kept = KeptRules.load(workspace.private_folder)
    now = KeptRules(kept.confirmed, main_branch(workspace.repo))
    if content := now.branch and read_file(workspace.repo, now.branch, REPO_CONFIG):
        try:
            now.of_branch = checked_rules(Settings(Path(REPO_CONFIG), content))
        except LoreError:  # it is reported where that branch is checked out
            now.of_branch = kept.of_branch
    if now != kept and (now.of_branch or kept.of_branch):
        now.save(workspace.private_folder)
    set_meta(workspace.db, "main-branch", seen)


def remove_leftovers(folder: Path) -> None:
    """Of commands that were killed. Whoever makes these holds the scan lock."""
    Archive(folder).remove_partial_files()
    for scratch in folder.glob(f"{RESTORE_PREFIX}*"):
        shutil.rmtree(scratch)


def apply_policy(workspace: Workspace) -> bool:
    """To the index, and by removing what is forgotten. Returns whether the policy is new to it."""
    db, policy = workspace.db, workspace.policy
    Archive(workspace.private_folder).remove_sessions(policy.forgotten)
    if (before := get_meta(db, DECIDED)) == policy.stamp:
        return False
    if before:
        shutil.rmtree(workspace.private_folder / OPENED_TURNS, ignore_errors=True)
        erase(db)  # deleted rows would linger in the file, and in the tables derived from them
    set_meta(db, DECIDED, policy.stamp)
    return True


def sweep(workspace: Workspace, rules: PrivacyRules) -> bool:
    """Erases from what lies beside the archive's files. Returns whether there was more to erase."""
    folder, forgotten = workspace.private_folder, workspace.policy.forgotten
    marker = folder / _SWEPT
    before = marker.read_text("ascii", "replace").split() if marker.exists() else []
    now = [rules.digest, str(len(forgotten))]
    if before == now:
        return False
    if before[:1] != now[:1]:
        drop_set_aside(Archive(folder), rules)
        VectorStore(workspace).discard()
    VectorStore(workspace).forget(*forgotten)
    private.clean(folder, workspace.policy.erasing.redactor, forgotten)
    for partial in folder.glob(f"{folders.PRIVATE}/**/.*{PARTIAL_SUFFIX}"):
        partial.unlink(missing_ok=True)
    write_atomically(marker, " ".join(now).encode())
    return bool(before)
