import importlib
import subprocess
import sys
from pathlib import Path


def all_benchmarks():
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return [module.stem for module in modules if "\ndef measure(" in module.read_text("utf-8")]


def main(names):
    if len(names) == 1:
        for figure in importlib.import_module(f"tests.benchmarks.{names[0]}").measure():
            print(figure, flush=True)
        return
    # A process each, so that no benchmark inherits another's threads, caches or libraries.
    for name in names or all_benchmarks():
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, "-m", "tests.benchmarks", name], check=False)


if __name__ == "__main__":
    main(sys.argv[1:])
