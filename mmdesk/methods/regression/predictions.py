"""What a model predicts for a study's rows: as values, as tables in the report, and as columns to keep."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.inputs import Rows
from mmdesk.methods.regression.study import UNSEEN, Feature, Study
from mmdesk.methods.statistics.significance import interval_cells
from mmdesk.report import Block, Cells, Report, TableBlock
from mmdesk.report.outputs import Output
from mmdesk.tables import Table
from mmdesk.tables.snapshot import unique_name

RESIDUAL = msg("Residual")
_FEATURES_SHOWN = 6
_INTERVALS_NOTE = msg("The limits are those of a prediction interval, for a single new observation.")


@dataclass(frozen=True)
class Predictions:
    """Every array has an entry for each of the study's rows."""

    study: Study
    features: Sequence[Feature]
    values: Any
    intervals: np.ndarray | None = None
    alpha: float = 0.05
    extras: Sequence[Cells] = ()
    has_residuals: bool = True
    exposure: str | None = None
    """A column that is no feature, yet scales every prediction."""

    @property
    def fitted(self) -> np.ndarray:
        return self.values[: self.study.n]

    def by_row(self, values: Any) -> Any:
        """In the order of the input table."""
        study = self.study
        rows = Rows(study.inputs, np.r_[study.fitted.positions, study.unanswered.positions])
        return rows.spread(self._cells(values)[: rows.n])

    def report(self, data: dict[str, Any], blocks: Sequence[Block | None], outputs: Sequence[Output] = ()) -> Report:
        """The method's own values and blocks, with the predictions added and their warnings raised."""
        self._warn()
        study, outcomes = self.study, self._outcomes()
        data = {"n": study.n, **data, "predictions": self.by_row(self.values)}
        data["new_predictions"] = self._for_new_rows(self.values)
        if self.intervals is not None:
            data["prediction_intervals"] = self.by_row(self.intervals)
            data["new_prediction_intervals"] = self._for_new_rows(self.intervals)
        whole = study.inputs.all_rows()
        columns = [whole.column(outcome.header, self.by_row(outcome.values)) for outcome in outcomes]
        if self.has_residuals:
            columns.append(study.fitted.column(RESIDUAL, study.y - self.fitted))
        shown = [block for block in blocks if block is not None]
        return Report(
            data, [*shown, *self._tables(outcomes)], columns, table=self._new_table(outcomes), outputs=outputs
        )

    def summary(self) -> Message | None:
        count = self.study.size - self.study.n
        if count == 1 and self.has_residuals and self._is_known[-1] and np.isfinite(self.values[-1]):
            return msg("The prediction for the remaining row is {value}.", value=float(self.values[-1]))
        return msg("Predictions for {count} further {count:row|rows} are listed below.", count=count) if count else None

    @cached_property
    def _is_known(self) -> np.ndarray:
        is_known = np.ones(self.study.size, dtype=bool)
        for feature in self.features:
            if feature.levels:
                is_known &= feature.values != UNSEEN
        return is_known

    def _cells(self, values: Any) -> Any:
        if isinstance(values, np.ndarray) and values.ndim == 2:
            is_missing = ~(self._is_known & np.isfinite(values).all(axis=1))
            return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), 2, mask=pa.array(is_missing))
        if isinstance(values, np.ndarray):
            return pa.array(values, mask=~(self._is_known & np.isfinite(values)))
        return values.take(pa.array(np.arange(len(values)), mask=~self._is_known))

    def _for_new_rows(self, values: Any) -> Any:
        new = self.study.new
        return None if new is None else new.spread(self._cells(values)[self.study.size - new.n :])

    def _outcomes(self) -> list[Cells]:
        outcomes = [Cells(msg("Predicted {target}", "regression", target=self.study.target), self.values)]
        if self.intervals is not None:
            outcomes += interval_cells(self.intervals[:, 0], self.intervals[:, 1], self.alpha)
        return [*outcomes, *self.extras]

    def _predicted_parts(self) -> Iterator[tuple[Rows, slice]]:
        start = self.study.n
        for rows in self.study.parts[1:]:
            yield rows, slice(start, start + rows.n)
            start += rows.n

    def _tables(self, outcomes: Sequence[Cells]) -> Iterator[TableBlock]:
        for rows, part in self._predicted_parts():
            cells = [Cells(msg("Row"), rows.row_numbers)]
            names = [self.study.label, *(each.name for each in self.features[:_FEATURES_SHOWN]), self.exposure]
            shown = [name for name in dict.fromkeys(names) if name and name in rows.inputs.table]
            cells += [Cells(name, rows.cells(name), "full") for name in shown]
            cells += [replace(outcome, values=self._cells(outcome.values)[part]) for outcome in outcomes]
            note = None if self.intervals is None else _INTERVALS_NOTE
            if rows is self.study.new:
                yield TableBlock("new_predictions", msg("Predictions for the second table"), cells, note)
            else:
                title = msg("Predictions for the rows with no value of {target}", target=self.study.target)
                yield TableBlock("predictions", title, cells, note)

    def _new_table(self, outcomes: Sequence[Cells]) -> Table | None:
        if self.study.new is None:
            return None
        inputs = self.study.new.inputs
        added = [
            inputs.all_rows().column(
                unique_name(inputs.say(outcome.header), inputs.table), self._for_new_rows(outcome.values)
            )
            for outcome in outcomes
        ]
        return inputs.table.with_columns([*inputs.table.columns, *added])

    def _warn(self) -> None:
        n = self.study.n
        if self.study.size == n:
            return
        outside, unseen = [], []
        for feature in self.features:
            if feature.levels is None:
                low, high = feature.values[:n].min(), feature.values[:n].max()
                if rows := self._named((feature.values < low) | (feature.values > high)):
                    text = msg(
                        "“{column}” runs from {low} to {high} in the fitted rows, and lies outside that in {rows}.",
                        column=feature.name,
                        low=low,
                        high=high,
                        rows=rows,
                    )
                    outside.append(text)
            elif rows := self._named(feature.values == UNSEEN):
                unseen.append(
                    msg("“{column}” has a level that no fitted row has in {rows}.", column=feature.name, rows=rows)
                )
        if outside:
            advice = msg("Such predictions assume that the same relation holds out there.")
            self.study.inputs.warn("extrapolation", sentences(*outside[:3], advice))
        if unseen:
            self.study.inputs.warn("unseen_level", sentences(*unseen[:3], msg("No prediction is made there.")))

    def _named(self, chosen: np.ndarray) -> list[Text]:
        names: list[Text] = []
        for rows, part in self._predicted_parts():
            if numbers := rows.row_numbers[chosen[part]].tolist():
                text = msg("{count:row|rows} {numbers}", count=len(numbers), numbers=listing(numbers, 5))
                names.append(msg("{rows} of the second table", rows=text) if rows is self.study.new else text)
        return names
