"""The CI job: pull, match, verify, and publish the attributions."""

from dataclasses import dataclass

from lore_why.errors import LoreError
from lore_why.git import writing
from lore_why.git.remotes import remote_names
from lore_why.notes.verify import Finding, verify
from lore_why.queries.audit import export_rows
from lore_why.scan.run import scan
from lore_why.share.pull import Pulled, pull
from lore_why.share.remote import RESULT, Remote
from lore_why.store.archive import slug
from lore_why.store.workspace import Workspace
from lore_why.text import json_text

RESULT_VERSION = 1
_AUTHOR = writing.Person("lore ci", "")  # a job has no git identity


@dataclass(slots=True)
class CiReport:
    pulled: Pulled | None  # none without a remote
    sessions: int
    commits: int
    commits_matched: int  # in this run
    notes: int
    findings: list[Finding]
    pushed: str | None  # the ref
    warnings: list[str]


def run_ci(workspace: Workspace, remote_name: str | None, *, push: bool = False) -> CiReport:
    if workspace.repo.shallow_boundary():
        raise LoreError(
            "The clone is shallow, so its commits cannot be matched; set `fetch-depth: 0` on "
            "actions/checkout (`GIT_DEPTH: 0` on GitLab), or run `git fetch --unshallow`.",
            "incomplete-clone",
        )
    wanted = push or remote_name is not None or remote_names(workspace.repo)
    remote = Remote(workspace.repo, remote_name) if wanted else None
    pulled = pull(workspace, remote) if remote else None
    scanned, checked = scan(workspace), verify(workspace)
    if remote and push:
        _push_result(workspace, remote)
    return CiReport(
        pulled=pulled,
        sessions=scanned.sessions,
        commits=scanned.commits,
        commits_matched=scanned.commits_matched,
        notes=checked.notes,
        findings=checked.findings,
        pushed=RESULT if push else None,
        warnings=(pulled.warnings if pulled else []) + scanned.warnings,
    )


def _push_result(workspace: Workspace, remote: Remote) -> None:
    """Only about commits and sessions that the remote has. It is derived, so the last job wins."""
    repo, commits = workspace.repo, remote.commits()
    offered = {key for share in remote.shares()[0] for key in share.documents}
    strong = (row for row in export_rows(workspace) if row.tier == "strong")
    rows = (row for row in strong if row.commit in commits and slug(row.session_id) in offered)
    files = {
        "attributions.jsonl": "".join(f"{json_text(row)}\n" for row in rows).encode(),
        "format.json": json_text({"version": RESULT_VERSION}).encode(),
    }
    blobs = writing.store_blobs(repo, list(files.values()))
    tree = writing.store_tree(repo, dict(zip(files, blobs, strict=True)))
    commit = writing.store_commit(repo, tree, _AUTHOR, "Attribute the lines of shared sessions")
    remote.overwrite_ref(RESULT, commit)
