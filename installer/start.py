"""Sets mmdesk up in `.venv` and starts it. It needs only Python's standard library.

python3 installer/start.py            opens the window
python3 installer/start.py run ...    passes any other arguments to `mmdesk`
python3 installer/start.py --test     runs the tests; further arguments go to pytest
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "mmdesk-installed"

# What Qt loads on Linux, and the Debian or Ubuntu package that holds it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
}
WINDOW_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}
COMMANDS = ("methods", "run", "show", "update", "export")


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mmdesk needs Python 3.11 or later. / mmdesk 需要 Python 3.11 或更高版本。")
    first = arguments[0] if arguments else ""
    if first == "--test":
        provide_libraries(QT_LIBRARIES)
        install(with_tools=True)
        return subprocess.call([str(PYTHON), "-m", "pytest", "-q", "-n", "auto", *arguments[1:]], cwd=ROOT)
    if first not in COMMANDS and not first.startswith("-"):
        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        provide_libraries(QT_LIBRARIES | WINDOW_LIBRARIES if has_display else QT_LIBRARIES)
    install(with_tools=False)
    command = [str(PYTHON), "-P", "-m", "mmdesk", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


def install(*, with_tools: bool) -> None:
    """Does nothing when the pinned versions are already in place."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(recipe + os.fsencode(ROOT)).hexdigest()
    wanted = f"{digest} tools" if with_tools else digest
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text().startswith(wanted):
        return
    print("Setting up mmdesk; this takes a few minutes, once. / 正在安装，首次需要几分钟。", file=sys.stderr)
    target = ".[test,lint]" if with_tools else "."
    steps = [
        [sys.executable, "-m", "venv", str(VENV)],
        [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-c", "constraints.txt", "-e", target],
        [str(PYTHON), "-m", "compileall", "-q", "mmdesk"],
        # Builds Matplotlib's font cache now, so that the first chart does not wait for it.
        [str(PYTHON), "-c", "import matplotlib.font_manager"],
    ]
    for step in steps:
        if subprocess.call(step, cwd=ROOT, stdout=sys.stderr):
            sys.exit("Set-up failed: see the lines above, then try again. / 安装失败，请查看上面的信息后重试。")
    STAMP.write_text(wanted)


def provide_libraries(libraries: dict[str, str]) -> None:
    if sys.platform != "linux":
        return
    missing = [package for library, package in libraries.items() if not can_load(library)]
    if not missing:
        return
    command = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    if os.geteuid() == 0 and shutil.which("apt-get"):
        subprocess.call(["apt-get", "update"], stdout=sys.stderr)
        if subprocess.call(command, stdout=sys.stderr) == 0:
            return
    sys.exit(f"Qt needs some system libraries. Run: / Qt 缺少系统库，请运行：\n\n    sudo {' '.join(command)}\n")


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
