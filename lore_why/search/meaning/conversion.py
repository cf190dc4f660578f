"""Turns the model's published weights into an 8-bit ONNX graph, so that it runs without PyTorch.

The table of words, four fifths of the model, stays out of the graph: it is mapped from its own
file, and a question reads only its own rows.
"""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from lore_why.files import replacing, write_atomically
from lore_why.search.meaning.encoder import DIMENSIONS, GRAPH, TOKENIZER, WORDS

_LAYERS = 12
_HEADS = 12
_RUNTIME = "com.microsoft"
_LARGEST_WEIGHT = 63  # seven bits: without VNNI, x86 overflows on sums of eight-bit products


def convert(weights_file: Path, tokenizer_file: Path, folder: Path) -> None:
    weights = load_file(weights_file)
    write_atomically(folder / TOKENIZER, tokenizer_file.read_bytes())
    with replacing(folder / WORDS) as file:
        np.save(file, weights["embeddings.word_embeddings.weight"].astype(np.float16))
    write_atomically(folder / GRAPH, _Bert(weights).serialized())


class _Bert:
    """Each method adds nodes and returns the name of their output. One text a run, so no mask."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialized(self) -> bytes:
        places = self._weights["embeddings.position_embeddings.weight"]
        places = places + self._weights["embeddings.token_type_embeddings.weight"][0]
        placed = self._node("Gather", self._constant(places), "positions")
        hidden = self._add_and_normalize("words", placed, "embeddings")
        for number in range(_LAYERS):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        shape: list[int | str] = [1, "tokens", DIMENSIONS]
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, shape),
            helper.make_tensor_value_info("positions", TensorProto.INT64, shape[:2]),
        ]
        output = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=8)
        return bytes(model.SerializeToString())

    def _layer(self, hidden: str, name: str) -> str:
        parts = (
            self._dense(hidden, f"{name}.attention.self.{x}") for x in ("query", "key", "value")
        )
        attended = self._node("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=_HEADS)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalize(hidden, attended, f"{name}.attention.output")
        wide = self._dense(hidden, f"{name}.intermediate.dense")
        narrow = self._dense(self._node("Gelu", wide, domain=_RUNTIME), f"{name}.output.dense")
        return self._add_and_normalize(hidden, narrow, f"{name}.output")

    def _dense(self, source: str, name: str) -> str:
        matrix = self._weights[f"{name}.weight"].T
        scales = np.abs(matrix).max(axis=0) / np.float32(_LARGEST_WEIGHT)
        values = (np.round(matrix / scales).astype(np.int8), scales, self._weights[f"{name}.bias"])
        rounded, scale, bias = map(self._constant, values)
        inputs = source, rounded, scale, "", bias
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME)

    def _add_and_normalize(self, one: str, other: str, name: str) -> str:
        terms = (self._constant(self._weights[f"{name}.LayerNorm.{x}"]) for x in ("weight", "bias"))
        total = self._node("Add", one, other)
        return self._node("LayerNormalization", total, *terms, epsilon=1e-12)

    def _node(self, operator: str, *inputs: str, **options: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **options))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name
