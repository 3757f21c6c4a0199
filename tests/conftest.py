import gc
import json
import os
import sys
from functools import cache

import pytest
from hypothesis import HealthCheck, Phase, settings

import tests.offline  # noqa: F401
from critic_mcp.ports import Call
from critic_mcp.spending.budget import Budget
from tests.harness import MARKS, Rig
from tests.standins.base import until
from tests.standins.models import Models
from tests.standins.scavio import Scavio
from tests.standins.wikipedia import Wikipedia

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=(Phase.explicit, Phase.generate),  # Shrinking a whole call can take many minutes.
)
settings.load_profile("quick")

# No test may inherit a real key or address.
for name in list(os.environ):
    if name.startswith(("SCAVIO_", "ANTHROPIC_", "OPENAI_", "CRITIC_", "LANGSMITH_", "LANGCHAIN_")):
        del os.environ[name]

# Many container images forbid bytecode files, and each process that a test starts would then compile every library.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(50_000, 20, 100)  # As the command line does.


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    MARKS["extra"] = bool(item.get_closest_marker("extra"))


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def local_models():
    """Fetch the real models ahead, so that no test's deadline has to cover a download."""
    from tests.models import load_all

    load_all()


@pytest.fixture(scope="session", autouse=True)
def check_each_schema_once():
    """Each new MCP client checks the result's schema against the metaschema, which takes longer than most calls."""
    from jsonschema import Draft202012Validator as Validator

    check = Validator.check_schema
    check_once = cache(lambda written: check(json.loads(written)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Validator, "check_schema", lambda schema: check_once(json.dumps(schema)))
        yield


@pytest.fixture
def rig(tmp_path):
    with Scavio() as web, Models() as models:
        yield Rig(web, models, tmp_path / "home")


@pytest.fixture
def deadline_when(monkeypatch):
    """Have the next calls in this process reach their deadline once a condition holds, however slow the machine."""

    def set_to(condition):
        """`condition` is given the latest progress, such as "7 of 12 settled". None brings the clock back."""
        monkeypatch.setattr(Budget, "run_out", (lambda _: until(lambda: condition(said[-1]))) if condition else run_out)

    said, run_out, begin = [""], Budget.run_out, Call.__init__

    def watched(call, *arguments):
        begin(call, *arguments)
        call.progress = said.append
        said.append("")

    monkeypatch.setattr(Call, "__init__", watched)
    return set_to


@pytest.fixture
def wiki(rig):
    """The Wikipedia stand-in, as the rig's only search provider."""
    with Wikipedia() as wikipedia:
        rig.env |= {"WIKIPEDIA_BASE_URL": wikipedia.url, "CRITIC_SEARCH": "wikipedia"}
        yield wikipedia


@pytest.fixture
def local_rig(rig, local_models):
    rig.env["CRITIC_REASONER"] = "local"
    return rig


@pytest.fixture(params=["claude", "local"])
def any_rig(request):
    """The same test with a scripted language model and with the real local judge."""
    return request.getfixturevalue("local_rig" if request.param == "local" else "rig")


@pytest.fixture(params=["claude", pytest.param("local", marks=pytest.mark.extra)])
def answering_rig(request):
    """Like `any_rig`, for a question, which the local reasoner needs further models for."""
    return request.getfixturevalue("local_rig" if request.param == "local" else "rig")
