import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path


def main(names):
    if len(names) == 1:
        for figure in importlib.import_module(f"tests.benchmarks.{names[0]}").measure():
            print(figure, flush=True)
        return
    folder = Path(__file__).parent
    modules = [module.name for module in pkgutil.iter_modules([str(folder)])]
    # A process each, so that no benchmark inherits another's threads, caches or libraries.
    for name in names or [name for name in modules if "\ndef measure(" in (folder / f"{name}.py").read_text("utf-8")]:
        print(f"\n{name}", flush=True)
        subprocess.run([sys.executable, "-m", "tests.benchmarks", name], check=False)


if __name__ == "__main__":
    main(sys.argv[1:])
