"""Run `critic-mcp` in a process of its own, forked from one that has spent the seconds that its imports take.

The stdio server and the manual's examples start afresh, so a fault in starting up is still found.
"""

import multiprocessing
import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

MAIN = "from critic_mcp.cli.main import main; main()"
_SLOW_IMPORTS = ["anthropic.resources.messages", "critic_mcp.runtime.engine", "critic_mcp.server.http"]
_SLOW_IMPORTS += ["critic_mcp.tools.answer", "critic_mcp.tools.search", "critic_mcp.tools.verify"]

if "forkserver" in multiprocessing.get_all_start_methods():
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload(_SLOW_IMPORTS)
else:
    _context = multiprocessing.get_context("spawn")


@contextmanager
def forked(arguments, env, stdin=b"", log=None, script=MAIN):
    """The process, and the files that take its output and its error output. It is killed at the end."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, "in"), Path(folder, "out"), Path(log or Path(folder, "err"))]
        for stream, content in zip(streams, (stdin, b"", b""), strict=True):
            stream.write_bytes(content)
        process = _context.Process(target=_run, args=(script, list(map(str, arguments)), os.environ | env, streams))
        process.start()
        try:
            yield process, *streams[1:]
        finally:
            process.kill()
            process.join()


def _run(script, arguments, env, streams):
    os.environ.clear()
    os.environ.update(env)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR), number)
    sys.argv[1:], sys.stdin = arguments, os.fdopen(0)
    exec(script, {"__name__": "__main__"})
