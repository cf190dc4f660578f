"""Tells the user's own words from the text that Claude Code files under the user's name."""

import re
from typing import Any

from lore_parsers.agent import Record
from lore_parsers.records import text_of

REJECTION = ("The user doesn't want to", "Permission for this tool use was denied")

_WRAPPER = re.compile(
    r"(?<!`)<(system[-_](?:reminder|instruction)|(?:task|agent|bash)-notification|ide_\w+"
    r"|local-command-\w+|bash-(?:input|stdout|stderr)|[\w-]{1,40}-hook|teammate-message"
    r"|user-memory-input|cross-session-message|fork-boilerplate|persisted-output"
    r"|command-(?:message|contents)|mcp-(?:resource|polling)-update)(?: [^<>\n]{0,500})?>"
)
_NOTICES = (
    "[Request interrupted",
    "Operation stopped by hook",
    "Stop hook feedback:",
    "UserPromptSubmit operation blocked by hook",
    "Caveat: The messages below were generated",
    "Base directory for this skill:",
    "Unknown slash command:",
    "Unknown skill:",
    "Another Claude session sent a message",
    "The user wants to clarify these questions",
    "Tool loaded.",
)
_NOTIFICATIONS = ("<task-notification>", "<agent-notification>", "<bash-notification>")
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
_PLAN_OPENING = "Implement the following plan:"
_PLAN_FOOTER = re.compile(
    r"\n+(?:If you need specific details from before exiting plan mode"
    r"|If this plan can be broken down into multiple independent tasks).*"
)
_PLANNING_SESSION = re.compile(r"read the full transcript at: .*[/\\]([0-9a-f-]{36})\.jsonl")
_COMMAND_NAME = re.compile(r"<command-name>/?([^<]*)</command-name>")
_FEEDBACK = re.compile(r"the user said:\n|reason for the rejection: ")
_QUOTED_ANSWER = re.compile(r'"([^"]+)"="(.*?)"(?=, "|\. | selected| user notes|$)', re.DOTALL)
# Built-in commands that work the program and ask nothing of the agent.
_CONTROLS = re.compile(
    "add-dir|agents|branch|btw|bug|chrome|clear|color|compact|config|context|copy|cost|diff|doctor"
    "|effort|exit|export|extra-usage|fast|feedback|fork|help|hooks|ide|install-github-app"
    "|keybindings|login|logout|mcp|memory|model|new|output-style|permissions|plugins?"
    "|privacy-settings|quit|rate-limit-options|release-notes|reload-plugins|remote-control"
    "|remote-env|rename|reset|resume|rewind|sandbox|skills|stats|status|tasks|terminal-setup"
    "|theme|todos|upgrade|usage|vim|voice"
)


def is_from_program(record: Record) -> bool:
    """Whether a row or a queued command is marked as something that nobody typed."""
    sender = record.get("origin") or {}
    return bool(
        record.get("isMeta")
        or sender.get("kind", "human") != "human"
        or record.get("promptSource") == "system"
        or record.get("commandMode", "prompt") != "prompt"
    )


def is_summary(row: Record, text: str) -> bool:
    return bool(row.get("isCompactSummary")) or text.startswith(_SUMMARY_OPENING)


def typed(content: Any) -> str:
    """What is left of a message's content without the injected parts."""
    parts = [content] if isinstance(content, str) else [text_of([block]) for block in content]
    return "\n".join(filter(None, map(_without_injections, parts)))


def slash_command(text: str) -> str | None:
    """`/name arguments`; empty for a command that asks nothing; None for any other text."""
    name = _COMMAND_NAME.search(text) if text.startswith("<command-") else None
    if name is None:
        return None
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    if _CONTROLS.fullmatch(name[1]) or (name[1] == "plan" and not arguments):
        return ""
    return f"/{name[1]} {arguments}".rstrip()


def hands_over_plan(row: Record) -> bool:
    return row["type"] == "user" and text_of(row["message"]["content"]).startswith(_PLAN_OPENING)


def planning_session(text: str) -> str:
    """The session that drew up the plan which this prompt hands over."""
    found = _PLANNING_SESSION.search(text) if text.startswith(_PLAN_OPENING) else None
    return found[1] if found else ""


def is_rejection(row: Record, result: str) -> bool:
    """By the user, and not by a rule or a hook."""
    return result.startswith(REJECTION[0]) or bool(feedback(row, result))


def feedback(row: Record, result: str) -> str:
    """The user's reason for rejecting a call. Older versions have it only in the result."""
    if said := row.get("userFeedback"):
        return typed(said)
    opening = _FEEDBACK.search(result) if result.startswith(REJECTION) else None
    if opening is None:
        return ""
    return typed(result[opening.end() :].partition("\n\nNote: The user's next message")[0])


def answers(details: Record, result: str) -> str:
    chosen = details["answers"] if "answers" in details else dict(_QUOTED_ANSWER.findall(result))
    annotations = details.get("annotations") or {}
    lines = []
    for question, answer in chosen.items():
        choice = ", ".join(answer) if isinstance(answer, list) else answer
        notes = annotations.get(question, {}).get("notes")
        line = f"{question} → {choice}" + (f" ({notes})" if notes and notes != choice else "")
        lines.append(" ".join(line.split()))
    return "\n".join(lines)


def report(details: Record, result: str) -> str:
    """What a subagent sent back. One that runs in the background has sent nothing yet."""
    if details.get("status") in ("async_launched", "teammate_spawned") or result.startswith(
        "Async"
    ):
        return ""
    if result.startswith("<retrieval_status>"):
        is_done = "_agent</task_type>" in result and "<status>completed" in result
        return result.partition("<output>")[2].removesuffix("</output>") * is_done
    return re.split(r"\n*agentId: \w+ \(", result)[0]


def findings(arguments: Record) -> str:
    fields = ("summary", "failure_scenario")
    return "\n\n".join(
        f"## Comment on {each.get('file')}\n\n" + " ".join(str(each.get(x, "")) for x in fields)
        for each in arguments["findings"]
    )


def _without_injections(text: str) -> str:
    if text.lstrip().startswith(_NOTIFICATIONS):
        return ""  # advice for the agent follows the closing tag
    text = _without_wrappers(text).strip()
    if text.startswith(_PLAN_OPENING):
        return _PLAN_FOOTER.sub("", text)
    return "" if text.startswith(_NOTICES) else text


def _without_wrappers(text: str) -> str:
    kept: list[str] = []
    position = 0
    while opening := _WRAPPER.search(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:  # cut short if it opens the text, and otherwise a mere mention
            return "" if opening.start() == 0 else "".join(kept) + text[position:]
        kept.append(text[position : opening.start()])
        position = end + len(closing)
    return "".join(kept) + text[position:]
