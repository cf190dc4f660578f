"""Turns a text into a vector, on one thread."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

DIMENSIONS = 384
GRAPH, WORDS, TOKENIZER = "encoder.onnx", "words.npy", "tokenizer.model"
_MOST_TOKENS = 128  # what the model was trained on
# The model's vocabulary is the tokenizer's, shifted by one, with these in front.
_START, _END, _UNKNOWN = 0, 2, 3


class Encoder:
    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(folder / GRAPH), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        self._words = np.load(folder / WORDS, mmap_mode="r")

    def encode(self, text: str) -> NDArray[np.float32]:
        """Of length 1."""
        pieces = self._tokenizer.encode(_as_prose(text))[: _MOST_TOKENS - 2]
        tokens = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        inputs = {
            "words": self._words[tokens].astype(np.float32)[None],
            "positions": np.arange(len(tokens), dtype=np.int64)[None],
        }
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector

    def split(self, text: str) -> list[str]:
        """The words of a script that has no spaces."""
        pieces = (piece.strip("▁") for piece in self._tokenizer.encode(text, out_type=str))
        return [piece for piece in pieces if piece]


def is_complete(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (GRAPH, WORDS, TOKENIZER))


@cache
def load(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except Exception:
        (folder / GRAPH).unlink(missing_ok=True)  # damaged: the next try converts it anew
        raise


def _as_prose(text: str) -> str:
    """The model knows sentences, so markup and links go and identifiers become words."""
    prose = re.sub(r"\]\([^)\s]*\)|https?://\S+|\b[0-9a-f-]{12,}\b|[`*#|\[\]_]+|-{2,}", " ", text)
    return re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", prose)
