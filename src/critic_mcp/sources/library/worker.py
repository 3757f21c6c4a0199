"""Parse in a child process, which can be ended at any moment. A thread that is inside a parser cannot."""

import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.registry import is_quick, read_file
from critic_mcp.errors import SetupError, UnreadableError

T = TypeVar("T")


class Worker:
    """Starts its process at the first file that needs one. One thread uses it; any thread may `interrupt` it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: queue.SimpleQueue[tuple[str, object]] = queue.SimpleQueue()
        self._listener: threading.Thread | None = None
        self.interrupted = False

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def run(self, read: Callable[[Path], T], path: Path, seconds: float) -> T:
        """Raises `UnreadableError`, or `InterruptedError` after `interrupt`."""
        # The child lacks our /dev/stdin, and a pipe can be read only once.
        if path.is_relative_to("/dev/fd") or path.name == "stdin" or not os.path.isfile(path) or is_quick(path):  # noqa: PTH113  `Path.is_file` may raise.
            return read(path)
        try:
            outcome, value = self._ask(partial(read, path.absolute()), seconds)
        except BaseException:
            self.close()
            raise
        if outcome == "done":
            return value  # type: ignore[return-value]
        if outcome == "refused":
            raise UnreadableError(value)
        self.close()
        if self.interrupted:
            raise InterruptedError
        raise UnreadableError("its reader crashed, so it may be damaged or too large; save it again, or split it")

    def interrupt(self) -> None:
        self.interrupted = True
        self._replies.put(("ended", None))

    def close(self) -> None:
        if process := self._process:
            process.kill()
            if self._listener:
                self._listener.join()
            with suppress(OSError), process:
                self._process = None

    def _ask(self, job: Callable[[], object], seconds: float) -> tuple[str, object]:
        try:
            if self._process is None and self._start(seconds) != "ready" and not self.interrupted:
                raise SetupError(f"Could not start {sys.executable} to read files. Reinstall critic-mcp.")
            if self.interrupted or not (self._process and self._process.stdin):
                raise InterruptedError
            self._process.stdin.write(pickle.dumps(job))
            self._process.stdin.flush()
            return self._replies.get(timeout=seconds)
        except queue.Empty:
            raise UnreadableError(f"it was not read within {seconds:g} seconds; split it") from None
        except BrokenPipeError:
            return "ended", None

    def _start(self, seconds: float) -> str:
        self._replies = queue.SimpleQueue()
        if self.interrupted:
            return "ended"
        # -P keeps the working folder, which may be the one being read, out of the import path.
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        except OSError:
            return "ended"
        self._listener = threading.Thread(target=_relay, args=(self._process.stdout, self._replies.put), daemon=True)
        self._listener.start()
        return self._replies.get(timeout=seconds)[0]


def read_within(path: Path, seconds: float, with_links: bool = False) -> Document:
    """`read_file`, which gives up after `seconds` or at Ctrl-C."""
    with closing(Worker()) as worker:
        return worker.run(partial(read_file, with_links=with_links), path, seconds)


def _relay(pipe: IO[bytes], deliver: Callable[[Any], None]) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            deliver(pickle.load(pipe))
    deliver(("ended", None))


def serve() -> None:
    """The child's side. It ends with its parent, even in the middle of a file."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # A large table is millions of small objects, which the collector would keep visiting.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    def receive(job: Any) -> None:
        if not callable(job):
            os._exit(0)
        jobs.put(job)

    threading.Thread(target=_relay, args=(sys.stdin.buffer, receive), daemon=True).start()
    reply: tuple[str, object] = ("ready", None)
    try:
        while True:
            pickle.dump(reply, replies)
            replies.flush()
            try:
                reply = "done", jobs.get()()
            except UnreadableError as error:
                reply = "refused", str(error)
    finally:
        os._exit(1)  # An orderly exit would wait for the thread that holds standard input.
