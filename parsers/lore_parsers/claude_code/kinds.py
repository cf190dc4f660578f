"""The kinds of rows that Claude Code is known to write."""

# The conversation itself: each has a `uuid`, and names the row before it.
CHAINED_ROWS = frozenset({"assistant", "attachment", "progress", "system", "user"})
# Counters, interface state, embedded requests and repeats of other rows. Never archived.
BULK_ROWS = frozenset(
    {
        "api-request",
        "api-request-blob",
        "api-request-route",
        "api-request-shape",
        "atis-latch",
        "attribution-snapshot",
        "bridge-session",
        "call-started",
        "cost-state",
        "declined-call",
        "file-history-delta",
        "file-history-snapshot",
        "last-prompt",
        "tools-used",
    }
)
BULK_PROGRESS = frozenset(
    {
        "bash_progress",
        "hook_progress",
        "mcp_progress",
        "powershell_progress",
        "query_update",
        "search_results_received",
        "waiting_for_task",
    }
)
BULK_SYSTEM = frozenset(
    {"api_error", "bridge_status", "microcompact_boundary", "stop_hook_summary", "turn_duration"}
)
# Embedded prompts, tool schemas, hook output and files that were only shown.
BULK_ATTACHMENTS = frozenset(
    {
        "agent_listing_delta",
        "deferred_tools_delta",
        "deferred_tools_record",
        "diagnostics",
        "directory",
        "edited_text_file",
        "file",
        "hook_additional_context",
        "hook_success",
        "invoked_skills",
        "mcp_instructions_delta",
        "nested_memory",
        "prompt_snapshot",
        "selected_lines_in_ide",
        "skill_listing",
        "task_reminder",
        "todo_reminder",
    }
)
# Small and perhaps of use one day: archived, but no event comes of them.
BOOKKEEPING_ROWS = frozenset(
    {
        "agent-color",
        "agent-name",
        "agent-setting",
        "mode",
        "permission-mode",
        "pr-link",
        "relocated",
        "tag",
    }
)
