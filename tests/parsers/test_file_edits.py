import pytest

from lore_parsers.events import Substitution
from lore_parsers.file_edits import KnownFiles, Recorded, edits_of, proposed_lines

BODY = {"name_path": "vat", "relative_path": "fees.py", "body": "def vat():\n    return 19\n"}


@pytest.mark.parametrize(
    "tool",
    ["mcp__serena__{}", "mcp_serena_{}", "serena-{}", "serena___{}", "serena_{}", "{}"],
)
def test_a_server_s_tool_is_known_however_the_agent_names_it(tool):
    (edit,) = edits_of(tool.format("insert_after_symbol"), BODY, "/shop")
    assert (edit.path, edit.overwrite) == ("/shop/fees.py", False)
    assert proposed_lines([edit]) == ["def vat():", "    return 19"]


def test_a_replaced_body_may_carry_lines_over():
    assert edits_of("serena_replace_symbol_body", BODY, "/shop")[0].overwrite


def test_a_server_s_paths_start_at_the_project_whatever_the_shell_did():
    files = KnownFiles()
    files.project = "/shop"
    assert files.edits("insert_after_symbol", BODY, "/shop/docs")[0].path == "/shop/fees.py"


@pytest.mark.parametrize("said", ["Error executing tool: no symbol", '{"result":"Error: no"}'])
def test_a_failure_that_a_server_calls_a_result_is_no_edit(said):
    assert KnownFiles().edits("insert_after_symbol", BODY, "/shop", Recorded(said)) == []


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("mcp__wiki__create_page", {"path": "a", "content": "b"}),
        ("mcp__wiki__create", {"path": "a", "content": "b"}),
        ("mcp__fs__edit_file", {"path": "a", "edits": [{"newText": "b"}], "dryRun": True}),
        ("replace_in_files", {"needle": "a", "repl": "b", "mode": "literal", "dry_run": True}),
        ("str_replace_editor", {"command": "view", "path": "a"}),
    ],
)
def test_calls_that_change_no_file(tool, given):
    assert edits_of(tool, given, "/shop") == []


def test_a_regular_expression_keeps_its_literal_parts():
    given = {"needle": r"limit\((.*?)\)", "repl": "ceiling($!1)", "mode": "regex"}
    (edit,) = edits_of("replace_content", {"relative_path": "a.py", **given}, "/shop")
    assert edit.substitutions == [Substitution(["limit(", ")"], ["ceiling(", ")"])]
    (everywhere,) = edits_of("replace_in_files", given, "/shop")
    assert (everywhere.path, everywhere.anywhere, edit.anywhere) == ("/shop", True, False)


@pytest.mark.parametrize(
    "steps", ['[{"oldText": "a", "newText": "b"}]', {"oldText": "a", "newText": "b"}]
)
def test_steps_as_models_misspell_them(steps):
    assert proposed_lines(edits_of("edit", {"path": "f", "edits": steps}, "/")) == ["b"]


def test_each_step_may_name_its_own_file():
    steps = [{"filePath": x, "oldString": "a", "newString": x} for x in ("one", "two")]
    edits = edits_of("multi_replace_string_in_file", {"replacements": steps}, "/")
    assert [(x.path, *proposed_lines([x])) for x in edits] == [("/one", "one"), ("/two", "two")]


@pytest.mark.parametrize(
    "diff",
    [
        "------- SEARCH\nkept\nold\n=======\nkept\nnew\n+++++++ REPLACE",
        "<<<<<<< SEARCH\n:start_line:4\n-------\nkept\nold\n=======\nkept\nnew\n>>>>>>> REPLACE\n",
    ],
)
def test_search_and_replace_blocks(diff):
    (edit,) = edits_of("apply_diff", {"path": "f", "diff": diff}, "/")
    assert [(x.added, x.removed, x.before) for x in edit.hunks] == [(["new"], ["old"], ["kept"])]


@pytest.mark.parametrize(
    ("listing", "added", "overwrite"),
    [("a\nb\nc\n", ["d"], False), ("1. a\n2. b\n3. c\n", ["a", "b", "d"], True)],
)
def test_an_overwrite_is_compared_with_a_bare_listing(listing, added, overwrite):
    files = KnownFiles()
    files.saw("/f", listing)
    edits = files.edits("write", {"path": "f", "content": "a\nb\nd\n"}, "/")
    assert (proposed_lines(edits), edits[0].overwrite) == (added, overwrite)
