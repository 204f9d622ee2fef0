import gc

import matplotlib
import pytest
from hypothesis import HealthCheck, Phase, settings

from simlab.core.threads import one_thread

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    phases=set(Phase) - {Phase.explain},  # it reruns a failure for minutes
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(  # `make properties`
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=500, print_blob=True
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks all the imported libraries


@pytest.fixture(autouse=True, scope="session")
def _one_thread():
    """Tests call kernels and peers directly, and the workers' threads would spin on each other."""
    with one_thread():
        yield
