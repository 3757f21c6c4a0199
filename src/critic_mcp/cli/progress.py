"""Show that work goes on: a bar on a terminal; anywhere else, an occasional line once the work has proved long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from critic_mcp.documents.escaping import one_line

_LOG_INTERVAL = 10.0


@contextmanager
def progress(files: int | None = None) -> Iterator[Callable[..., None]]:
    """Yields a function that takes a message and, if there are `files`, how many of them are done."""
    console, logged = Console(stderr=True), time.monotonic()
    gauge = (bars.BarColumn(20), bars.MofNCompleteColumn()) if files else (bars.SpinnerColumn(),)
    words = bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    bar = bars.Progress(*gauge, bars.TimeElapsedColumn(), words, console=console, transient=True, expand=True)
    task = bar.add_task("", total=files)

    def say(message: str, done: int | None = None) -> None:
        nonlocal logged
        bar.update(task, description=one_line(message), completed=done)
        if not console.is_terminal and time.monotonic() - logged >= _LOG_INTERVAL:
            logged = time.monotonic()
            count = f"Checked {bar.tasks[0].completed} of {files} files. " if files else ""
            print(count + one_line(message), file=sys.stderr)

    with bar if console.is_terminal else nullcontext():
        yield say
