"""Builds the self-contained bundle into `dist/mmdesk`: `python3 installer/build.py`.

On Windows, with Inno Setup installed, it also builds `dist/mmdesk-setup.exe`.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "build"
BUNDLE = ROOT / "dist" / "mmdesk"
PYTHON = WORK / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LICENSE_WORDS = ("licen", "copying", "notice", "copyright", "ofl")


def main() -> None:
    shutil.rmtree(WORK / "lib", ignore_errors=True)  # Else setuptools would pack modules that were since deleted.
    run(sys.executable, "-m", "venv", WORK / "venv")
    # A regular install: from an editable one, the frozen program does not start.
    run(PYTHON, "-m", "pip", "install", "-c", "constraints.txt", ".", "pyinstaller")
    run(PYTHON, "-m", "pip", "install", "--no-deps", "--force-reinstall", ".")
    spec = ROOT / "installer" / "mmdesk.spec"
    folders = ("--distpath", BUNDLE.parent, "--workpath", WORK / "work")
    run(PYTHON, "-P", "-m", "PyInstaller", "--noconfirm", *folders, spec, cwd=WORK)
    copy_licenses(BUNDLE / "licenses")
    size = sum(path.lstat().st_size for path in BUNDLE.rglob("*"))
    print(f"Built {BUNDLE}, {size / 1e6:.0f} MB")
    usual_place = Path(os.environ.get("PROGRAMFILES(X86)", "")) / "Inno Setup 6"
    compiler = shutil.which("iscc") or shutil.which("iscc", path=usual_place)
    if os.name == "nt" and compiler:
        version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
        run(compiler, f"/DVersion={version}", ROOT / "installer" / "windows.iss")


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    subprocess.run(command, cwd=cwd, check=True)


def copy_licenses(folder: Path) -> None:
    """Each library's description and license files, and the notices of what has none in its package."""
    for library in distributions(path=[str(path) for path in (WORK / "venv").rglob("site-packages")]):
        for file in library.files or ():
            if file.name == "METADATA" or (
                file.name.lower().startswith(LICENSE_WORDS) and file.suffix not in (".py", ".pyc")
            ):
                target = folder / library.name / "_".join(file.parts[1:])
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(str(file.locate()), target)
    shutil.copyfile(ROOT / "installer" / "NOTICE.txt", folder / "NOTICE.txt")


if __name__ == "__main__":
    main()
