"""Where the blocks of a map-reduce are worked on: this machine's threads, or the user's own Dask cluster."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from mmdesk.engine.progress import Progress, Stopped
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg
from mmdesk.tables import new_id

SCHEDULER = msg("Cluster address")
PATIENCE_SECONDS = 5
_MOST_THREADS = 4
_MOST_SENT_AT_ONCE = 8
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9A-Fa-f:]+\]):\d{1,5}")


@dataclass(frozen=True)
class Workers:
    width: int
    """How many blocks are in hand at once. This bounds the memory."""
    get: Callable[[dict[str, Any], str], Any] | None = None
    """Runs a Dask graph. Without it the work is done here, one block after another."""

    def map_reduce(self, maps: Sequence[Callable[[], Any]], reduce: Callable[[list[Any]], Any]) -> Any:
        if self.get is None:
            return reduce([task() for task in maps])
        graph: dict[str, Any] = {f"map-{new_id()}": (task,) for task in maps}
        key = f"reduce-{new_id()}"
        return self.get(graph | {key: (reduce, list(graph))}, key)


@contextmanager
def workers_at(address: str | None, progress: Progress) -> Iterator[Workers]:
    if address is None:
        from dask import threaded  # Called directly, so that Dask's own settings cannot choose a cluster.

        width = min(os.cpu_count() or 1, _MOST_THREADS)
        yield Workers(width, partial(threaded.get, num_workers=width))
        return
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}), _connected(address) as client:
        _await_workers(client, address)
        width = min(max(sum(client.nthreads().values()), 1), _MOST_SENT_AT_ONCE)
        yield Workers(width, partial(_get_from_cluster, client, address, progress))


def _connected(address: str) -> Any:
    if not _ADDRESS.fullmatch(address):
        raise scheduler_refusal(msg("“{address}” is not an address. Write it like tcp://host:8786.", address=address))
    try:
        from distributed import Client
    except ImportError as error:
        raise scheduler_refusal(
            msg('A cluster needs an extra package. In the folder of mmdesk, run: pip install ".[cluster]"')
        ) from error
    try:
        return Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise _no_answer(address) from error


def _await_workers(client: Any, address: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise scheduler_refusal(msg("The cluster at {address} has no workers. Start some.", address=address))
        time.sleep(0.2)


def _get_from_cluster(client: Any, address: str, progress: Progress, graph: dict[str, Any], key: str) -> Any:
    """The scheduler keeps the blocks, so it hands those of a worker that dies to another."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        future = client.get(graph, key, sync=False)
        while not future.done():
            if progress.stop_requested():
                raise Stopped
            try:
                return future.result(timeout=1)
            except TimeoutError:
                _await_workers(client, address)
        return future.result()
    except (KilledWorker, ImportError) as error:
        message = msg(
            "The workers at {address} could not do the work. Each needs this version of mmdesk and enough memory.",
            address=address,
        )
        raise scheduler_refusal(message) from error
    except (OSError, CancelledError) as error:
        raise _no_answer(address) from error


def _no_answer(address: str) -> InputError:
    return scheduler_refusal(
        msg("No scheduler answered at {address} within 5 seconds. Check that it runs.", address=address)
    )


def scheduler_refusal(problem: Message) -> InputError:
    return InputError(msg("{label} ({name}): {fault}", label=SCHEDULER, name="scheduler", fault=problem), "scheduler")
