import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.quick import QUICK
from tests.support.reference import REFERENCE

# Each module beside this one that offers fixtures is named *_fixtures.py.
pytest_plugins = [
    f"tests.support.{path.stem}"
    for path in sorted(Path(__file__).with_name("support").glob("*_fixtures.py"))
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_settings(tmp_path_factory):
    """Keep the developer's own settings and stored models out of every test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MESHSTREAM_")]:
            patch.delenv(name)
        patch.setenv("MESHSTREAM_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="module", autouse=True)
def earlier_garbage_collected():
    """A fenced aiokafka producer leaves futures that log a traceback when they are collected.

    If that falls inside `ast.parse`, which `np.load` calls, Python 3.11.7 raises SystemError
    (python/cpython#106905).
    """
    gc.collect()


@pytest.fixture(scope="session")
def reference():
    """The folder of real corpora and sample files, which cannot be redistributed."""
    if not (REFERENCE / "data").is_dir():
        pytest.skip(f"the reference data is not at {REFERENCE}")
    return REFERENCE


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and not QUICK:
        report.outcome = "failed"
        report.longrepr = f"A skip fails under CI: {report.longrepr}"
    return report
