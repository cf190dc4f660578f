"""The rules of DESIGN.md that import-linter cannot see."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import lore_why

ROOT = Path(lore_why.__file__).parent
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in ROOT.rglob("*.py")
}
FRONT_ENDS = ("agents/", "api.py", "cli/", "lsp/", "tui/", "viewer/")
SQL = re.compile(r"\b(SELECT |INSERT |UPDATE |DELETE FROM|CREATE |DROP |PRAGMA |BEGIN |VACUUM)")
WRITE = re.compile(
    r"(?:INSERT(?: OR \w+)? INTO |UPDATE |DELETE FROM |create_table\(\s*\w+,\s*\")(\w+)"
)
GIT = re.compile(
    r"repo\w*\.(run|text|start|anticipating)\(|[\[(]\s*\"git\",|(?m:^ *(import|from) git\b)"
)


def test_few_files_hold_sql_and_no_front_end_does():
    holders = [name for name, source in SOURCES.items() if SQL.search(source)]
    assert "store/sessions.py" in holders
    assert len(holders) <= 25, holders
    assert [name for name in holders if name.startswith(FRONT_ENDS)] == []


def test_one_module_creates_and_writes_each_table():
    owners = defaultdict(set)
    for name, source in SOURCES.items():
        for table in WRITE.findall(source):
            owners[table].add(name)
    assert owners["attributions"] == {"store/attributions.py"}
    assert {table: names for table, names in owners.items() if len(names) > 1} == {}


def test_git_is_run_only_in_its_package():
    callers = [name for name, source in SOURCES.items() if GIT.search(source)]
    assert "git/blame.py" in callers
    assert [name for name in callers if not name.startswith("git/")] == []


def test_no_modules_import_each_other():
    """import-linter compares siblings, so it passes a cycle through a package's `__init__`."""
    graph = grimp.build_graph("lore_why", "lore_matcher", "lore_parsers", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "lore_why.store.workspace" in list(TopologicalSorter(imports).static_order())
