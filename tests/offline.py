"""Keep tests and benchmarks from the real Wikipedia and catalogues, which the product can use without a key.

Importing this module is enough, and covers the processes that this one starts.
"""

import atexit
import os
import socket
import sys

_LIVE = {
    "WIKIPEDIA_BASE_URL": "wikipedia.org",
    "CROSSREF_BASE_URL": "crossref.org",
    "DOI_BASE_URL": "doi.org",
    "ARXIV_BASE_URL": "arxiv.org",
    "PUBMED_BASE_URL": "ncbi.nlm.nih.gov",
    "OPENALEX_BASE_URL": "openalex.org",
}
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))  # Ours, and never listening, so a connection is refused at once.
atexit.register(_closed.close)
NOWHERE = f"http://127.0.0.1:{_closed.getsockname()[1]}"
SETTINGS = dict.fromkeys(_LIVE, NOWHERE)


class LiveSiteError(BaseException):
    """Not an `Exception`, which the product would report as an ordinary failure."""


def _is_loopback(url):
    return os.fsdecode(url or "").startswith("http://127.0.0.1:")


def _watch(event, arguments):
    if event == "socket.getaddrinfo":
        for setting, site in _LIVE.items():
            if site in str(arguments[0]):
                raise LiveSiteError(f"{arguments[0]} was looked up. Set {setting} to a stand-in.")
    if event == "subprocess.Popen":
        _, command, _, environment = arguments
        starts_us = any(os.fsdecode(word).endswith(("critic_mcp", "critic-mcp")) for word in command)
        for setting, site in _LIVE.items():
            if starts_us and not _is_loopback((os.environ if environment is None else environment).get(setting)):
                raise LiveSiteError(
                    f"{command} could reach {site}. Pass on os.environ, or set {setting} to a stand-in."
                )


os.environ.update({setting: NOWHERE for setting in _LIVE if not _is_loopback(os.environ.get(setting))})
# A proxy would look the name up for us, out of the hook's sight.
os.environ["no_proxy"] = ",".join(
    filter(None, (os.environ.get("no_proxy", os.environ.get("NO_PROXY")), *_LIVE.values()))
)
sys.addaudithook(_watch)
