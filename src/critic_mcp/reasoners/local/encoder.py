"""Score pairs of texts with a cross-encoder under ONNX Runtime."""

import atexit
import ctypes
import hashlib
import json
import math
import sys
import threading
from importlib.resources import files
from pathlib import Path

import numpy as np
import onnxruntime

from critic_mcp.reasoners.local.cores import THREADS
from critic_mcp.reasoners.local.vocabulary import MAX_TOKENS, Pair, read_vocabulary
from critic_mcp.reasoners.local.weights import CONVERSION, Checkpoint, Tensor, bound_graph

_IN_NATIVE_CODE = threading.Lock()
"""Python aborts if it exits while a loading thread is inside these libraries, so an exit waits for that step."""
atexit.register(_IN_NATIVE_CODE.acquire)


class CrossEncoder:
    """One model from the hub, bound to one of the graphs in `graphs/`. Its calls block."""

    def __init__(self, folder: Path, graph: str, vocabulary: tuple[str, ...], converted: Path) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.name = folder.name
        """The revision of its weights."""
        self._checkpoint = Checkpoint(folder / "model.safetensors")
        with _IN_NATIVE_CODE:
            self._vocabulary = read_vocabulary(folder, vocabulary)
        self.labels = {name.lower(): int(place) for place, name in config.get("id2label", {}).items()}
        """The place of each label among the logits, which differs from model to model."""
        _return_freed_memory()
        self._heads = config["num_attention_heads"]
        self._buckets = _distance_buckets(config) if config.get("relative_attention") else None
        if self._buckets is None:
            first = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
            self._positions = self._checkpoint["embeddings.position_embeddings.weight"][first:]
            self._segments = self._checkpoint["embeddings.token_type_embeddings.weight"]

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = THREADS
        options.enable_mem_pattern = False  # A pattern serves one length of input, and ours all differ.
        # The arena would otherwise keep the unpacked weights' memory for good.
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
        # Idle threads would otherwise spin, taking the cores that the other model needs next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        model = (files(__package__) / "graphs" / f"{graph}.onnx").read_bytes()
        path = bound_graph(
            self._checkpoint, config, model, converted / hashlib.sha256(model + CONVERSION).hexdigest()[:16]
        )
        with _IN_NATIVE_CODE:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        _return_freed_memory()

    def logits(self, first: str, second: str) -> list[float]:
        return [float(value) for value in self.read(first, second)[1][0][0]]

    def read(self, first: str, second: str) -> tuple[Pair, list[Tensor]]:
        """The pair as the model saw it, and the graph's outputs: see `scripts/export_graphs.py`."""
        pair = self._vocabulary.pair(first, second)
        embeddings = self._checkpoint.rows("embeddings.word_embeddings.weight", pair.ids)
        if self._buckets is None:
            feed = {"embeddings": embeddings + self._positions[: len(embeddings)] + self._segments[pair.segments]}
        else:
            feed = {"embeddings": embeddings, **self._distances(self._buckets, len(embeddings))}
        return pair, self._session.run(None, feed)

    def _distances(self, buckets: Tensor, length: int) -> dict[str, Tensor]:
        used = buckets[:length, :length]
        first, last = int(used[0, -1]), int(used[-1, 0])
        index = used - first
        return {
            "distances": np.tile(index, (self._heads, 1, 1)),
            "distances_reversed": np.tile(index.T, (self._heads, 1, 1)),
            "first_distance": np.array([first], np.int64),
            "last_distance": np.array([last + 1], np.int64),
        }


def _distance_buckets(config: dict[str, int]) -> Tensor:
    """The row of DeBERTa's position table for each pair of tokens: exact when near, logarithmic when far."""
    span = config["position_buckets"]
    near = span // 2
    distance = np.subtract.outer(np.arange(MAX_TOKENS), np.arange(MAX_TOKENS))
    size = np.maximum(np.abs(distance), near)
    far = np.ceil(np.log(size / near) / math.log((config["max_position_embeddings"] - 1) / near) * (near - 1)) + near
    buckets: Tensor = (np.where(size > near, far * np.sign(distance), distance) + span).astype(np.int32)
    return buckets


def _return_freed_memory() -> None:
    """Loading frees hundreds of megabytes in small pieces, which glibc would otherwise keep."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
