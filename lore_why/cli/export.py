"""`lore export`."""

from typing import Annotated

from typer import Option

from lore_why.cli.options import AsJson, UsageError, one_of, with_workspace
from lore_why.cli.output import say, say_json, styled, warn
from lore_why.export.agent_trace import trace_records
from lore_why.export.git_ai import GitAiExport, export_git_ai
from lore_why.queries.audit import export_rows
from lore_why.store.workspace import Workspace
from lore_why.text import count

_FORMATS = ("jsonl", "git-ai", "agent-trace")


@with_workspace
def export(
    workspace: Workspace,
    form: Annotated[str, one_of(_FORMATS, "--format", help="What to write.")] = "jsonl",
    write: Annotated[bool, Option(help="With git-ai: store the notes in refs/notes/ai.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print every attribution, for other programs.

    jsonl has one row for each commit, file and session, weak ones included. git-ai previews an
    authorship note for each commit that has none. agent-trace has one record for each commit.

    Examples:
      lore export --format jsonl > attributions.jsonl
      lore export --format git-ai --write
      lore export --format agent-trace > traces.jsonl
    """
    if write and form != "git-ai":
        raise UsageError("--write goes with --format git-ai; redirect the other formats.")
    if form != "git-ai":
        for row in export_rows(workspace) if form == "jsonl" else trace_records(workspace):
            say_json(row, indent=None)
    elif as_json:
        say_json(export_git_ai(workspace, write=write))
    else:
        _say_notes(export_git_ai(workspace, write=write))


def _say_notes(result: GitAiExport) -> None:
    notes = count(len(result.notes), "note")
    kept = f" Left {count(len(result.kept), 'existing note')} alone." if result.kept else ""
    if result.written:
        pushed = " Where git-ai is installed, the next `git push` publishes them."
        say(f"Wrote {notes} to {result.ref}.{kept}{pushed if result.notes else ''}")
        return
    for each in result.notes:
        say(styled(f"commit {each.commit}", "yellow"))
        say(each.note)
    warn(f"This is a preview; --write stores {notes} in {result.ref}.{kept}")
