"""Which models serve which language, and fetching them from the Hugging Face hub."""

import atexit
import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from critic_mcp.errors import SetupError
from critic_mcp.languages.detection import base
from critic_mcp.reasoners.local.vocabulary import BYTE_PAIR_FILES, JSON_FILES, SENTENCEPIECE_FILES

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder

_NO_RUNTIME = (
    "The local judge needs ONNX Runtime, which has no build for this machine and this Python. Use Python 3.13 "
    "(uv run --python 3.13), or set ANTHROPIC_API_KEY or CRITIC_REASONER=assistant."
)


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    """Pinned, since the graph and the calibration fit these weights."""
    graph: str
    megabytes: int
    vocabulary: tuple[str, ...] = JSON_FILES


@dataclass(frozen=True)
class Panel:
    """The matcher finds a claim's passages, the judge reads them, and the referee reads when the judge is unsure."""

    name: str
    referee: Model
    judge: Model
    matcher: Model
    ranker: Model
    """Picks the passages for a question. It is fetched only when one is asked, so it is not among `models`."""

    @property
    def models(self) -> tuple[Model, ...]:
        return self.referee, self.judge, self.matcher


REFEREE = Model(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "deberta-large",
    870,
)
ENGLISH = Panel(
    "english",
    REFEREE,
    Model(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "deberta-base", 369
    ),
    Model("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "matcher-l6", 91),
    Model("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "minilm-l6", 91),
)
MULTILINGUAL = Panel(
    "multilingual",
    REFEREE,
    Model(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        "deberta-base",
        558,
    ),
    Model(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "matcher-l12",
        471,
        SENTENCEPIECE_FILES,
    ),
    Model(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        "1427fd652930e4ba29e8149678df786c240d8825",
        "minilm-l12",
        471,
        SENTENCEPIECE_FILES,
    ),
)
READER = Model(
    "deepset/roberta-base-squad2", "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4", "roberta-spans", 496, BYTE_PAIR_FILES
)
"""Cuts the answer to a question out of a passage. It is fetched only when a question is asked."""


def panel_for(language: str) -> Panel:
    return ENGLISH if base(language) == "en" else MULTILINGUAL


class Loading:
    """One model on its way into memory. The thread is a daemon, so a download never delays an exit."""

    def __init__(self, model: Model) -> None:
        self.status = f"Loading {model.repository}"
        self.encoder: Future[CrossEncoder] = Future()
        self._model = model
        threading.Thread(target=self._load, name="model-loading", daemon=True).start()

    def _load(self) -> None:
        model = self._model
        try:
            if not find_spec("onnxruntime"):
                raise SetupError(_NO_RUNTIME)
            folder = fetch(model, self._downloaded)
            self.status = f"Loading {model.repository}"
            from critic_mcp.reasoners.local.encoder import CrossEncoder

            self.encoder.set_result(CrossEncoder(folder, model.graph, model.vocabulary, _conversions(model)))
        except SetupError as error:
            self.encoder.set_exception(error)
        except Exception as error:
            message = (
                f"The local model {model.repository} could not be loaded ({type(error).__name__}). "
                "Check that the disk has room. Then delete its folders from the Hugging Face cache, under hub and "
                "assets/critic-mcp, and it is fetched again."
            )
            self.encoder.set_exception(SetupError(message))

    def _downloaded(self, megabytes: int) -> None:
        self.status = f"Downloading {self._model.repository}, once: {megabytes} of {self._model.megabytes} MB"


_loadings: dict[Model, Loading] = {}


def load(model: Model) -> Loading:
    """The one copy of a model that every reasoner in a process shares. A load that failed is tried again."""
    loading = _loadings.get(model)
    if loading is None or (loading.encoder.done() and loading.encoder.exception()):
        loading = _loadings[model] = Loading(model)
    return loading


def _conversions(model: Model) -> Path:
    """Where the model's 8-bit weights are kept: the hub's folder for derived files, or else a temporary one."""
    from huggingface_hub import cached_assets_path

    try:
        folder = cached_assets_path("critic-mcp", model.repository, model.revision)
        if os.access(folder, os.W_OK):
            return folder
    except (OSError, ValueError):
        pass
    scratch = tempfile.mkdtemp(prefix="critic-mcp-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return Path(scratch)


def fetch(model: Model, downloaded: Callable[[int], None]) -> Path:
    """The model's folder in the hub's cache. A model that is already there costs no request."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    most = 0

    class Report(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self._bytes = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            nonlocal most
            self._bytes += n or 0
            most = max(most, int(self._bytes // 1_000_000))  # A Xet download has two bars, one behind the other.
            downloaded(most)

    for name in ("config.json", *model.vocabulary, "model.safetensors"):
        path = try_to_load_from_cache(model.repository, name, revision=model.revision)
        if not isinstance(path, str):
            downloaded(0)
            try:
                path = hf_hub_download(model.repository, name, revision=model.revision, tqdm_class=Report)
            except Exception as error:
                raise SetupError(
                    f"The local model {model.repository} could not be downloaded ({type(error).__name__}). "
                    f"Check that huggingface.co can be reached and that the disk has {model.megabytes} MB free, "
                    "or set ANTHROPIC_API_KEY to use Claude instead."
                ) from None
    return Path(str(path)).parent
