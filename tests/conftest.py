import os
import sys

import pytest
from hypothesis import HealthCheck, settings

import tests.offline  # noqa: F401
from tests.harness import Rig
from tests.standins.models import Models
from tests.standins.scavio import Scavio
from tests.standins.wikipedia import Wikipedia

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# No test may inherit a real key or address.
for name in list(os.environ):
    if name.startswith(("SCAVIO_", "ANTHROPIC_", "OPENAI_", "CRITIC_", "LANGSMITH_", "LANGCHAIN_")):
        del os.environ[name]

# Many container images forbid bytecode files, and each process that a test starts would then compile every library.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def local_models():
    """Fetch the real models ahead, so that no test's deadline has to cover a download."""
    from critic_mcp.reasoners.local import models

    for model in (*models.ENGLISH.models, *models.MULTILINGUAL.models):
        models.load(model).encoder.result()


@pytest.fixture
def rig(tmp_path):
    with Scavio() as web, Models() as models:
        yield Rig(web, models, tmp_path / "home")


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
