"""The peak memory of a group summary over CSV files of 2 GB and 4 GB, each in a fresh process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.harness import Figure
from tests.benchmarks.table_steps import sales

GIGABYTE = 10**9
PROGRAM = """
import sys, mmdesk
options = {"group": ["item"], "time": "day", "columns": ["kg", "price"], "statistics": ["sum", "mean", "std", "max"]}
print(mmdesk.run("group_summary", sys.argv[1], **options).data["n"])
"""


def summarize(path):
    """The peak in GB, the rows read, and the seconds."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-c", PROGRAM, str(path)], stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.01)
        return peak / GIGABYTE, int(child.stdout.read()), time.perf_counter() - started


def measure(sizes=(2, 4)):
    header, body = sales(500_000).to_csv(index=False).encode().split(b"\n", 1)
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sales.csv"
        path.write_bytes(header + b"\n")
        for size in sizes:
            with path.open("ab") as file:
                while file.tell() < size * GIGABYTE:
                    file.write(body)
            peak, rows, seconds = summarize(path)
            peaks.append(peak)
            yield Figure(f"Peak GB over a {size} GB file", peak, at_most=1, detail=f"{rows} rows in {seconds:.0f} s")
    yield Figure("Peak over the larger file, times that over the smaller", peaks[1] / peaks[0], at_most=1.05)
