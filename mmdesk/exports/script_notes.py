"""What stands before and after the steps of an exported script: how to run it, and the algorithms' source."""

import platform
import textwrap
from importlib.metadata import version

from mmdesk.exports.checking import Checked
from mmdesk.exports.literals import comment, paragraph
from mmdesk.exports.replay import NO_CHARTS_FLAG
from mmdesk.exports.script import RULE, Script
from mmdesk.exports.sources import Needs, algorithms
from mmdesk.i18n import msg
from mmdesk.report import Style


def with_notes(script: Script, needs: Needs, checked: Checked, style: Style) -> str:
    return "\n".join([*_preamble(script, needs, style), "", script.code, *_appendix(checked, style)])


def _preamble(script: Script, needs: Needs, style: Style) -> list[str]:
    files = sorted({*script.raw_files.values(), *(file.name for file in script.large_files)})
    about = [
        msg("Reproduces every result, from the raw files on. Numbers and charts are written to the folder “results”."),
        msg("Run with {flag}, it leaves the charts out and is much quicker.", flag=NO_CHARTS_FLAG),
        *([msg("Put these files beside it: {files}.", files=files)] if files else []),
        msg(
            "It calls the package mmdesk, which the submission pack holds: the mathematics is in mmdesk/core. "
            "A setting that a step does not name has its default."
        ),
        msg(
            "Made with mmdesk {version} on Python {python}, with:",
            version=version("mmdesk"),
            python=platform.python_version(),
        ),
    ]
    libraries = textwrap.wrap(", ".join(needs.requirements()), 90, break_on_hyphens=False)
    return [
        "# -*- coding: utf-8 -*-",  # The first line is ours, since Python reads "coding:" in the first two.
        *(line for text in about for line in paragraph(style.say(text))),
        *(comment(f"    {line}") for line in libraries),
    ]


def _appendix(checked: Checked, style: Style) -> list[str]:
    """As code, so that it is typeset as code. The script ends before it."""
    lines = []
    for module, source in algorithms(checked.called).items():
        heading = msg("Appendix: the algorithms in {module}", module=f"{module.replace('.', '/')}.py")
        lines += ["", RULE, comment(style.say(heading)), RULE, source, ""]
    end = msg("The script ends here. What follows is for reading: the source of the functions that the steps called.")
    return [*paragraph(style.say(end)), "raise SystemExit", "", *lines] if lines else []
