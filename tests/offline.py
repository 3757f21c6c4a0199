"""Keep tests and benchmarks from the real Wikipedia, which the product uses when it has no other source.

Importing this module is enough, and covers the processes that this one starts.
"""

import atexit
import os
import socket
import sys

SETTING = "WIKIPEDIA_BASE_URL"
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))  # Ours, and never listening, so a connection is refused at once.
atexit.register(_closed.close)
NOWHERE = f"http://127.0.0.1:{_closed.getsockname()[1]}"


class LiveSiteError(BaseException):
    """Not an `Exception`, which the product would report as an ordinary failure."""


def _is_loopback(url):
    return os.fsdecode(url or "").startswith("http://127.0.0.1:")


def _watch(event, arguments):
    if event == "socket.getaddrinfo" and "wikipedia.org" in str(arguments[0]):
        raise LiveSiteError(f"{arguments[0]} was looked up. Set {SETTING} to a stand-in.")
    if event == "subprocess.Popen":
        _, command, _, environment = arguments
        starts_us = any(os.fsdecode(word).endswith(("critic_mcp", "critic-mcp")) for word in command)
        if starts_us and not _is_loopback((os.environ if environment is None else environment).get(SETTING)):
            raise LiveSiteError(f"{command} could reach Wikipedia. Pass on os.environ, or set {SETTING} to a stand-in.")


if not _is_loopback(os.environ.get(SETTING)):
    os.environ[SETTING] = NOWHERE
# A proxy would look the name up for us, out of the hook's sight.
os.environ["no_proxy"] = ",".join(
    filter(None, (os.environ.get("no_proxy", os.environ.get("NO_PROXY")), "wikipedia.org"))
)
sys.addaudithook(_watch)
