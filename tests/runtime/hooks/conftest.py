import pytest

from tests.runtime.hooks.probes import STYLES, Kit, generate_probes


@pytest.fixture(scope="session")
def hooked(tmp_path_factory):
    return generate_probes(tmp_path_factory.mktemp("hooks"))


@pytest.fixture(params=STYLES)
def kit(hooked, request):
    """Run a test for each way of getting the hooks."""
    return Kit(hooked, request.param)
