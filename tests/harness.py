"""Drive the product as its users do: through an MCP client, or as a command."""

import os
import re
import shutil
import sys
import time
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from critic_mcp.server.app import CriticServer
from critic_mcp.settings import Settings
from tests import offline
from tests.forks import MAIN, forked
from tests.standins import models as model_stand_in
from tests.standins import scavio as scavio_stand_in

ROOT = Path(__file__).parent.parent
COMMAND = [os.environ.get("TEST_PYTHON", sys.executable), "-m", "critic_mcp"]

QUICK_MODEL = {"CRITIC_REASONER": "openai", "CRITIC_MODEL": "small-model"}
QUICK_MODEL |= {"CRITIC_PRICE_INPUT": "2", "CRITIC_PRICE_OUTPUT": "10"}
"""The same scripted model at the same price, for a process that need not spend seconds importing Anthropic's SDK."""


MARKS = {"extra": False}
"""Whether the running test has that mark."""


class ToolFailed(Exception):
    pass


async def call(client, tool="verify_claims", **arguments):
    reply = await client.call_tool(tool, arguments)
    if reply.is_error:
        raise ToolFailed(reply.content[0].text)
    return reply.structured_content


async def pages(client, first, tool="verify_claims"):
    found = [first]
    while found[-1]["next_cursor"]:
        found.append(await call(client, tool, cursor=found[-1]["next_cursor"]))
    return found


@contextmanager
def http_server(env, log=None, script=MAIN):
    """A server process and its address. What it logs goes to the file `log`."""
    with forked(["serve", "--http", "--port", "0"], env, log=log, script=script) as (process, _, errors):
        while not (address := re.search(r"http://\S+/mcp", errors.read_text())):
            assert process.is_alive(), errors.read_text()
            time.sleep(0.01)
        yield process, address[0]


class Rig:
    """The stand-ins, and settings that point the product at them."""

    def __init__(self, web, models, home):
        self.web, self.models, self.home = web, models, home
        self.log = sys.stderr
        self.env = {
            "CRITIC_HOME": str(home),
            "SCAVIO_API_KEY": scavio_stand_in.KEY,
            "SCAVIO_BASE_URL": web.url,
            "ANTHROPIC_API_KEY": model_stand_in.KEY,
            "ANTHROPIC_BASE_URL": models.url,
            "OPENAI_API_KEY": model_stand_in.KEY,
            "OPENAI_BASE_URL": f"{models.url}/v1",
            **offline.SETTINGS,
        }

    @property
    def is_local(self):
        return self.env.get("CRITIC_REASONER") == "local"

    @asynccontextmanager
    async def client(self, transport="memory", mode="auto", **options):
        if transport == "http":
            with http_server(self.env) as (_, url):
                async with Client(url, mode=mode, **options) as client:
                    yield client
            return
        if transport == "stdio":
            server = stdio_client(
                StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=os.environ | self.env), errlog=self.log
            )
        else:
            server = CriticServer(Settings.from_environment(self.env))
        async with Client(server, mode=mode, **options) as client:
            yield client

    async def call(self, tool="verify_claims", **arguments):
        """One call to a fresh server on the same home."""
        async with self.client() as client:
            try:
                return await call(client, tool, **arguments)
            except ToolFailed as error:
                failure = error
        raise failure

    def cli(self, *arguments, stdin=b"", **env):
        """The exit code, output and error output of a command."""
        with forked(arguments, self.env | env, stdin) as (process, output, errors):
            process.join(120)
            return process.exitcode, output.read_bytes().decode(), errors.read_bytes().decode()


def outside_tool(name):
    """A program that `.ci/run` installs. Without it a test is skipped, except in CI."""
    assert name in ("git", "env") or not os.environ.get("PYTEST_CURRENT_TEST") or MARKS["extra"], (
        f"A test that needs {name} must be marked extra."
    )
    found = str(ROOT / name) if "/" in name and (ROOT / name).exists() else shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed; .ci/run installs it")
    return found


def node_tool(path):
    return [outside_tool("node"), outside_tool(f"tests/node/node_modules/{path}")]
