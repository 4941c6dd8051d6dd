"""The sentences, cells and charts that the reports on several samples share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.errors import InputError
from mmdesk.i18n import Message, Text, listing, msg, sentences
from mmdesk.methods.statistics.designs import DesignOptions, Samples, sample_std
from mmdesk.methods.statistics.significance import DF, STATISTIC, TEST, df_text, normality_test_name, p_cells
from mmdesk.report import Axis, Cells, Chart, Panel, TableBlock
from mmdesk.report.marks import Box, Boxes, Labels, Mark, Points, Rule, Segments

MEAN_AND_STD = msg("Mean ± SD")
PAIRED_DIFFERENCES = msg("the paired differences")
NORMALITY_MATTERS_BELOW = 30
_MOST_POINTS = 200
_MOST_JOINED = 200


def no_variation(samples: Samples) -> InputError:
    message = msg(
        "The values of {columns} do not vary within the samples, so there is no error to test against.",
        columns=listing(samples.measured),
    )
    return InputError(message, "column" if samples.column else "columns")


def mean_and_std(x: np.ndarray) -> Message:
    return Message("{mean:fixed} ± {std:fixed}", {"mean": float(x.mean()), "std": sample_std(x)})


def first_row(value: Any, count: int) -> list[Any]:
    """The cells of a figure that holds for all rows of a table."""
    return [value, *[""] * (count - 1)]


def pair_cells(samples: Samples, first: Iterable[int], second: Iterable[int]) -> list[Cells]:
    return [
        Cells(Message("({side}) {name}", {"side": side, "name": samples.header}), [samples.names[i] for i in indices])
        for side, indices in (("I", first), ("J", second))
    ]


def pairs_note(alpha: float) -> Message:
    return msg(
        "Pairs that differ at {alpha:full} are in bold. Each is listed once, where SPSS lists it both ways.",
        alpha=alpha,
    )


def compared(samples: Samples, options: DesignOptions) -> tuple[Text, Text]:
    """What a sentence calls the two sides of a comparison."""
    names = [msg("“{name}”", name=name) for name in samples.names[:2]]
    if samples.group:
        names = [msg("group “{name}”", name=name) for name in samples.names[:2]]
    if samples.design == "one_sample":
        names.append(msg("the test value {value:full}", value=options.test_value))
    return names[0], names[1]


def subject_sentence(samples: Samples) -> Message | None:
    if samples.group is None:
        return None
    return msg("“{column}” is compared by “{group}”.", column=samples.column, group=samples.group)


def direction_sentence(samples: Samples, options: DesignOptions) -> Message | None:
    first, second = compared(samples, options)
    return {
        "two_sided": None,
        "less": msg(
            "The test is one-sided: it asks only whether {first} is below {second}.", first=first, second=second
        ),
        "greater": msg(
            "The test is one-sided: it asks only whether {first} is above {second}.", first=first, second=second
        ),
    }[options.alternative]


def sides_note(options: DesignOptions) -> Message:
    return msg("p is two-sided.") if options.alternative == "two_sided" else msg("p is one-sided.")


def ordered_pairs_sentence(pairs: Iterable[tuple[str, str]], method: Text) -> Message:
    """Each pair is the higher sample and the lower one."""
    entries = [Message("{higher} > {lower}", {"higher": higher, "lower": lower}) for higher, lower in pairs]
    if not entries:
        return msg("By {method}, no single pair differs significantly.", method=method)
    return msg("By {method}, the significant pairs are {pairs}.", method=method, pairs=listing(entries, 6))


def by_pair(names: Sequence[str], entries: Iterable[tuple[int, int, Any]]) -> dict[str, dict[str, Any]]:
    nested: dict[str, dict[str, Any]] = {}
    for first, second, entry in entries:
        nested.setdefault(names[first], {})[names[second]] = entry
    return nested


def assumptions_table(normal: Sequence[tuple[Text, np.ndarray]], alike: Sequence[np.ndarray] = ()) -> TableBlock:
    """Some samples are assumed to be normal, and some to have variances that are alike."""
    rows: list[tuple[Text, core.HypothesisTest | None]] = []
    for name, x in normal:
        title = msg("Normality of {sample} ({test})", sample=name, test=normality_test_name(len(x)))
        rows.append((title, core.normality_check(x)))
    dfs = [str(len(x)) for _, x in normal]
    if alike:
        by_median, by_mean = core.levene(alike), core.levene(alike, np.mean)
        rows += [
            (msg("Equal variances (Levene, based on the median)"), by_median),
            (msg("Equal variances (Levene, based on the mean)"), by_mean),
        ]
        dfs += [df_text(test.df) if test else "" for test in (by_median, by_mean)]
    cells = [
        Cells(TEST, [name for name, _ in rows]),
        Cells(STATISTIC, [test and test.statistic for _, test in rows], "fixed"),
        Cells(DF, dfs),
        p_cells([test and test.p_value for _, test in rows]),
    ]
    which = msg("Levene's test based on the median decides here; SPSS leads with the one based on the mean.")
    note = sentences(msg("A p below 0.05 speaks against the assumption."), which if alike else None)
    return TableBlock("assumptions", msg("Checks of the assumptions"), cells, note)


def box_chart(samples: Samples, options: DesignOptions, p_value: float) -> Chart:
    shows_all = max(map(len, samples.values)) <= _MOST_POINTS
    is_joined = samples.design == "paired" and samples.n <= _MOST_JOINED
    boxes = [Box.of(x) for x in samples.values]
    if shows_all and not is_joined:
        boxes = [replace(box, points=x) for box, x in zip(boxes, samples.values, strict=True)]
    marks: list[Mark] = [*(_joined_points(samples) if is_joined else []), Boxes("values", boxes)]
    if samples.design == "one_sample":
        marks.append(Rule("test_value", "y", options.test_value, label=msg("Test value"), tone="strong"))
    elif len(boxes) == 2:
        marks += _bracket(samples, p_value)
    note = msg("Single points are shown only for outliers.")
    if shows_all:
        note = msg("Each line joins the values of one row.") if is_joined else msg("Each point is one value.")
    panel = Panel(marks, Axis(samples.group or "", samples.names), Axis(samples.measure))
    return Chart.of("boxes", msg("Box plot of the samples"), panel, note)


def _joined_points(samples: Samples) -> list[Mark]:
    values = np.column_stack(samples.values)
    places = np.broadcast_to(np.arange(values.shape[1], dtype=float), values.shape)
    return [
        Segments("pairs", np.stack([places, values], axis=-1), tone="muted"),
        Points("values", places.ravel(), values.ravel()),
    ]


def _bracket(samples: Samples, p_value: float) -> list[Mark]:
    everything = np.concatenate(samples.values)
    foot, top = everything.max() + np.ptp(everything) * np.array([0.06, 0.09])
    return [
        Segments("bracket", np.array([[(0, foot), (0, top), (1, top), (1, foot)]]), tone="strong"),
        Labels("bracket_p", [0.5], [top], [Message("p {p:p}", {"p": p_value})], tone="strong"),
    ]
