"""Small parts that every view uses. Each shows text as it is, so a user's `<b>` or `&` is never markup."""

import html
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from mmdesk.gui.theme import colors, icon
from mmdesk.i18n import Text

STRETCH = None
Part = QWidget | QLayout | None


def label(text: Text = "", role: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setText(str(text))
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)  # Else one long name would widen the whole pane.
    return made


def tip(text: Text) -> str:
    return f"<qt>{html.escape(str(text)).replace(chr(10), '<br>')}</qt>"


def no_mnemonic(text: Text) -> str:
    return str(text).replace("&", "&&")


def button(text: Text, on_click: Callable[[], Any], glyph: str = "", *, primary: bool = False) -> QPushButton:
    made = QPushButton(no_mnemonic(text), autoDefault=False)
    made.setProperty("role", "primary" if primary else "")
    if glyph:
        made.setIcon(icon(glyph, "white" if primary else None))
    made.clicked.connect(lambda: on_click())
    return made


def tool(glyph: str, text: Text, on_click: Callable[[], Any]) -> QToolButton:
    made = QToolButton()
    made.setToolTip(tip(text))
    made.setAccessibleName(str(text))
    made.setIcon(icon(glyph))
    made.clicked.connect(lambda: on_click())
    return made


def link(text: Text, on_click: Callable[[], Any]) -> QToolButton:
    made = QToolButton()
    made.setText(no_mnemonic(text))
    made.setProperty("role", "link")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: on_click())
    return made


def add_action(
    owner: QWidget,
    text: Text,
    on_trigger: Callable[[], Any],
    glyph: str = "",
    keys: QKeySequence.StandardKey | str | None = None,
    *,
    enabled: bool = True,
) -> QAction:
    action = QAction(no_mnemonic(text), owner)
    action.setEnabled(enabled)
    # Else macOS would take any entry that starts with a word such as 设置 for its own Preferences.
    action.setMenuRole(QAction.MenuRole.NoRole)
    if glyph:
        action.setIcon(icon(glyph))
    if isinstance(keys, str):
        action.setShortcut(QKeySequence(keys))
    elif keys is not None:
        action.setShortcuts(keys)
    action.triggered.connect(lambda: on_trigger())
    owner.addAction(action)
    return action


def popup_menu(owner: QWidget) -> QMenu:
    menu = QMenu(owner)
    menu.aboutToHide.connect(menu.deleteLater)
    return menu


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def stack(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, margin, spacing)
    return layout


def holder(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


class Scroller(QScrollArea):
    """It always keeps room for its bar, which shows only when there is something to scroll.

    Else content that is shorter when narrower would have Qt add and drop the bar until the stack overflows.
    """

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setEnabled(False)
        self.verticalScrollBar().rangeChanged.connect(self._follow_range)

    def _follow_range(self, least: int, most: int) -> None:
        self.verticalScrollBar().setEnabled(most > least)


def soon(owner: QWidget, act: Callable[[], Any]) -> None:
    """On the event loop's next turn, if `owner` is still there. `QTimer.singleShot` may never let go of `act`."""
    timer = QTimer(owner, singleShot=True)
    timer.timeout.connect(lambda: act())
    timer.timeout.connect(timer.deleteLater)
    timer.start(0)


def clear(layout: QLayout) -> None:
    while layout.count() and (item := layout.takeAt(0)):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def banner(text: Text, *actions: QWidget, warning: bool = False) -> QFrame:
    glyph = QLabel()
    paint = (
        icon("mdi6.alert-outline", colors().caution) if warning else icon("mdi6.information-outline", colors().accent)
    )
    glyph.setPixmap(paint.pixmap(17))
    layout = row(glyph, label(text), *actions, spacing=8)
    layout.setStretch(1, 1)
    layout.setContentsMargins(10, 5, 6, 5)
    return holder(layout, "warning" if warning else "info")


def empty_state(glyph: str, title: Text, hint: Text, *extras: Part) -> QFrame:
    picture = QLabel()
    picture.setPixmap(icon(glyph, colors().faint).pixmap(52))
    lines = [picture, label(title, "heading"), label(hint, "muted")]
    for line in lines:
        line.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return holder(stack(STRETCH, *lines, *extras, STRETCH, margin=24, spacing=10), "paper")


class Chooser(QComboBox):
    """A drop-down list of any Python values. The wheel scrolls the form, and never changes the choice."""

    def __init__(self, choices: Mapping[Any, Text] | None = None, current: Any = None) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(16)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for value, text in (choices or {}).items():
            self.add(value, text)
        self.choose(current)

    def add(self, value: Any, text: Text, glyph: str = "") -> None:
        self._values.append(value)
        self.addItem(str(text))
        if glyph:
            self.setItemIcon(self.count() - 1, icon(glyph))

    def clear(self) -> None:
        super().clear()
        self._values = []

    def offers(self, value: Any) -> bool:
        return value in self._values

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def choose(self, value: Any) -> None:
        if value in self._values:
            self.setCurrentIndex(self._values.index(value))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 520))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
