"""How tests are written in tables and sentences."""

from typing import Any

from mmdesk.core import statistics as core
from mmdesk.i18n import Message, Text, full_number, msg
from mmdesk.report import Cells

STARS_NOTE = msg("* p < 0.05, ** p < 0.01, *** p < 0.001.")
TEST = msg("Test", "hypothesis")
STATISTIC = msg("Statistic")
DF = msg("df")
VARIABLE = msg("Variable")
STANDARD_ERROR = msg("Std. error")
KURTOSIS_NOTE = msg(
    "Skewness and kurtosis are as in SPSS and Excel, so a normal distribution has a kurtosis of 0, not 3."
)
QUARTILES_NOTE = msg("Quartiles are as in Excel; SPSS's differ a little.")
NOT_PROOF = msg("That is not proof that there is none.")


def stars(p_value: float | None) -> str:
    return "" if p_value is None else "*" * sum(bool(p_value < limit) for limit in (0.05, 0.01, 0.001))


def starred(value: float, p_value: float | None) -> Message:
    """A table cell such as 0.5193**."""
    return Message("{value:fixed}{stars}", {"value": float(value), "stars": stars(p_value)})


def p_cells(p_values: Any, header: Text = "p") -> Cells:
    return Cells(header, p_values, "p")


def df_text(df: Any) -> str:
    """One number, or the two of an F."""
    return ", ".join(full_number(round(each, 2)) for each in (df if isinstance(df, tuple) else (df,)))


def interval_cells(lows: Any, highs: Any, alpha: float) -> list[Cells]:
    return [
        Cells(msg("Lower {level:percent}", level=1 - alpha), lows),
        Cells(msg("Upper {level:percent}", level=1 - alpha), highs),
    ]


def normality_test_name(n: int) -> str:
    """The test that `core.normality_check` runs on this many values."""
    return "Shapiro-Wilk" if n <= core.SHAPIRO_WILK_LIMIT else "Anderson-Darling"


def normality_statistic_name(n: int) -> str:
    return f"{normality_test_name(n)} {'W' if n <= core.SHAPIRO_WILK_LIMIT else 'A²'}"


def size_word(effect: float, limits: tuple[float, float, float]) -> Message:
    """What an effect is called by custom, given where small, medium and large begin."""
    words = (msg("negligible", "effect"), msg("small", "effect"), msg("medium", "effect"), msg("large", "effect"))
    return words[sum(bool(abs(effect) >= limit) for limit in limits)]
