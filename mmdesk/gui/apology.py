"""What the user sees of an error that is our fault."""

import contextlib
import platform
import sys
import traceback
from datetime import datetime
from importlib.metadata import version

from PySide6.QtWidgets import QMessageBox, QWidget

from mmdesk.gui.dialogs import tell
from mmdesk.gui.preferences import home
from mmdesk.i18n import tr

_LARGEST_LOG = 1_000_000


def catch_unexpected_errors(window: QWidget) -> None:
    sys.excepthook = lambda _type, error, _traceback: apologize(window, error)


def apologize(window: QWidget, error: BaseException) -> None:
    details = f"mmdesk {version('mmdesk')}, {platform.platform()}\n{''.join(traceback.format_exception(error))}"
    log = home() / "errors.log"
    with contextlib.suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        is_full = log.exists() and log.stat().st_size > _LARGEST_LOG
        with log.open("w" if is_full else "a", encoding="utf-8") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {details}\n")
    # An error in painting repeats, and one apology is enough.
    if not any(box.isVisible() and box.detailedText() for box in window.findChildren(QMessageBox)):
        text = tr(
            "Sorry, something went wrong inside mmdesk. Your work is safe. "
            "You can copy the details below; they are also in {log}.",
            log=str(log),
        )
        tell(window, text, details)
