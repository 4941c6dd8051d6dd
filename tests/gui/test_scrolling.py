"""A pane's content keeps one width, so that its height and the scroll bar cannot chase each other."""

import pytest
from PySide6.QtWidgets import QLabel

from mmdesk.gui.results.page_view import PageView
from mmdesk.gui.widgets import Scroller, holder, stack
from mmdesk.project.pages import Page
from mmdesk.report import Reading, Style

MOST_RESIZES = 50


class ShorterWhenNarrower(QLabel):
    """As a chart is, and some tables."""

    resizes = 0

    def resizeEvent(self, event):
        self.resizes += 1
        if self.resizes < MOST_RESIZES:  # A failure should not overflow the stack.
            self.setFixedHeight(self.width())


@pytest.mark.parametrize("height", [392, 395, 398])
def test_content_at_the_edge_of_needing_the_bar_settles(app, height):
    pane, content = Scroller(), ShorterWhenNarrower()
    app.qtbot.addWidget(pane)
    pane.setWidget(holder(stack(content)))
    pane.resize(400, height)
    pane.show()
    app.qtbot.wait(50)

    assert content.resizes < 10


def test_a_report_is_as_wide_with_the_bar_as_without(app):
    page = PageView(app.session, app.workbench.controls.exporting, "", Page("t", [Reading("word " * 300)]), Style())
    app.qtbot.addWidget(page)
    page.show()
    seen = {}
    for height in (700, 100):
        page.resize(600, height)
        app.qtbot.wait(50)
        seen[page.verticalScrollBar().isEnabled()] = page.widget().width()

    assert seen[True] == seen[False]
