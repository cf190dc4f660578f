"""Words of the user, a reviewer or another agent that arrive inside a tag."""

import re

_CHANNEL = re.compile(r"<channel [^<>]{0,1000}>(.*?)(?:</channel>|\Z)", re.DOTALL)
_TEAMMATE = re.compile(
    r"<teammate-message [^<>]{0,1000}>(.*?)(?:</teammate-message>|\Z)", re.DOTALL
)
_COMMENT = re.compile(r'\nFile: ([^\n]*)\nLines?: ([^\n]*)\nUser comment: "')
_ATTACHED = re.compile(r"The user has attached these files[^\n]*((?:\n- [^\n]+)+)")


def from_channel(text: str) -> str:
    return "\n\n".join(message.strip() for message in _CHANNEL.findall(text))


def from_teammate(text: str) -> str:
    """Without the notices in JSON by which a team manages itself."""
    messages = (message.strip() for message in _TEAMMATE.findall(text))
    return "\n\n".join(message for message in messages if not message.startswith("{"))


def subagent_report(text: str) -> str:
    is_notice = text.lstrip().startswith(("<task-notification>", "<agent-notification>"))
    return text.partition("<result>")[2].rpartition("</result>")[0] if is_notice else ""


def with_enclosures(typed: str, text: str) -> str:
    """Conductor puts the review comments and the files that a user sends among its own orders."""
    if "<system" not in text:
        return typed
    _, *found = _COMMENT.split(text)
    parts = [typed]
    for path, line, rest in zip(found[::3], found[1::3], found[2::3], strict=True):
        place = f" on {path}{f':{line}' * line[:1].isdigit()}" if path else ""
        comment = rest.partition('"\n\nComment metadata:')[0]
        parts.append(f"## Comment{place}\n\n{comment}")
    if not any(parts) and (attached := _ATTACHED.search(text)):
        parts += [f"@{re.split(r'[/]', x)[-1]}" for x in attached[1].split("\n- ")[1:]]
    return "\n\n".join(filter(None, parts))
