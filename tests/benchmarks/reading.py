"""Opening large files, every check included."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import mmdesk
from tests.benchmarks.data import mixed_frame
from tests.benchmarks.harness import Figure, slowdown, speedup

PEAK = """
import re, sys, mmdesk
mmdesk.read(sys.argv[1])
print(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for encoding in ("utf-8", "gb18030"):
            path = Path(folder) / f"{encoding}.csv"
            mixed_frame(1_000_000).to_csv(path, index=False, encoding=encoding)
            yield from text_file(path, encoding)
        book = Path(folder) / "a.xlsx"
        mixed_frame(100_000).to_excel(book, index=False)
        name = "100,000 x 20 .xlsx against pandas with openpyxl"
        yield speedup(name, lambda: mmdesk.read(book), lambda: pd.read_excel(book, engine="openpyxl"), 6, rounds=1)


def text_file(path, encoding):
    name = f"1,000,000 x 20 .csv in {encoding}"
    yield slowdown(f"{name} against pandas", lambda: mmdesk.read(path), lambda: pd.read_csv(path, encoding=encoding), 2)
    if sys.platform == "linux":
        peak = int(subprocess.check_output([sys.executable, "-c", PEAK, path])) * 1024
        size = path.stat().st_size
        detail = f"{peak / 1e6:.0f} MB for {size / 1e6:.0f} MB"
        yield Figure(f"{name}, the process's peak memory over the file's size", peak / size, at_most=5, detail=detail)
