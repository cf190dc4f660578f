"""The files of notes and entities: their keys, and what each may hold."""

import re
import sys
from collections.abc import Sequence
from pathlib import PurePath

from lore_why.errors import LoreError
from lore_why.notes.anchors import split_list
from lore_why.notes.dates import read_moment
from lore_why.notes.frontmatter import BrokenFileError, Document
from lore_why.notes.model import KINDS, SOURCES, STATUSES, Entity, Note
from lore_why.text import shorten

VERSION = 1
MOMENTS = ("valid_from", "valid_until", "recorded_at", "updated_at")
WRITTEN_SOURCES = tuple(source for source in SOURCES if source != "trailer")
_ORIGIN_KEYS = ("session_id", "message", "quote")
_KEYS = ("id", "kind", "title", "status", "source", "anchors", "supersedes")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
LINK = re.compile(r"\[\[([^\s\[\]|,]+)(?:\|[^\[\]\n]*)?\]\]")


def read_note(document: Document, file: str, *, private: bool = False) -> Note:
    _check_version(document)
    heading = re.match(r"# +(.+)", document.body)
    title = " ".join((document.text("title") or (heading[1] if heading else "")).split())
    if not title:
        raise BrokenFileError(document.line("title"), "the note has no title; add `title: …`.")
    moments = {key: _moment(document, key) for key in MOMENTS}
    return Note(
        id=(document.text("id") or PurePath(file).stem).lower(),
        kind=_choice(document, "kind", KINDS, ""),
        title=title,
        body=document.body,
        status=_choice(document, "status", STATUSES, "active"),
        anchors=anchors_of(document),
        source=_choice(document, "source", SOURCES, "human"),
        session_id=document.text("session_id") or None,
        message=document.text("message") or None,
        quote=document.text("quote") or None,
        valid_from=moments["valid_from"] or moments["recorded_at"],
        valid_until=moments["valid_until"],
        recorded_at=moments["recorded_at"],
        updated_at=moments["updated_at"],
        supersedes=[name.lower().strip("[]") for name in _list(document, "supersedes")],
        links=links_in(document.body),
        private=private,
        reviewed=not private,
        file=file,
    )


def note_document(note: Note) -> Document:
    values = {key: getattr(note, key) for key in (*_KEYS, *MOMENTS, *_ORIGIN_KEYS)}
    if note.valid_from == note.recorded_at:
        del values["valid_from"]
    return Document.new({**values, "format": VERSION}, note.body)


def read_entity(document: Document, file: str) -> Entity:
    _check_version(document)
    name = " ".join((document.text("name") or PurePath(file).stem).split())
    description = document.body or document.text("description")
    return Entity(name, description, anchors_of(document), file)


def entity_document(name: str, description: str, anchors: list[str]) -> Document:
    return Document.new({"name": name, "anchors": anchors, "format": VERSION}, description)


def anchors_of(document: Document) -> list[str]:
    return _list(document, "anchors")


def links_in(body: str) -> list[str]:
    return list(dict.fromkeys(name.lower() for name in LINK.findall(_CODE.sub("", body))))


def file_stem(title: str) -> str:
    """The first words of a title, as a name that every file system accepts."""
    words = " ".join(re.findall(r"[^\W_]+", title.lower()))
    encoding = sys.getfilesystemencoding()
    words = words.encode(encoding, "ignore").decode(encoding)
    return shorten(words, 48).rstrip("…").replace(" ", "-")


def choose(name: str, given: str, allowed: Sequence[str]) -> str:
    word = re.sub(r"[\s_]+", "-", given.strip().lower())
    word = "rejected-approach" if word in ("rejected", "rejectedapproach") else word
    if word not in allowed:
        found = f"'{shorten(given, 40)}' is not a {name}" if given else f"{name} is missing"
        raise LoreError(f"{found}; use {', '.join(allowed[:-1])} or {allowed[-1]}.", "invalid")
    return word


def _check_version(document: Document) -> None:
    version = document.text("format")
    if version not in ("", str(VERSION), f"{VERSION}.0"):
        message = f"format {shorten(version, 20)} is unknown to this lore; upgrade lore-why."
        raise BrokenFileError(document.line("format"), message)


def _choice(document: Document, key: str, allowed: Sequence[str], default: str) -> str:
    given = document.text(key)
    try:
        return choose(key, given or default, allowed)
    except LoreError as error:
        raise BrokenFileError(document.line(key), str(error)) from error


def _moment(document: Document, key: str) -> str | None:
    given = document.text(key)
    try:
        return read_moment(given) if given else None
    except LoreError as error:
        raise BrokenFileError(document.line(key), str(error)) from error


def _list(document: Document, key: str) -> list[str]:
    items = document.items(key)
    return list(dict.fromkeys(split_list(items) if isinstance(items, str) else items))
