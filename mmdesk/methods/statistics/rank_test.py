from __future__ import annotations

import numpy as np

from mmdesk.core import statistics as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods import Example, Inputs, Method
from mmdesk.methods.statistics import comparing
from mmdesk.methods.statistics.designs import DesignOptions, Samples, read_design
from mmdesk.methods.statistics.samples import FIELD_TRIAL, TRAINING
from mmdesk.methods.statistics.significance import DF, NOT_PROOF, QUARTILES_NOTE, p_cells, size_word
from mmdesk.report import Block, Cells, Formula, Reading, Report, TableBlock

_NAMES = {
    "mann_whitney": msg("Mann-Whitney U test"),
    "kruskal_wallis": msg("Kruskal-Wallis H test"),
    "wilcoxon": msg("Wilcoxon signed-rank test"),
    "friedman": msg("Friedman test"),
}
_SYMBOLS = {"mann_whitney": "U", "kruskal_wallis": "H", "wilcoxon": "W⁺", "friedman": "χ²"}
_RANK_BISERIAL = msg("rank-biserial r"), (0.1, 0.3, 0.5)
_EFFECTS = {
    "mann_whitney": _RANK_BISERIAL,
    "wilcoxon": _RANK_BISERIAL,
    "kruskal_wallis": (Message("ε²"), (0.01, 0.06, 0.14)),
    "friedman": (Message("Kendall's W"), (0.1, 0.3, 0.5)),
}
_FOLLOW_UPS = {
    "kruskal_wallis": msg("Dunn's test with Holm's adjustment"),
    "friedman": msg("Wilcoxon's test with Holm's adjustment"),
}
_FORMULAS = {
    "mann_whitney": r"U = R_1 - \frac{n_1 \left(n_1 + 1\right)}{2}",
    "wilcoxon": r"W^{\text{+}} = \sum_{d_i > 0} r_i",
    "kruskal_wallis": r"H = \frac{1}{C} \left[\frac{12}{n \left(n + 1\right)} \sum_{j=1}^{k} \frac{R_j^2}{n_j}"
    r" - 3 \left(n + 1\right)\right]",
    "friedman": r"\chi^2 = \frac{1}{C} \left[\frac{12}{n k \left(k + 1\right)} \sum_{j=1}^{k} R_j^2"
    r" - 3 n \left(k + 1\right)\right]",
}
_FORMULA_NOTES = {
    "mann_whitney": msg("R₁ is the sum of the first sample's ranks."),
    "wilcoxon": msg("r is the rank of |d| among the differences d that are not zero."),
}
MEAN_RANK = msg("Mean rank")
SUM_OF_RANKS = msg("Sum of ranks")
_SMALL_BELOW = 5


class Options(DesignOptions):
    pass


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    samples = read_design(inputs, options)
    if len(samples.names) > 2 and options.alternative != "two_sided":
        message = msg("With 3 or more samples a test has no direction. Choose the two-sided alternative.")
        raise InputError(message, "alternative")
    tables: list[Block] = []
    if samples.design == "independent" or len(samples.names) > 2:
        test = _test_samples(samples, options, progress)
        fewest = min(map(len, samples.values))
    else:
        differences = _differences(samples, options)
        test = core.wilcoxon(differences, options.alternative)
        fewest = int(np.count_nonzero(differences))
        tables.append(_signed_ranks_table(samples, options, differences, test))
    if test.comparisons:
        tables.append(_comparisons_table(samples, test, options.alpha))
    if fewest < _SMALL_BELOW:
        text = msg(
            "A sample has only {count} usable {count:value|values}, so even a large difference may not be significant.",
            count=fewest,
        )
        inputs.warn("small_sample", text)
    pairs = ((pair.first, pair.second, {"p_value": pair.p_value}) for pair in test.comparisons)
    note = _FORMULA_NOTES.get(test.test, msg("R is a sample's sum of ranks, and C is the correction for ties."))
    return Report(
        data={
            "test": test.test,
            "statistic": test.statistic,
            "df": test.df,
            "p_value": test.p_value,
            "exact": test.exact,
            "effect_size": test.effect_size,
            "comparisons": comparing.by_pair(samples.names, pairs) or None,
            "n": samples.n,
            "groups": samples.summaries(),
        },
        blocks=[
            Reading(_reading(samples, options, test)),
            _summary_table(samples, options, test),
            *tables,
            comparing.box_chart(samples, options, test.p_value),
            Formula("statistic", msg("Test statistic"), [_FORMULAS[test.test]], note=note),
        ],
    )


