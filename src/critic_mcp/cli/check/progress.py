"""A bar on a terminal. Anywhere else, an occasional line, and only once the work has proved long."""

import sys
import time
from typing import Self

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from critic_mcp.documents.escaping import one_line

_LOG_INTERVAL = 30.0


class Progress:
    def __init__(self, files: int) -> None:
        console = Console(stderr=True)
        message = bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
        columns = bars.BarColumn(20), bars.MofNCompleteColumn(), bars.TimeElapsedColumn(), message
        self._bar = bars.Progress(*columns, console=console, transient=True, expand=True)
        self._task = self._bar.add_task("", total=files)
        self._on_terminal, self._logged = console.is_terminal, time.monotonic()

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._on_terminal:
            self._bar.stop()

    def advance(self) -> None:
        self._bar.advance(self._task)

    def say(self, message: str) -> None:
        self._bar.update(self._task, description=one_line(message))
        if not self._on_terminal and time.monotonic() - self._logged >= _LOG_INTERVAL:
            self._logged, task = time.monotonic(), self._bar.tasks[0]
            print(f"Checked {task.completed} of {task.total} files. {task.description}", file=sys.stderr)
