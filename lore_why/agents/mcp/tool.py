"""What all tools share. A tool is the model of its arguments; its docstring describes it."""

import inspect
import os
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from lore_why.agents.mcp.answer import Reply, as_json, as_markdown
from lore_why.errors import LoreError
from lore_why.notes.anchors import parse, split_list
from lore_why.store.workspace import Workspace

MARKDOWN_TOKENS = 1500
JSON_TOKENS = 6000
# As the tools of the same names in tt-a1i/lore have them, and as models guess.
_OTHER_NAMES = {"path": "file", "includeSuperseded": "include_superseded", "query": "question"}

# The command line takes `A,B`, and models copy it.
Names = Annotated[list[str], BeforeValidator(lambda x: split_list(x) if isinstance(x, str) else x)]
File = Annotated[str, Field(min_length=1, description="From the repository's root, or absolute.")]
Kind = Literal["decision", "constraint", "rejected-approach"]
Day = Annotated[str | None, Field(description="A date, as 2026-01-31.")]
IncludeWeak = Annotated[bool, Field(description="Also matches of confidence 0.5 to 0.8.")]
Rev = Annotated[str | None, Field(description="As of this commit, tag or branch.")]


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    tool_name: ClassVar[str]
    writes: ClassVar[bool] = False
    overwrites: ClassVar[bool] = False

    as_json: bool = Field(False, alias="json", description="Answer in JSON.")
    max_tokens: int | None = Field(None, ge=200, le=25_000, description="The answer's budget.")

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """Some models spell an argument that they leave out as null."""
        given = {name: value for name, value in arguments.items() if value is not None}
        for other, name in _OTHER_NAMES.items():
            if other in given and name in cls.model_fields and name not in given:
                given[name] = given.pop(other)
        return given

    def answer(self, workspace: Workspace) -> Reply:
        raise NotImplementedError

    def render(self, answer: Reply) -> str:
        if self.as_json:
            return as_json(answer, self.max_tokens or JSON_TOKENS)
        return as_markdown(answer, self.max_tokens or MARKDOWN_TOKENS)

    @classmethod
    def summary(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        """Without titles and null unions: they cost tokens, and some providers refuse them."""
        schema = cls.model_json_schema()
        properties = {}
        for name in sorted(schema["properties"], key=lambda name: name in ("json", "max_tokens")):
            full = schema["properties"][name]
            plain = {**full.get("anyOf", [{}])[0], **full}
            properties[name] = {
                key: value
                for key, value in plain.items()
                if value and key not in ("anyOf", "title")
            }
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}


def inside(workspace: Workspace, path: str) -> str:
    """`path` spelled from the root. An agent that works in a subfolder may mean a file there."""
    try:
        from_root = workspace.relative_path(path, workspace.root)
    except LoreError:
        from_root = None
    if from_root is not None and os.path.lexists(workspace.root / from_root):
        return from_root
    if os.path.lexists(path) and os.path.realpath(os.curdir) != str(workspace.root):
        try:
            return workspace.relative_path(path)
        except LoreError:
            pass
    if from_root is None:
        raise LoreError(
            f"{path} is outside the repository; name a file in {workspace.root}.", "no-repository"
        )
    return from_root


def anchor_inside(workspace: Workspace, text: str) -> str:
    if not text.strip() or parse(text).form == "entity":
        return text
    path, mark, symbol = text.strip().partition("::")
    slash = "/" if path.endswith("/") else ""
    return (inside(workspace, path) or ".") + slash + mark + symbol


def anchors_inside(workspace: Workspace, given: list[str] | None) -> list[str]:
    return [anchor_inside(workspace, text) for text in given or ()]
