"""The fonts and Matplotlib settings of each theme."""

from typing import Any

import pylopdf_fonts_zh_cn as chinese_fonts
from matplotlib import font_manager

from mmdesk.charts.palette import INK, Theme
from mmdesk.report.style import ChartEdits

_FONTS = {"serif": ["STIXGeneral", "Noto Serif SC", "DejaVu Sans"], "sans": ["DejaVu Sans", "Noto Sans SC"]}

# On import, which the window does in the background.
font_manager.fontManager.addfont(chinese_fonts.serif_path())
font_manager.fontManager.addfont(chinese_fonts.sans_path())


def settings(theme: Theme, edits: ChartEdits) -> dict[Any, Any]:
    return {
        "font.family": _FONTS[edits.font or theme.font],
        "font.size": edits.font_size or theme.font_size,
        "text.hinting": "no_hinting",  # So that text has one width at every resolution.
        "axes.titlesize": "medium",
        "axes.linewidth": 0.7,
        "axes.edgecolor": INK,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-4, 7),
        "date.converter": "auto",
        "lines.linewidth": theme.line_width,
        "lines.markersize": 4,
        "figure.constrained_layout.wspace": 0.06,
        "hatch.linewidth": 0.4,
        "grid.color": "#e0e0e0",
        "grid.linewidth": 0.5,
        "xtick.major.width": 0.7,
        "ytick.major.width": 0.7,
        "xtick.major.size": 3,
        "ytick.major.size": 3,
        "legend.frameon": False,
        "legend.columnspacing": 1.4,
        "legend.handletextpad": 0.5,
        "agg.path.chunksize": 10_000,
        # Mathtext has no font fallback, so Chinese borrows its typewriter slot: see `typeset`.
        "mathtext.fontset": "custom",
        "mathtext.rm": "STIXGeneral",
        "mathtext.it": "STIXGeneral:italic",
        "mathtext.bf": "STIXGeneral:bold",
        "mathtext.bfit": "STIXGeneral:italic:bold",
        "mathtext.cal": "STIXGeneral:italic",
        "mathtext.sf": "DejaVu Sans",
        "mathtext.tt": "Noto Serif SC",
        "mathtext.fallback": "stix",
        # Type 42 would declare the OpenType Chinese font as TrueType.
        "pdf.fonttype": 3,
        "svg.fonttype": "path",
        "svg.hashsalt": "mmdesk",
    }
