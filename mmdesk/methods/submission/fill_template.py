from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method, Sample
from mmdesk.methods.examples import SampleFile
from mmdesk.methods.submission.placement import Placement, place_results
from mmdesk.methods.submission.template_options import Options
from mmdesk.report import Cells, Reading, Report, TableBlock
from mmdesk.report.files import MadeFile
from mmdesk.report.packed_values import PackedValues
from mmdesk.tables.template import address, fill_workbook, has_formulas, open_template


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    template = options.template
    for name in (options.value, *(options.columns or ())):
        if name and inputs.is_numeric(name):
            inputs.numbers(name)  # Refuses a stray word among the numbers, which would be handed in as text.
    placement = place_results(inputs.table, options, open_template(template.content))
    if placement.unmatched:
        message = msg(
            "The template has no cell for the results labeled {labels}. "
            "Pair those labels with the template's, or choose another block.",
            labels=listing(f"“{label}”" for label in placement.unmatched),
        )
        raise InputError(message, "pairs")
    if not placement.cells:
        raise InputError(msg("No result has a cell in this block. Check the block and the label columns."), "block")
    filled = fill_workbook(template.content, placement.cells)
    if has_formulas(template.content):
        text = msg(
            "The template has formulas. "
            "Open the filled file in Excel or WPS and save it once, to bring them up to date."
        )
        inputs.warn("template_has_formulas", text)
    written = {sheet: len(cells) for sheet, cells in placement.cells.items()}
    reading = sentences(
        msg(
            "{count} {count:cell|cells} of {name} {count:was|were} filled and read back as a check. Sheets: {sheets}.",
            count=sum(written.values()),
            name=template.name,
            sheets=listing(written),
        ),
        msg("Press “Save the file” to get the filled copy."),
    )
    cells = {
        sheet: {address(place): value for place, value in values.items()} for sheet, values in placement.cells.items()
    }
    return Report(
        {"written": written, "cells": PackedValues.of(cells)},
        [Reading(reading), _cell_table(placement)],
        outputs=[MadeFile(template.name, filled)],
    )


def _cell_table(placement: Placement) -> TableBlock:
    entries = [entry for entry, _ in placement.placed]
    cells = [
        Cells(msg("Sheet"), [entry.sheet for entry in entries]),
        Cells(msg("Cell"), [address(place) for _, place in placement.placed]),
        Cells(msg("Row label"), [entry.down for entry in entries]),
        Cells(msg("Column label"), [entry.across for entry in entries]),
        Cells(msg("Value"), [entry.value for entry in entries], "full"),
    ]
    return TableBlock("cells", msg("Where each result went"), cells)


METHOD = Method(
    id="fill_template",
    name=msg("Fill a result template"),
    summary=msg("Writes your results into the organizers' workbook by their labels, and changes nothing else in it."),
    aliases=("result.xlsx", "模板", "附件", "结果文件", "填表"),
    options=Options,
    run=run,
    examples=[
        Example(
            {
                "row_label": "Route",
                "column_label": "Week",
                "value": "Tons",
                "sheet_column": "Year",
                "template": SampleFile("result_template.xlsx"),
                "sheet": "2025",
                "block": "A1:E5",
            },
            Sample(
                "shipping_plan",
                msg("A shipping plan"),
                words=(msg("Year"), msg("Route", "line"), msg("Week"), msg("Tons")),
            ),
        )
    ],
)