def _test_samples(samples: Samples, options: Options, progress: Progress) -> core.RankTest:
    if samples.design == "paired":
        if not np.ptp(samples.values, axis=0).any():
            raise _equal_in_every_row(samples)
        return core.friedman(samples.values, progress)
    if np.ptp(np.concatenate(samples.values)) == 0:
        message = msg("All values of {columns} are equal, so they cannot be ranked.", columns=listing(samples.measured))
        raise InputError(message, "column" if samples.column else "columns")
    if len(samples.values) > 2:
        return core.kruskal_wallis(samples.values)
    return core.mann_whitney(samples.values[0], samples.values[1], options.alternative)


def _differences(samples: Samples, options: Options) -> np.ndarray:
    is_paired = samples.design == "paired"
    differences = core.rounded_differences(samples.values[0], samples.values[1] if is_paired else options.test_value)
    if differences.any():
        return differences
    if is_paired:
        raise _equal_in_every_row(samples)
    message = msg(
        "Every value of “{column}” equals the test value, so there is nothing to rank.", column=samples.column
    )
    raise InputError(message, "column")


def _equal_in_every_row(samples: Samples) -> InputError:
    message = msg("{columns} are equal in every row, so there is nothing to rank.", columns=listing(samples.names))
    return InputError(message, "columns")


def _reading(samples: Samples, options: Options, test: core.RankTest) -> Message:
    symbol = _SYMBOLS[test.test] + (f"({test.df})" if test.df else "")
    result = {"test": _NAMES[test.test], "symbol": symbol, "statistic": test.statistic, "p": test.p_value}
    name, limits = _EFFECTS[test.test]
    size = msg(
        "The effect size is {name} = {value} ({size}).",
        name=name,
        value=test.effect_size,
        size=size_word(test.effect_size, limits),
    )
    opening = comparing.subject_sentence(samples), comparing.direction_sentence(samples, options)
    if test.p_value >= options.alpha:
        verdict = msg(
            "The {test} finds no evidence of a tendency to larger or smaller values: {symbol} = {statistic}, p {p:p}.",
            **result,
        )
        if options.alternative != "two_sided":
            verdict = msg("The {test} finds no evidence of that tendency: {symbol} = {statistic}, p {p:p}.", **result)
        return sentences(*opening, verdict, NOT_PROOF, size)
    verdict = msg("The {test} rejects the hypothesis of no difference: {symbol} = {statistic}, p {p:p}.", **result)
    return sentences(*opening, verdict, *_tendency(samples, options, test), size)


def _tendency(samples: Samples, options: Options, test: core.RankTest) -> list[Message]:
    if not test.comparisons:
        sides = comparing.compared(samples, options)
        higher, lower = sides if test.effect_size > 0 else sides[::-1]
        return [msg("In value, {higher} tends to be above {lower}.", higher=higher, lower=lower)]
    names = samples.names
    extremes = msg(
        "Values tend to be largest in “{highest}” and smallest in “{lowest}”.",
        highest=names[int(np.argmax(test.mean_ranks))],
        lowest=names[int(np.argmin(test.mean_ranks))],
    )
    pairs = [
        (names[pair.first], names[pair.second]) if pair.z > 0 else (names[pair.second], names[pair.first])
        for pair in test.comparisons
        if pair.p_value < options.alpha
    ]
    return [extremes, comparing.ordered_pairs_sentence(pairs, _FOLLOW_UPS[test.test])]


def _quartiles(values: np.ndarray) -> Message:
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
    return Message("{median} ({q1}, {q3})", {"median": median, "q1": q1, "q3": q3})


def _summary_table(samples: Samples, options: Options, test: core.RankTest) -> TableBlock:
    count, sizes = len(samples.names), [len(values) for values in samples.values]
    cells = [
        Cells(samples.header, samples.names),
        Cells("n", sizes),
        Cells(msg("Median (Q1, Q3)"), [_quartiles(values) for values in samples.values]),
    ]
    if test.test != "wilcoxon":
        cells.append(Cells(MEAN_RANK, list(test.mean_ranks), "fixed"))
    if test.test == "mann_whitney":
        cells.append(Cells(SUM_OF_RANKS, np.round(np.multiply(test.mean_ranks, sizes), 1), "full"))
    cells += [
        Cells(_SYMBOLS[test.test], comparing.first_row(test.statistic, count), "fixed" if test.df else "full"),
        Cells(DF if test.df else "z", comparing.first_row(test.df or test.z, count)),
        p_cells(comparing.first_row(test.p_value, count)),
    ]
    return TableBlock("summary", _NAMES[test.test], cells, sentences(_p_note(options, test), QUARTILES_NOTE))


