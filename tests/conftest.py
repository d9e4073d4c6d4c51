import gc

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """As the workers do: sweeping the imported modules again and again is a good part of the run."""
    gc.freeze()
    gc.set_threshold(50_000)
