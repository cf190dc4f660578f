"""What a backup's zip file holds."""

import re

from lore_why.git import history
from lore_why.git.repository import Repository
from lore_why.store.decisions import Decisions

VERSION = 1
MANIFEST = "lore-backup.json"
ARCHIVE, NOTES = "archive", "notes"
_PART = r"[^./\\:\x00-\x1f\ud800-\udfff][^/\\:\x00-\x1f\ud800-\udfff]{0,240}"
MEMBER = re.compile(rf"{ARCHIVE}/[\w-]+\.[0-9a-f]+\.jsonl\.zst|{NOTES}(?:/{_PART}){{1,8}}\.md")


class BackupManifest(Decisions, kw_only=True):
    version: int
    first_commits: set[str]  # which tell one repository from another
    files: set[str]
    archive_id: str = ""  # which tells one clone from another


def first_commits(repo: Repository) -> set[str]:
    """None are known in a shallow clone."""
    if repo.shallow_boundary():
        return set()
    return set(history.first_commits(repo, history.read_refs(repo).tips))
