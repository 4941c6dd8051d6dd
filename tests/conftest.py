import os

# Set before Qt and the numerical libraries load. Tests run in several processes, which would fight over threads.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import logging
import multiprocessing

import pytest
from hypothesis import HealthCheck, settings

from mmdesk.i18n import set_language

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.setenv("MMDESK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    set_language("en")


@pytest.fixture(autouse=True)
def no_missing_glyphs(caplog):
    """Mathtext only logs a missing glyph, where plain text warns."""
    yield
    records = [record for record in caplog.get_records("call") if record.name.startswith("matplotlib")]
    assert not [record.getMessage() for record in records if record.levelno >= logging.WARNING]


@pytest.fixture
def app(qtbot, monkeypatch):
    """The real window, with a driver that clicks and types."""
    from tests.support.driver import Driver

    driver = Driver(qtbot, monkeypatch)
    yield driver
    driver.close()
    assert not multiprocessing.active_children()