def _p_note(options: Options, test: core.RankTest) -> Message:
    if test.uncorrected_z is None:
        return msg("The statistic is corrected for ties, and p is from the chi-square distribution.")
    return sentences(
        comparing.sides_note(options),
        msg("It is exact.") if test.exact else msg("It is from the normal approximation."),
        msg(
            "z has the continuity correction. SPSS leaves that out, and gives |Z| = {z} with an asymptotic two-sided "
            "p {p:p}.",
            z=abs(test.uncorrected_z),
            p=core.chi_square_test(test.uncorrected_z**2, 1).p_value,
        ),
        msg("U is that of the first sample; SPSS prints the smaller one.") if test.test == "mann_whitney" else None,
    )


def _signed_ranks_table(samples: Samples, options: Options, differences: np.ndarray, test: core.RankTest) -> TableBlock:
    positive, negative = int(np.sum(differences > 0)), int(np.sum(differences < 0))
    ranked = positive + negative
    cells = [
        Cells(msg("Ranks", "signed"), [msg("Positive ranks"), msg("Negative ranks"), msg("Zero differences")]),
        Cells("n", [positive, negative, len(differences) - ranked]),
        Cells(MEAN_RANK, [*test.mean_ranks, ""], "fixed"),
        Cells(SUM_OF_RANKS, [test.statistic, ranked * (ranked + 1) / 2 - test.statistic, ""], "full"),
    ]
    first, second = comparing.compared(samples, options)
    note = sentences(
        msg("The difference is {first} minus {second}.", first=first, second=second),
        msg("SPSS subtracts the other way, so its two kinds of rank change places.")
        if samples.design == "paired"
        else None,
        msg("The T of textbooks is the smaller sum."),
    )
    return TableBlock("signed_ranks", msg("Ranks of the differences"), cells, note)


def _comparisons_table(samples: Samples, test: core.RankTest, alpha: float) -> TableBlock:
    pairs = test.comparisons
    cells = [
        *comparing.pair_cells(samples, [pair.first for pair in pairs], [pair.second for pair in pairs]),
        Cells("z", [pair.z for pair in pairs]),
        p_cells([pair.unadjusted_p_value for pair in pairs]),
        p_cells([pair.p_value for pair in pairs], msg("Adjusted p")),
    ]
    title = msg("Pairwise comparisons: {method}", method=_FOLLOW_UPS[test.test])
    convention = msg("SPSS adjusts by Bonferroni's rule, which gives the same or a larger p.")
    if test.test == "friedman":
        convention = msg("SPSS compares the mean ranks instead, by Dunn's test with Bonferroni's adjustment.")
    note = sentences(
        msg("Pairs that differ at {alpha:full} after the adjustment are in bold.", alpha=alpha), convention
    )
    significant = [row for row, pair in enumerate(pairs) if pair.p_value < alpha]
    return TableBlock("comparisons", title, cells, note, strong_rows=significant)


METHOD = Method(
    id="rank_test",
    name=msg("Nonparametric tests"),
    summary=msg("Compares samples by their ranks. For ratings, skewed data and outliers, where a t test may mislead."),
    aliases=(
        *("Mann-Whitney U", "Wilcoxon", "Kruskal-Wallis", "Friedman", "Dunn"),
        *("秩和检验", "符号秩检验", "曼-惠特尼"),
    ),
    options=Options,
    run=run,
    examples=[
        Example({"column": "Pests found", "group": "Irrigation"}, FIELD_TRIAL, _NAMES["mann_whitney"]),
        Example({"column": "Pests found", "group": "Fertilizer"}, FIELD_TRIAL, _NAMES["kruskal_wallis"]),
        Example({"design": "paired", "columns": ["Week 0", "Week 8"]}, TRAINING, _NAMES["wilcoxon"]),
        Example({"design": "paired", "columns": ["Week 0", "Week 4", "Week 8"]}, TRAINING, _NAMES["friedman"]),
    ],
)
