"""Absurd sizes, in an engine whose memory is capped."""

import sys
import time

import psutil
import pytest

from mmdesk import InputError
from mmdesk.engine.process import Engine
from mmdesk.engine.progress import Progress
from mmdesk.methods import fields
from mmdesk.methods.catalog import all_methods
from mmdesk.methods.runner import run_method
from tests.support import jobs

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can cap another process's memory.")

CAP_BYTES = 4 << 30
PATIENCE_SECONDS = 60
SIZES = [
    pytest.param(method, option.name, id=f"{method.id}-{option.name}")
    for method in all_methods()
    for option in method.options.declared()
    if isinstance(option.field, fields.Integer) or getattr(option.field, "whole", False)
]


@pytest.fixture(scope="module")
def shared_engine():
    engine = Engine()
    yield engine
    engine.close()


@pytest.fixture
def capped(shared_engine):
    shared_engine.warm_up()
    psutil.Process(shared_engine.pid).rlimit(psutil.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    return shared_engine


@pytest.mark.parametrize(("method", "name"), SIZES)
def test_an_absurd_count_is_refused_or_harmless(capped, method, name):
    table, options = method.examples[0].load("en", method.options)
    end = time.monotonic() + PATIENCE_SECONDS
    patience = Progress(lambda _: None, lambda: time.monotonic() > end)

    try:
        capped.call(run_method, method.id, table, options | {name: 10**12}, progress=patience)
    except InputError as error:
        assert error.field is not None, error
    assert time.monotonic() < end


def test_running_out_of_memory_costs_only_that_run(capped):
    with pytest.raises(InputError, match="memory"):
        capped.call(jobs.allocate, 2 * CAP_BYTES)

    assert capped.call(jobs.allocate, 10) == 10
