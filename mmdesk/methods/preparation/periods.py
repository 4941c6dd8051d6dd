"""Dates as whole counts of hours, days, weeks, months, quarters or years since 1970."""

from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mmdesk.i18n import Message, msg

Unit = Literal["hour", "day", "week", "month", "quarter", "year"]
UNITS: dict[Unit, Message] = {
    "hour": msg("By hour"),
    "day": msg("By day"),
    "week": msg("By week"),
    "month": msg("By month"),
    "quarter": msg("By quarter"),
    "year": msg("By year"),
}
# The NumPy unit, how many of it make a period, and how many of it the first period began before 1970.
_COUNTING = {
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
}


def periods_of(dates: Any, unit: Unit) -> Any:
    code, length, lead = _COUNTING[unit]
    instants = np.asarray(dates)
    counts = (instants.astype(f"datetime64[{code}]").astype(np.int64) + lead) // length
    return pa.array(counts, mask=np.isnat(instants) if dates.null_count else None)


def period_starts(periods: np.ndarray, unit: Unit) -> np.ndarray:
    code, length, lead = _COUNTING[unit]
    return (periods * length - lead).astype(f"datetime64[{code}]").astype("datetime64[s]")


def period_labels(periods: np.ndarray, unit: Unit) -> Any:
    starts = pa.array(period_starts(periods, unit))
    if unit == "week":
        week = pc.utf8_lpad(pc.iso_week(starts).cast(pa.string()), 2, "0")
        return pc.binary_join_element_wise(pc.iso_year(starts).cast(pa.string()), week, "-W")
    if unit == "quarter":
        return pc.binary_join_element_wise(
            pc.year(starts).cast(pa.string()), pc.quarter(starts).cast(pa.string()), "-Q"
        )
    return pc.utf8_slice_codeunits(starts.cast(pa.string()), 0, {"hour": 13, "day": 10, "month": 7, "year": 4}[unit])
