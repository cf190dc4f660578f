"""What `distill` needs of a model."""

from typing import Protocol

from lore_why.errors import LoreError

MORE_ROOM = (
    "raise the server's context or its limit on replies, lower --max-chars, or take a model that "
    "reasons less"
)


class CallFailedError(LoreError):
    """This call failed, and another may not. Any other LoreError ends the run."""

    def __init__(self, cause: str, *, final: bool = False, wait: float | None = None) -> None:
        super().__init__(cause, "model")
        self.final = final  # the same text would fail again
        self.wait = wait  # the seconds that the server asked for


class Backend(Protocol):
    @property
    def description(self) -> str:
        """Where the text goes, for the user to see beforehand."""

    def complete(self, instructions: str, text: str) -> str: ...
