"""Decides whether meaning is compared, and fetches the model when that is allowed."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from lore_why.config import user_state_folder
from lore_why.files import write_atomically
from lore_why.text import shorten

if TYPE_CHECKING:
    from lore_why.search.meaning.encoder import Encoder
    from lore_why.store.workspace import Workspace

# off: words only. ready: no download, and about a second of embedding. auto: whatever it takes,
# if the extra is installed. on: the same, in spite of the settings or of an earlier failure.
Mode = Literal["off", "ready", "auto", "on"]

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ("model.safetensors", "sentencepiece.bpe.model")
_PACKAGES = ("sentencepiece", "onnxruntime", "onnx", "numpy", "safetensors", "huggingface_hub")
_RETRY_SECONDS = 3600


def model_folder() -> Path:
    """The number in its name changes with the model or its conversion."""
    return user_state_folder() / "embeddings-1"


def encoder_for(
    workspace: Workspace, mode: Mode, warnings: list[str], announce: Callable[[str], None]
) -> Encoder | None:
    if mode == "off" or (mode != "on" and _switched_off(workspace)):
        return None
    if not all(map(find_spec, _PACKAGES)):
        if mode == "on":
            warnings.append("Only words were compared: install lore-why[embeddings] for meaning.")
        return None
    folder = model_folder()
    failure = folder / "failure"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads cost more than they save here
    try:
        from lore_why.search.meaning.encoder import is_complete, load

        if not is_complete(folder):
            if reason := _reason_to_wait(mode, failure):
                warnings.append(reason)
                return None
            _install(workspace, folder, announce)
        return load(folder)
    except Exception as error:  # the hub's client and the runtime each have errors of their own
        reason = (
            f"Only words were compared, as the embedding model could not be had "
            f"({shorten(str(error), 120) or type(error).__name__}); try again with "
            "`lore ask --embeddings`, or set search.model_folder to a copy of it."
        )
        warnings.append(reason)
        with suppress(OSError):
            write_atomically(failure, reason.encode())
        return None


def _switched_off(workspace: Workspace) -> bool:
    if setting := os.environ.get("LORE_EMBEDDINGS"):
        return setting.lower() in ("0", "off", "false", "no")
    return not workspace.user_settings.flag("search.embeddings", True)


def _reason_to_wait(mode: Mode, failure: Path) -> str:
    if mode == "ready":
        return "Only words were compared: run `lore ask` once to fetch the embedding model."
    with suppress(OSError):
        if mode == "auto" and time.time() - failure.stat().st_mtime < _RETRY_SECONDS:
            return failure.read_text("utf-8", "replace")
    return ""


def _install(workspace: Workspace, folder: Path, announce: Callable[[str], None]) -> None:
    from lore_why.search.meaning.conversion import convert

    if own := workspace.user_settings.string("search.model_folder"):
        weights, tokenizer = (Path(own).expanduser() / name for name in FILES)
    else:
        weights, tokenizer = _fetch(announce)
    convert(weights, tokenizer, folder)


def _fetch(announce: Callable[[str], None]) -> list[Path]:
    import huggingface_hub as hub

    if not all(hub.try_to_load_from_cache(MODEL, name, revision=REVISION) for name in FILES):
        # Offline, this fails at once, where a download would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(MODEL, FILES[0], revision=REVISION), timeout=30)
        announce(f"Fetching {MODEL} (475 MB), once. --no-embeddings does without it.")
    return [Path(hub.hf_hub_download(MODEL, name, revision=REVISION)) for name in FILES]
