"""A result as plain data: it crosses processes, is saved, and changes language or style without being run again."""

from mmdesk.report.blocks import Block, Caution, Cells, Formula, Reading, Remark, TableBlock
from mmdesk.report.chart import Axis, Chart, Panel
from mmdesk.report.outputs import Output, Weights
from mmdesk.report.result import Report
from mmdesk.report.style import ChartEdits, Style

__all__ = [
    "Axis",
    "Block",
    "Caution",
    "Cells",
    "Chart",
    "ChartEdits",
    "Formula",
    "Output",
    "Panel",
    "Reading",
    "Remark",
    "Report",
    "Style",
    "TableBlock",
    "Weights",
]
