"""The map-reduce on a real scheduler and two worker processes, all on loopback."""

import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import mmdesk
from mmdesk import InputError
from mmdesk.methods.preparation import workers
from mmdesk.methods.preparation.summary_options import SummaryOptions
from mmdesk.project import runs, storage
from mmdesk.project.model import Project, SourceTable, Step
from mmdesk.tables import Table

# The first block that this worker is given never ends, so that it can be killed with work in hand.
STALLING = """
import pathlib, time
from mmdesk.methods.preparation import map_reduce

def stall(*arguments):
    pathlib.Path({marker!r}).touch()
    time.sleep(600)

map_reduce._map_piece = stall
"""


@pytest.fixture
def start(tmp_path):
    """Starts Dask's own commands, and ends them after the test."""
    processes = []

    def start(command, *arguments):
        line = [sys.executable, "-m", "dask", command, *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
        processes.append(subprocess.Popen([*line, "--dashboard-address", "127.0.0.1:0"], stderr=subprocess.DEVNULL))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed_midway(start, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"k": random.choice(list("abc"), 3000), "v": random.normal(size=3000)})
    frame.to_csv(tmp_path / "big.csv", index=False)
    contact, marker = tmp_path / "scheduler.json", tmp_path / "stalled"
    (tmp_path / "stalling.py").write_text(STALLING.format(marker=str(marker)))
    start("scheduler", "--port", 0, "--scheduler-file", contact)
    worker = ["--scheduler-file", contact, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
    start("worker", *worker)
    doomed = start("worker", *worker, "--preload", tmp_path / "stalling.py")
    wait_for(contact.exists)
    with Client(scheduler_file=str(contact), timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        address = client.scheduler.address
    killer = threading.Thread(target=lambda: (wait_for(marker.exists), doomed.kill()))
    killer.start()

    options = {"group": ["k"], "columns": ["v"], "statistics": ["count", "std", "last"], "block_mb": 0.008}
    values = mmdesk.run("group_summary", tmp_path / "big.csv", scheduler=address, **options).values

    killer.join()
    assert doomed.wait() != 0
    assert (values["engine"], values["n"]) == ("dask", 3000)
    assert values["blocks"] > 4
    expected = frame.groupby("k")["v"].agg(options["statistics"])
    np.testing.assert_allclose([values["table"][f"v_{name}"] for name in expected], expected.T)


def test_a_scheduler_that_does_not_answer_is_named_and_nothing_runs_here_instead(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"

        with pytest.raises(InputError, match=f"scheduler.*{address}"):
            mmdesk.run("group_summary", {"v": [1]}, scheduler=address)


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)

    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        mmdesk.run("group_summary", {"v": [1]}, scheduler="tcp://127.0.0.1:1")


def test_an_address_from_a_project_file_is_not_used_unconfirmed(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_connected", lambda address: pytest.fail("It connected."))
    _, options = SummaryOptions.from_script(None, {"scheduler": "127.0.0.1:1"})
    source = SourceTable("a", Table.of({"v": [1]}))
    storage.save_project(Project((source,), (Step("group_summary", source.id, options),)), tmp_path / "a.mmdesk")

    _, (refusal,) = runs.update(storage.open_project(tmp_path / "a.mmdesk").project)

    assert "Confirm it in the form" in str(refusal)
