"""Write the weightless ONNX graphs that the local reasoner binds to the hub's safetensors.

Run `uv run --with onnx scripts/export_graphs.py` after changing a graph. A graph scores one token
sequence, so it needs no padding mask. The caller looks up word embeddings, which keeps the largest
table out of memory. `critic_mcp.reasoners.local.weights` writes every tensor named here to a file of that name.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

OUT = Path(__file__).parent.parent / "src/critic_mcp/reasoners/local/graphs"
BLOCK = 64  # Must equal weights.BLOCK.
RELATIVE_POSITIONS = 512


@dataclass(frozen=True)
class Shape:
    layers: int
    hidden: int
    heads: int
    labels: int
    """With none, the only output is every token's last state."""
    epsilon: float
    relative: bool
    spans: bool = False
    """The logits are those of an answer starting and ending at each token, not those of the whole pair."""
    states: bool = False
    """After the logits comes every token's state as it enters the last layer."""

    @property
    def pools(self) -> bool:
        return bool(self.labels) and not self.spans


SHAPES = {
    "deberta-base": Shape(12, 768, 12, 3, 1e-7, relative=True, states=True),
    "deberta-large": Shape(24, 1024, 16, 3, 1e-7, relative=True),
    "roberta-spans": Shape(12, 768, 12, 2, 1e-5, relative=False, spans=True),
    "matcher-l6": Shape(6, 384, 12, 0, 1e-12, relative=False),
    "matcher-l12": Shape(12, 384, 12, 0, 1e-12, relative=False),
    "minilm-l6": Shape(6, 384, 12, 1, 1e-12, relative=False),
    "minilm-l12": Shape(12, 384, 12, 1, 1e-5, relative=False),
}


class Builder:
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self.rotation = self.weight("rotation", BLOCK, BLOCK)

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        name = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, list(inputs), [name], **attributes))
        return name

    def integers(self, *values: int) -> str:
        name = f"c{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.array(values, np.int64), name))
        return name

    def ones(self, count: int) -> str:
        name = f"ones{count}"
        if all(tensor.name != name for tensor in self.tensors):
            self.tensors.append(numpy_helper.from_array(np.ones(count, np.float32), name))
        return name

    def weight(self, name: str, *dims: int, kind: int = TensorProto.FLOAT) -> str:
        tensor = TensorProto(name=name, data_type=kind, dims=dims, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value=name)
        self.tensors.append(tensor)
        return name

    def evened(self, x: str, width: int) -> tuple[str, str]:
        """Each token's vector rotated and brought to a standard length, and the factor that took.

        A few huge activations would otherwise take the whole 8-bit range, which breaks DeBERTa. The
        rotation spreads them over their block, and the weights are stored with the same rotation.
        """
        rotated = self.op("MatMul", self.op("Reshape", x, self.integers(-1, BLOCK)), self.rotation)
        rotated = self.op("Reshape", rotated, self.integers(-1, width))
        even = self.op("SimplifiedLayerNormalization", rotated, self.ones(width), axis=-1, epsilon=1e-12)
        self.nodes[-1].output.append(f"{even}.factor")
        return even, f"{even}.factor"

    def linear(self, x: tuple[str, str], name: str, inputs: int, outputs: int) -> str:
        even, factor = x
        codes = self.weight(f"{name}.codes", inputs, outputs, kind=TensorProto.INT8)
        scales = self.weight(f"{name}.scales", outputs)
        product = self.op("DynamicQuantizeMatMul", even, codes, scales, domain="com.microsoft")
        return self.op("Add", self.op("Div", product, factor), self.weight(f"{name}.bias", outputs))

    def exact_linear(self, x: str, name: str, inputs: int, outputs: int) -> str:
        matrix = self.weight(f"{name}.weight", outputs, inputs)
        return self.op("Gemm", x, matrix, self.weight(f"{name}.bias", outputs), transB=1)

    def norm(self, x: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.{part}", self.shape.hidden) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=self.shape.epsilon)

    def by_distance(self, content: str, table: str, index: str) -> str:
        """One of DeBERTa's two position terms, over only the distances this sequence has."""
        heads = self.shape.heads
        whole = self.weight(table, heads, self.shape.hidden // heads, RELATIVE_POSITIONS)
        used = self.op("Slice", whole, "first_distance", "last_distance", self.integers(2))
        return self.op("GatherElements", self.op("MatMul", content, used), index, axis=2)

    def attention(self, x: str, layer: str) -> str:
        hidden, heads = self.shape.hidden, self.shape.heads
        split, even = self.integers(-1, heads, hidden // heads), self.evened(x, hidden)
        query, key, value = (
            self.op(
                "Transpose",
                self.op("Reshape", self.linear(even, f"{layer}.{part}", hidden, hidden), split),
                perm=[1, 0, 2],
            )
            for part in ("query", "key", "value")
        )
        scores = self.op("FusedMatMul", query, key, domain="com.microsoft", transB=1)
        if self.shape.relative:
            scores = self.op("Add", scores, self.by_distance(query, f"{layer}.position_keys", "distances"))
            reverse = self.by_distance(key, f"{layer}.position_queries", "distances_reversed")
            scores = self.op("Add", scores, self.op("Transpose", reverse, perm=[0, 2, 1]))
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=-1), value)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), self.integers(-1, hidden))

    def first_token(self, x: str) -> str:
        return self.op("Slice", x, self.integers(0), self.integers(1), self.integers(0))

    def layer(self, x: str, number: int) -> str:
        hidden, name = self.shape.hidden, f"layer.{number}"
        mixed = self.attention(x, name)
        if number == self.shape.layers - 1 and self.shape.pools:  # The classifier reads the first token alone.
            x, mixed = self.first_token(x), self.first_token(mixed)
        mixed = self.linear(self.evened(mixed, hidden), f"{name}.mix", hidden, hidden)
        x = self.norm(self.op("Add", x, mixed), f"{name}.mix_norm")
        wide = self.op("Gelu", self.linear(self.evened(x, hidden), f"{name}.up", hidden, 4 * hidden))
        narrow = self.linear(self.evened(wide, 4 * hidden), f"{name}.down", 4 * hidden, hidden)
        return self.norm(self.op("Add", x, narrow), f"{name}.norm")

    def model(self) -> onnx.ModelProto:
        shape = self.shape
        x = self.norm("embeddings", "embedding_norm")
        states = [x]
        for number in range(shape.layers):
            states.append(x := self.layer(x, number))
        if shape.pools:
            x = self.op(
                "Gelu" if shape.relative else "Tanh", self.exact_linear(x, "pooler", shape.hidden, shape.hidden)
            )
        logits = self.exact_linear(x, "classifier", shape.hidden, shape.labels) if shape.labels else x
        value = helper.make_tensor_value_info
        inputs = [value("embeddings", TensorProto.FLOAT, ["tokens", shape.hidden])]
        if shape.relative:
            square = [shape.heads, "tokens", "tokens"]
            inputs += [value(name, TensorProto.INT32, square) for name in ("distances", "distances_reversed")]
            inputs += [value(name, TensorProto.INT64, [1]) for name in ("first_distance", "last_distance")]
        outputs = [value(logits, TensorProto.FLOAT, ["rows", shape.labels or shape.hidden])]
        if shape.states:
            outputs.append(value(states[-2], TensorProto.FLOAT, ["tokens", shape.hidden]))
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.tensors)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


if __name__ == "__main__":
    for graph_name, graph_shape in SHAPES.items():
        (OUT / f"{graph_name}.onnx").write_bytes(Builder(graph_shape).model().SerializeToString())
