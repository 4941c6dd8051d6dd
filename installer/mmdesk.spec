# PyInstaller's recipe for the bundle. installer/build.py runs it in an environment of its own.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)

datas, binaries, hidden = copy_metadata("mmdesk", recursive=True), [], []
# mmdesk's sources go in as files too: the submission pack hands them to the judges.
for package in ("mmdesk", "docx", "pypandoc", "xgboost", "chardet", "rjieba"):
    found = collect_all(package, exclude_datas=["**/__pycache__"], filter_submodules=lambda name: "testing" not in name)
    datas, binaries, hidden = datas + found[0], binaries + found[1], hidden + found[2]
datas += collect_data_files("pylopdf_fonts_zh_cn") + collect_data_files("dask")
datas += collect_data_files("qtawesome", includes=["__init__.py", "fonts/materialdesignicons6*"], include_py_files=True)
hidden += [f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg", "qtagg")]
hidden += collect_submodules("pyarrow", filter=lambda name: "tests" not in name and "cuda" not in name)

analysis = Analysis(
    [str(HERE / "entry.py")],
    datas=datas,
    binaries=binaries,
    hiddenimports=hidden,
    excludes=["tkinter", "pytest", "IPython", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtNetwork"],
)
code = PYZ(analysis.pure)
icon = str(HERE / "mmdesk.ico") if sys.platform == "win32" else None
programs = [EXE(code, analysis.scripts, exclude_binaries=True, name="mmdesk", console=False, icon=icon)]
if sys.platform == "win32":
    # A Windows program has a console or has none, so the commands get a program of their own.
    programs.append(EXE(code, analysis.scripts, exclude_binaries=True, name="mmdesk-cli", console=True, icon=icon))
COLLECT(*programs, analysis.binaries, analysis.datas, name="mmdesk")
