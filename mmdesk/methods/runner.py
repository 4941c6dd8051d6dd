"""The one door to every method, for scripts and for the engine alike."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mmdesk.engine.progress import SILENT, Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Language, msg
from mmdesk.methods.catalog import find_method
from mmdesk.methods.inputs import Inputs
from mmdesk.report import Report
from mmdesk.tables import Table


def run_method(
    method_id: str,
    table: Table | None,
    options: Mapping[str, Any],
    language: Language = "en",
    progress: Progress = SILENT,
) -> Report:
    method = find_method(method_id)
    if table is None and method.table == "required":
        raise InputError(msg("{method} needs a table. Open a file, or use the example.", method=method.name))
    inputs = Inputs(Table.of([]) if table is None else table, language)
    report = method.run(inputs, method.options.parse(options, inputs.table), progress)
    return replace(report, method_id=method.id, title=report.title or method.name, warnings=tuple(inputs.warnings))
