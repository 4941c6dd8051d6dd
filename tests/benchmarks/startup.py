"""From starting the process to the first paint, and to a form that is usable. Run it with a display."""

import os
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.harness import Figure

BARE = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Window(QMainWindow):
    def paintEvent(self, event):
        print(flush=True)
        os._exit(0)
application = QApplication([])
window = Window()
window.resize(1366, 768)
window.show()
application.exec()
"""
OURS = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from mmdesk import cli
from mmdesk.gui.launch import Frame

def use(frame):
    desk = frame.centralWidget()
    desk.methods.search.setText("topsis")
    desk.methods.search.returnPressed.emit()
    frame.repaint()
    print(desk.form.method.id, flush=True)
    QApplication.exit()

paint, run = Frame.paintEvent, QApplication.exec
def first_paint(frame, event):
    paint(frame, event)
    if not hasattr(Frame, "shown"):
        Frame.shown = frame
        print(flush=True)
Frame.paintEvent = first_paint
QApplication.exec = lambda _: (QTimer.singleShot(0, lambda: use(Frame.shown)), run())[1]
sys.argv = ["mmdesk"]
cli.main()
"""


def seconds_to_each_line(program, home):
    start = time.perf_counter()
    environment = os.environ | {"MMDESK_HOME": home, "LC_ALL": "zh_CN.UTF-8"}
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment) as process:
        return [time.perf_counter() - start for _ in process.stdout]


def measure():
    with tempfile.TemporaryDirectory() as home:
        rounds = [seconds_to_each_line(BARE, home) + seconds_to_each_line(OURS, home) for _ in range(7)]
    bare, painted, usable = map(min, zip(*rounds, strict=True))
    for name, mine, most in (("first paint", painted, 3), ("tree and form usable", usable, 7)):
        yield Figure(
            f"{name}, times a bare window", mine / bare, at_most=most, detail=f"{mine:.2f} s against {bare:.2f} s"
        )
