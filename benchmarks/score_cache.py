"""Keep the local models' answers on disk, so that fitting and scoring again costs no model time."""

import hashlib
import pickle
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from critic_mcp.reasoners.local import scorer

FILE = Path.home() / ".cache" / "critic-mcp-benchmarks" / "scores.sqlite3"


@contextmanager
def cached_scores() -> Iterator[None]:
    """Delete `FILE` after changing a graph or how weights are converted."""
    FILE.parent.mkdir(parents=True, exist_ok=True)
    lock = threading.Lock()
    with (
        closing(sqlite3.connect(FILE, timeout=60, isolation_level=None, check_same_thread=False)) as db,
        ExitStack() as stack,
    ):
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS scores (key PRIMARY KEY, value)"
        )

        def remembering(ask: Callable[..., Any]) -> Callable[..., Any]:
            def answer(model: Any, *texts: str) -> Any:
                key = hashlib.sha256(repr((ask.__name__, model.name, texts)).encode()).digest()
                with lock:
                    row = db.execute("SELECT value FROM scores WHERE key = ?", (key,)).fetchone()
                if row:
                    return pickle.loads(row[0])
                value = ask(model, *texts)
                with lock:
                    db.execute("INSERT OR REPLACE INTO scores VALUES (?, ?)", (key, pickle.dumps(value)))
                return value

            return answer

        for name in ("_read_words", "_infer", "_meaning"):
            stack.enter_context(patch.object(scorer, name, remembering(getattr(scorer, name))))
        yield
