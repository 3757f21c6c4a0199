"""Turn a model's safetensors file into the tensors that our ONNX graphs name."""

import json
import math
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 64
CONVERSION = b"2"
"""Raise this when the same graph needs its weights converted anew."""
Tensor = NDArray[Any]

_DTYPES = {"F32": np.float32, "F16": np.float16}
_FAMILY = re.compile(r"^(?:deberta|bert|roberta)\.")
_LINEAR = {"mix": "attention.output.dense", "up": "intermediate.dense", "down": "output.dense"}
_HEADS = {
    "pooler": ("classifier.dense", "pooler.dense"),
    "classifier": ("classifier.out_proj", "classifier", "qa_outputs"),
}
_NORMS = {"mix_norm": "attention.output.LayerNorm", "norm": "output.LayerNorm"}


class Checkpoint:
    """A safetensors file, read a piece at a time.

    Plain reads are used because a memory map, which the `safetensors` package makes, would count
    the whole file as this process's memory.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(size, 10_000_000)))
        self._start = 8 + size
        self._entries = {_FAMILY.sub("", name): entry for name, entry in header.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Tensor:
        entry = self._entries[name]
        offset = self._start + entry["data_offsets"][0]
        flat = np.fromfile(self._path, _DTYPES[entry["dtype"]], math.prod(entry["shape"]), offset=offset)
        return flat.reshape(entry["shape"]).astype(np.float32, copy=False)

    def rows(self, name: str, numbers: list[int]) -> Tensor:
        entry = self._entries[name]
        rows = np.empty((len(numbers), entry["shape"][1]), _DTYPES[entry["dtype"]])
        with self._path.open("rb", buffering=0) as file:
            for row, number in zip(rows, numbers, strict=True):
                file.seek(self._start + entry["data_offsets"][0] + number * row.nbytes)
                file.readinto(row)
        return rows.astype(np.float32, copy=False)


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def __setitem__(self, name: str, tensor: Tensor) -> None:
        tensor.tofile(self._path / name)


def bound_graph(checkpoint: Checkpoint, config: dict[str, Any], graph: bytes, folder: Path) -> Path:
    """The graph, in `folder` beside its weights. They are converted once; the rename makes that safe in a race."""
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch) / "draft"
            draft.mkdir()
            (draft / "graph.onnx").write_bytes(graph)
            _write_tensors(checkpoint, config, _Folder(draft))
            with suppress(OSError):  # Another process got there first.
                draft.rename(folder)
    return folder / "graph.onnx"


def _write_tensors(checkpoint: Checkpoint, config: dict[str, Any], tensors: _Folder) -> None:
    """Every weight of the encoder and its classifier, with the large matrices in 8 bits."""
    heads = config["num_attention_heads"]
    relative = config.get("relative_attention", False)
    distances = _distance_embeddings(checkpoint, config["layer_norm_eps"]) if relative else None
    # Attention's scale is folded into the query weights. DeBERTa sums three score terms.
    scale = 1 / math.sqrt(config["hidden_size"] // heads * (3 if relative else 1))

    def copy(ours: str, theirs: str) -> None:
        for part in ("weight", "bias"):
            tensors[f"{ours}.{part}"] = checkpoint[f"{theirs}.{part}"]

    def linear(ours: str, theirs: str, factor: float = 1.0, table: str | None = None) -> None:
        matrix, bias = checkpoint[f"{theirs}.weight"], checkpoint[f"{theirs}.bias"] * factor
        matrix *= factor
        if table and distances is not None:
            tensors[table] = (matrix @ distances.T + bias[:, None]).reshape(heads, -1, len(distances))
        tensors[f"{ours}.codes"], tensors[f"{ours}.scales"] = _quantise(matrix)
        tensors[f"{ours}.bias"] = bias

    for number in range(config["num_hidden_layers"]):
        ours, theirs = f"layer.{number}", f"encoder.layer.{number}"
        projection = f"{theirs}.attention.self.{{}}" + ("_proj" if relative else "")
        linear(f"{ours}.query", projection.format("query"), scale, f"{ours}.position_queries")
        linear(f"{ours}.key", projection.format("key"), table=f"{ours}.position_keys")
        linear(f"{ours}.value", projection.format("value"))
        for name, source in _LINEAR.items():
            linear(f"{ours}.{name}", f"{theirs}.{source}")
        for name, source in _NORMS.items():
            copy(f"{ours}.{name}", f"{theirs}.{source}")
    tensors["rotation"] = _rotation()
    copy("embedding_norm", "embeddings.LayerNorm")
    for ours, names in _HEADS.items():
        if theirs := next((name for name in names if f"{name}.weight" in checkpoint), ""):
            copy(ours, theirs)


def _distance_embeddings(checkpoint: Checkpoint, epsilon: float) -> Tensor:
    table = checkpoint["encoder.rel_embeddings.weight"]
    normal = (table - table.mean(-1, keepdims=True)) / np.sqrt(table.var(-1, keepdims=True) + epsilon)
    scaled: Tensor = normal * checkpoint["encoder.LayerNorm.weight"] + checkpoint["encoder.LayerNorm.bias"]
    return scaled


def _rotation() -> Tensor:
    """A Hadamard matrix: orthogonal, and every output takes an equal share of every input."""
    signs: Tensor = np.ones((1, 1), np.float32)
    while len(signs) < BLOCK:
        signs = np.block([[signs, signs], [signs, -signs]])
    return signs / math.sqrt(BLOCK)


def _quantise(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Codes with a column for each output, and each column's scale. The graph rotates its inputs to match.

    A processor without VNNI adds the products of two neighbouring codes in 16 bits, and clips the
    sum. Inputs reach 255, so the scale keeps each such pair of codes within 128 between them.
    """
    rotated = (matrix.reshape(-1, BLOCK) @ _rotation()).reshape(matrix.shape)
    pairs = np.abs(rotated[:, ::2] + rotated[:, 1::2]).max(axis=1)
    scales = np.maximum(np.maximum(np.abs(rotated).max(axis=1), pairs), 1e-12) / 127
    rotated /= scales[:, None]
    return np.ascontiguousarray(np.rint(rotated, out=rotated).astype(np.int8).T), scales
