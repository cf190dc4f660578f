"""What each tool does, and how its arguments are spelled, whichever agent or MCP server has it.

Hooks read this before every call, so it imports nothing. `file_edits` turns the calls into edits.
"""

FILE = "file"  # takes a whole text, or pairs of old and new text
INSERTION = "insertion"  # adds a text
REWRITE = "rewrite"  # puts a text in place of lines that it does not name
PATTERN = "pattern"  # searches and replaces, perhaps by a regular expression
PATCH = "patch"
BLOCKS = "blocks"  # takes SEARCH/REPLACE blocks
CELL = "cell"  # edits a notebook's cell
EDITING = frozenset({FILE, INSERTION, REWRITE, PATTERN, PATCH, BLOCKS, CELL})
SHELL = "shell"
READ = "read"
DELEGATION = "delegation"  # returns a subagent's report
QUESTION = "question"  # returns the user's answer
PLAN = "plan"  # returns once the user accepts a plan
FAREWELL = "farewell"  # carries the agent's closing reply

_BUILT_IN = {
    FILE: """write create edit multiedit editor replace strreplace str_replace str_replace_editor
        search_replace write_to_file create_file replace_string_in_file
        multi_replace_string_in_file editnotebook edit_notebook edit_file_v2""",
    INSERTION: "insert_content",
    REWRITE: "insert_edit_into_file",
    PATCH: "apply_patch applypatch patch",
    BLOCKS: "replace_in_file apply_diff",
    CELL: "notebookedit notebook_edit edit_notebook_file",
    SHELL: """bash shell powershell exec execute run_shell_command execute_command run_in_terminal
        run_terminal_cmd run_terminal_command_v2""",
    READ: "read readfile read_file read_file_v2 view",
    DELEGATION: "task task_v2 agent invoke_agent subagent runsubagent spawn_agent",
    QUESTION: """ask_user askuser ask_user_question ask_question ask_followup_question
        ask_questions vscode_askquestions""",
    PLAN: "exit_plan_mode exitspecmode createplan create_plan",
    FAREWELL: "submit_and_exit attempt_completion plan_mode_respond",
}
# Serena's, the filesystem server's, Desktop Commander's and JetBrains'. These names are too
# particular to mean anything else, so they count behind any server's name.
_SERVED = {
    FILE: "write_file edit_file edit_block create_text_file create_new_file replace_text_in_file",
    INSERTION: "insert_after_symbol insert_before_symbol insert_at_line",
    REWRITE: "replace_symbol_body replace_lines",
    PATTERN: "replace_content replace_regex replace_in_files",
}
MCP_EDITORS = {name: kind for kind, names in _SERVED.items() for name in names.split()}
MCP_READERS = ("read_file", "read_text_file")
_KINDS = {name: kind for kind, names in _BUILT_IN.items() for name in names.split()} | MCP_EDITORS
_ENDINGS = tuple(mark + name for name in MCP_EDITORS for mark in "_-./")

FROM_PROJECT = ("relative_path", "pathInProject")  # from the server's root, whatever `cd` did since
_FROM_FOLDER = ("file_path", "filePath", "notebook_path", "path", "absolutePath", "target_file")
PATHS = (*_FROM_FOLDER, "target_notebook", *FROM_PROJECT)
TEXTS = ("content", "contents", "file_text", "text")
FRAGMENTS = ("body", "content", "code", "code_edit")
PATCHES = ("input", "patch", "patchText", "diff")
STEPS = ("edits", "replacements")
PAIRS = (
    ("old_string", "new_string"),
    ("oldString", "newString"),
    ("oldText", "newText"),
    ("old_str", "new_str"),
    ("old_text", "new_text"),
)
EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple", "change_all")
FOLDERS = ("workdir", "dir_path", "directory", "working_directory", "cwd")


def kind_of(tool: str) -> str:
    """Empty for a tool of no interest. Each agent joins a server's name to a tool's differently."""
    name = tool.lower()
    if name in _KINDS:
        return _KINDS[name]
    if name.endswith(_ENDINGS):
        return next(kind for ending, kind in MCP_EDITORS.items() if name.endswith(ending))
    # An editor that hosts an agent serves it its own tools again.
    return FILE if tool.startswith("mcp__") and tool.endswith(("__Write", "__Edit")) else ""


def first_text(arguments: object, names: tuple[str, ...]) -> str | None:
    given = map(arguments.get, names) if isinstance(arguments, dict) else ()
    return next((value for value in given if isinstance(value, str)), None)
