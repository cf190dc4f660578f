"""Picks the back end, from flags and the user's own config. A repository has no say in it."""

import os
from dataclasses import dataclass

from lore_why.config import Settings
from lore_why.distill.backends.agents import COMMANDS
from lore_why.distill.backends.protocol import Backend
from lore_why.errors import LoreError

NAMES = (*COMMANDS, "openai")
KEY_VARIABLE = "LORE_API_KEY"


@dataclass(slots=True)
class Choice:
    backend: str | None
    model: str | None
    url: str | None
    command: str | None
    timeout: float


def choose_backend(flags: Choice, user: Settings) -> Backend:
    configured = user.string("distill.backend") or ("openai" if user.string("distill.url") else "")
    name = flags.backend or ("openai" if flags.url else configured)
    if not name:
        raise LoreError(
            f"No model is chosen; pass --backend {'|'.join(COMMANDS)}, --url URL for an "
            "OpenAI-compatible server, or --no-model.",
            "settings",
        )
    if name not in NAMES:
        raise LoreError(
            f"In {user.path}, make distill.backend one of {', '.join(NAMES)}.", "settings"
        )

    def setting(key: str) -> str:
        """The config's model, command and key belong to the back end and URL that it names."""
        same = name == configured and flags.url in (None, user.string("distill.url"))
        return user.string(f"distill.{key}") if same else ""

    model = flags.model or setting("model")
    if name == "openai":
        from lore_why.distill.backends.chat import ChatServer

        key = os.environ.get(setting("api_key_env") or KEY_VARIABLE, "")
        return ChatServer(flags.url or setting("url"), model, key.strip(), flags.timeout)
    return COMMANDS[name](flags.command or setting("command") or name, model, flags.timeout)
