"""Shares work among threads. Worker processes would outlive an engine that is killed."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mmdesk.engine.progress import SILENT, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_WORTH_SHARING = 1_000


def thread_count(rows: int) -> int:
    """One for a small job, which is mostly Python and gains nothing. Of three or more cores, the window keeps one."""
    if rows < _WORTH_SHARING:
        return 1
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(1, int(limit))
    cores = os.cpu_count() or 1
    return cores - 1 if cores > 2 else cores


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], threads: int, progress: Progress = SILENT
) -> list[Result]:
    if threads == 1 or len(items) == 1:
        return [work(item) for item in progress.each(items)]
    pool = ThreadPoolExecutor(threads)
    try:
        return [future.result() for future in progress.each([pool.submit(work, item) for item in items])]
    finally:
        pool.shutdown(cancel_futures=True)
