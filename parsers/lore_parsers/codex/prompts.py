"""Tells the words of the user and the agent from what Codex and its clients put around them."""

import re

from lore_parsers import paths
from lore_parsers.agent import Record
from lore_parsers.codex.dialects import text_of
from lore_parsers.codex.outputs import json_object
from lore_parsers.events import Role
from lore_parsers.records import string

_TAGS = (
    "environment_context|user_instructions|hook_prompt|skill|turn_aborted|subagent_notification"
    "|user_shell_command|user_action|recommended_plugins|goal_context|codex_internal_context"
    "|system[-_]reminder|system_instruction|in-app-browser-context|heartbeat"
)
_INJECTED = re.compile(rf"\s*(?:# AGENTS\.md instructions\b|<({_TAGS})[\s>])")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_DIFF_COMMENTS = re.compile(r"^# Diff comments:\n.*?(?=^# |\Z)", re.MULTILINE | re.DOTALL)
_SLASH = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
_INIT_PROMPT = "Generate a file named AGENTS.md that serves as a contributor guide"
_SUMMARY_PREFACE = "Another language model started to solve this problem"
_DIRECTORY = re.compile(r"<cwd>(.+)</cwd>|^Current working directory: (.+)", re.MULTILINE)


def is_injected(text: str) -> bool:
    return _INJECTED.match(text) is not None


def typed_text(text: str) -> str:
    """What the user wrote. Comments left on a diff are theirs; the editor's state is not."""
    while injected := _INJECTED.match(text):
        text = text.partition(f"</{injected[1] or 'INSTRUCTIONS'}>")[2]
    if text.lstrip().startswith("# ") and (request := _REQUEST.search(text)):
        comments = _DIFF_COMMENTS.findall(text, 0, request.start())
        text = "\n\n".join([text[request.end() :].strip(), *comments])
    return "/init" if text.startswith(_INIT_PROMPT) else text.strip()


def opening_role(text: str) -> Role:
    return Role.SLASH if _SLASH.match(text) else Role.PROMPT


def reply_and_plan(text: str) -> tuple[str, str]:
    before, _, rest = text.partition("<oai-mem-citation>")[0].partition("<proposed_plan>\n")
    plan, _, after = rest.partition("</proposed_plan>")
    return f"{before.strip()}\n{after.strip()}".strip(), plan.strip()


def summary_text(text: str) -> str:
    return text.partition("\n")[2] if text.startswith(_SUMMARY_PREFACE) else text


def task_text(body: Record) -> str:
    """The task in a message between agents. If that is encrypted, only its name is known."""
    envelope, _, payload = text_of(body).partition("Payload:\n")
    if not envelope.startswith("Message Type: NEW_TASK"):
        return ""
    sealed = " ".join(block.get("encrypted_content", "") for block in body["content"]).strip()
    name = envelope.partition("Task name: ")[2].partition("\n")[0]
    return payload.strip() or (sealed if " " in sealed else name)


def final_answer(body: Record) -> str:
    envelope, _, payload = text_of(body).partition("Payload:\n")
    return payload if envelope.startswith("Message Type: FINAL_ANSWER") else ""


def subagent_notice(text: str) -> Record:
    inside = text.removeprefix("<subagent_notification>").partition("</subagent_notification>")[0]
    return json_object(inside.strip()) if text.startswith("<subagent_notification>") else {}


def thoughts(body: Record) -> list[str]:
    """Without those that are only a title, as newer models give."""
    parts = body.get("summary") or body.get("summary_text") or [body.get("text") or ""]
    texts = (part if isinstance(part, str) else part["text"] for part in parts)
    return [text for text in texts if not re.fullmatch(r"\s*\*\*[^*]*\*\*(?:\s|<!-- -->)*", text)]


def findings(review: Record) -> str:
    return "\n\n".join(f"## {x['title']}\n\n{x['body']}" for x in review.get("findings") or ())


def announced_directory(kind: str, body: Record) -> str:
    if kind == "turn_context":
        return paths.resolve(string(body.get("cwd")))
    if kind == "model.message" and body["role"] == "user":
        block = text_of(body).partition("<environment_context>")[2]
        if found := _DIRECTORY.search(block):
            return paths.resolve(found[1] or found[2])
    return ""
