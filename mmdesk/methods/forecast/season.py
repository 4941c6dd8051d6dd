"""The length of the season: typed, read from the time column, or found in the data."""

from dataclasses import dataclass

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, msg, sentences
from mmdesk.methods import Inputs, fields
from mmdesk.methods.forecast.series import Series

SEASON_LENGTH = msg("Season length")
PERIOD = fields.Integer(
    SEASON_LENGTH,
    msg("Points in a season: 12 for months, 4 for quarters, 7 for days, 1 for none."),
    at_least=1,
    at_most=366,
)
_TICKS_IN_A_YEAR = {"month": 12, "quarter": 4, "year": 1}
_MOST_WORK = 2_000_000


@dataclass(frozen=True)
class Season:
    found: int
    is_detected: bool
    n: int

    @property
    def needed(self) -> int:
        return 2 * self.found + 4

    @property
    def period(self) -> int:
        return self.found if self.n >= self.needed else 1

    def shortfall(self) -> Message:
        return msg(
            "A season of {period} needs at least {needed} points, and there are {n}.",
            period=self.found,
            needed=self.needed,
            n=self.n,
        )

    def warn(self, inputs: Inputs) -> None:
        if self.period < self.found:
            inputs.warn("too_short_for_season", sentences(self.shortfall(), msg("So no season was modeled.")))
        elif self.is_detected and self.period > 1:
            text = msg(
                "The data repeat every {period} points, which was taken as the season length.", period=self.period
            )
            inputs.warn("period_detected", text)

    def refuse_if_absent(self, field: str) -> None:
        """For when the user has asked for a seasonal model."""
        if self.period == 1:
            problem = (
                self.shortfall() if self.found > 1 else msg("A seasonal model needs a season length (period) above 1.")
            )
            raise InputError(problem, field)


def find_season(series: Series, values: np.ndarray, typed: int | None) -> Season:
    """`values` are the series or, in the hold-out check, only its earlier part."""
    if typed is not None:
        season = Season(typed, False, len(values))
        if season.period < typed:
            raise InputError(season.shortfall(), "period")
        if typed * len(values) > _MOST_WORK:
            message = msg(
                "With a season of {period}, use at most {most} points.", period=typed, most=_MOST_WORK // typed
            )
            raise InputError(message, "period")
        return season
    per_year = _TICKS_IN_A_YEAR.get(series.timeline.unit)
    if per_year is None:
        return Season(core.detect_period(values), True, len(values))
    return Season(round(per_year / series.step) if per_year % series.step == 0 else 1, False, len(values))
