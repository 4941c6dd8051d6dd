from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from mmdesk.core import forecast as core
from mmdesk.engine.progress import Progress
from mmdesk.errors import InputError
from mmdesk.i18n import listing, msg
from mmdesk.methods import BaseOptions, Example, Inputs, Method, fields
from mmdesk.methods.forecast import chain as chains
from mmdesk.methods.forecast.chain import FEWEST_POINTS, MOST_STATES, Chain
from mmdesk.methods.forecast.holdout import holdout_size
from mmdesk.methods.forecast.markov_report import STATE, Evidence, MarkovReport, StateHoldout
from mmdesk.methods.forecast.outlook import table_of, warn_of_long_horizon
from mmdesk.methods.forecast.samples import RUNOFF, WEATHER
from mmdesk.methods.forecast.series import HOLDOUT, HORIZON, TIME
from mmdesk.methods.matrix_field import Matrix, Names
from mmdesk.report import Reading, Report
from mmdesk.report.linkable import ForecastValues

_FROM_DATA = fields.When("source", None, "states", "series")
_FROM_SERIES = fields.When("source", None, "series")
_FROM_MATRIX = fields.When("source", None, "matrix")


class Options(BaseOptions):
    source: Annotated[
        Literal["states", "series", "matrix"] | None,
        fields.Choice(
            msg("The chain comes from"),
            msg("Automatic uses the matrix if it is filled in, and otherwise the column."),
            {
                None: msg("Automatic"),
                "states": msg("A column of observed states"),
                "series": msg("A numeric series, cut into states"),
                "matrix": msg("A transition matrix"),
            },
        ),
    ] = None
    column: Annotated[
        str | None,
        chains.StateColumn(
            msg("Series"),
            msg("The state or value in each period."),
            kinds=("number", "text"),
            role="measure",
            when=_FROM_DATA,
        ),
    ] = None
    time: Annotated[str | None, replace(TIME, when=_FROM_DATA)] = None
    horizon: Annotated[int, HORIZON] = 5
    state_count: Annotated[
        int,
        fields.Integer(
            msg("Number of states"),
            msg("Without cut points, a numeric series is cut into this many equally filled states."),
            at_least=2,
            at_most=MOST_STATES,
            when=_FROM_SERIES,
        ),
    ] = 3
    cuts: Annotated[
        list[float] | None,
        chains.Cuts(
            msg("Cut points"), msg("In rising order. A value on a cut belongs to the state above."), when=_FROM_SERIES
        ),
    ] = None
    transition_matrix: Annotated[
        list[list[float]] | None,
        Matrix(
            msg("Transition matrix"),
            msg("Each row is the state moved from, and sums to 1. Type over a row's number to name its state."),
            square=True,
            row_total=1,
            row_names="states",
            when=_FROM_MATRIX,
        ),
    ] = None
    states: Annotated[
        list[str] | None,
        Names(
            msg("Names of the states"),
            msg("One for each row of the matrix."),
            edited_with="transition_matrix",
            when=_FROM_MATRIX,
        ),
    ] = None
    initial: Annotated[
        dict[str, float] | None,
        chains.ByState(
            msg("Starting amounts"),
            msg("Shares or counts. Left empty, the chain starts from the last state seen, or else from equal shares."),
        ),
    ] = None
    holdout: Annotated[int | None, replace(HOLDOUT, when=_FROM_DATA)] = None
    alpha: Annotated[float, replace(fields.ALPHA, when=_FROM_DATA)] = 0.05


def run(inputs: Inputs, options: Options, progress: Progress) -> Report:
    chain = _read_chain(inputs, options)
    initial = chain.start(options.initial)
    steps = core.distributions(chain.p, initial, options.horizon)
    future = core.long_run(chain.p, initial)
    evidence = None if chain.path is None else _weigh_evidence(inputs, chain, options)
    if future.is_periodic:
        inputs.warn(
            "periodic_chain",
            msg("The chain cycles, so its probabilities never settle. The long-run shares are averages."),
        )
    if len(future.closed_classes) > 1:
        text = msg(
            "There are {count} sets of states that are never left, so the long run depends on the start.",
            count=len(future.closed_classes),
        )
        inputs.warn("several_closed_classes", text)

    series, states = chain.series, np.array(chain.states, dtype=object)
    forecast = steps @ chain.state_means() if chain.cuts is not None and not _ignores_trend(inputs, chain) else None
    n_step = np.linalg.matrix_power(chain.p, options.horizon)
    report = MarkovReport(chain, initial, steps, n_step, forecast, future, evidence, options.alpha)
    return Report(
        data={
            "n": series and series.n,
            "future_time": series and series.future_labels(options.horizon),
            "states": chain.states,
            "cuts": chain.cuts,
            "counts": evidence and chain.by_pair(evidence.counts),
            "transition_matrix": chain.by_pair(chain.p),
            "n_step_matrix": chain.by_pair(n_step),
            "distributions": list(map(chain.by_state, steps)),
            "most_likely": states[core.most_likely(steps)].tolist(),
            "forecast": forecast,
            "stationary": chain.by_state(future.shares) if len(future.closed_classes) == 1 else None,
            "long_run": chain.by_state(future.shares),
            "closed_classes": [states[members].tolist() for members in future.closed_classes],
            "absorbing": _absorbing_values(states, future),
            "dependence_test": evidence and evidence.dependence,
            "order_test": evidence and evidence.order,
            "holdout": evidence and evidence.holdout,
        },
        blocks=[Reading(report.reading()), *report.blocks()],
        columns=[series.rows.column(STATE, states[chain.path])] if series else (),
        table=table_of(inputs, report.step_cells()),
        outputs=() if forecast is None else [ForecastValues(forecast)],
    )


def _read_chain(inputs: Inputs, options: Options) -> Chain:
    if options.source == "matrix" or (options.source is None and options.transition_matrix):
        return chains.typed_chain(inputs, options.transition_matrix, options.states)
    if options.column is None:
        raise InputError(msg("Choose a column, or fill in a transition matrix."), "column")
    is_automatic = options.source is None and not options.cuts
    if options.source == "states" or (is_automatic and chains.holds_states(inputs, options.column)):
        return chains.observed_chain(inputs, options.column, options.time)
    return chains.cut_chain(inputs, options.column, options.time, options.cuts, options.state_count)


def _weigh_evidence(inputs: Inputs, chain: Chain, options: Options) -> Evidence:
    assert chain.path is not None
    path, count = chain.path, len(chain.states)
    counts = core.transition_counts(path, count)
    dependence, order = core.dependence_test(path, count), core.order_test(path, count)
    departures = chain.by_state(counts.sum(axis=1))
    if not departures[last := chain.states[path[-1]]]:
        text = msg(
            "“{state}” was seen only at the very end, so the overall frequencies stand in for its row.", state=last
        )
        inputs.warn("state_never_left", text)
    if rare := [state for state, times in departures.items() if times < 5]:
        text = msg("Fewer than 5 moves start from {states}, so those probabilities are rough.", states=listing(rare))
        inputs.warn("few_transitions", text)
    if dependence.p_value is not None and dependence.p_value >= options.alpha:
        inputs.warn(
            "no_dependence", msg("The next state does not clearly depend on the present one, so the chain adds little.")
        )
    if order.p_value is not None and order.p_value < options.alpha:
        inputs.warn("higher_order", msg("The state before the present one matters too, which this chain leaves out."))
    holdout = _hold_out(inputs, chain, options)
    if holdout and holdout.accuracy < holdout.naive_accuracy:
        text = msg("On the hold-out points the chain is right less often than simply repeating the last state.")
        inputs.warn("worse_than_naive", text)
    warn_of_long_horizon(inputs, options.horizon, len(path))
    return Evidence(counts, dependence, order, holdout)


def _hold_out(inputs: Inputs, chain: Chain, options: Options) -> StateHoldout | None:
    """Each held-out state is predicted from the true one before it, by a chain that knows only the earlier points."""
    assert chain.series is not None and chain.path is not None
    path, cuts, values = chain.path, chain.cuts, chain.series.values
    count = holdout_size(inputs, len(path), options.holdout, len(path) // 5, FEWEST_POINTS)
    if not count:
        return None
    if cuts is not None and not options.cuts:
        cuts = core.quantile_cuts(values[:-count], options.state_count)
        path = core.cut_states(values, cuts)
    guesses = core.most_likely(core.estimate_transitions(path[:-count], len(chain.states)))
    before, actual = path[-count - 1 : -1], path[-count:]
    return StateHoldout(count, np.mean(guesses[before] == actual), np.mean(before == actual), {"cuts": cuts})


def _ignores_trend(inputs: Inputs, chain: Chain) -> bool:
    has_trend = chain.series is not None and core.has_clear_trend(chain.series.values)
    if has_trend:
        text = msg(
            "States cannot follow a trend beyond the past range, so no value is forecast. Use growth rates instead."
        )
        inputs.warn("trend_ignored", text)
    return has_trend


def _absorbing_values(states: np.ndarray, future: core.LongRun) -> dict[str, Any] | None:
    if (absorption := future.absorption) is None:
        return None
    ends, starts = states[np.concatenate(future.closed_classes)].tolist(), states[absorption.transient].tolist()
    chances = [dict(zip(ends, row, strict=True)) for row in absorption.probabilities]
    return {
        "states": ends,
        "probabilities": dict(zip(starts, chances, strict=True)),
        "expected_steps": dict(zip(starts, absorption.expected_steps, strict=True)),
    }


_BRANDS = [msg("Brand A"), msg("Brand B"), msg("Brand C")]
METHOD = Method(
    id="markov_chain",
    name=msg("Markov chain"),
    summary=msg(
        "Forecasts which state comes next, and the long-run shares, when the future depends only on the present."
    ),
    aliases=("马尔科夫", "马氏链", "状态转移矩阵", "平稳分布", "稳态", "吸收链", "马氏性检验", "市场占有率"),
    options=Options,
    run=run,
    examples=[
        Example({"source": "states", "column": "Weather", "time": "Date"}, WEATHER, msg("A column of observed states")),
        Example(
            {"source": "series", "column": "Annual runoff", "time": "Year"},
            RUNOFF,
            msg("A numeric series, cut into states"),
        ),
        Example(
            {
                "source": "matrix",
                "transition_matrix": [[0.7, 0.2, 0.1], [0.15, 0.75, 0.1], [0.2, 0.25, 0.55]],
                "states": _BRANDS,
                "initial": dict(zip(_BRANDS, (25, 20, 55), strict=True)),
                "horizon": 8,
            },
            title=msg("Market shares from a transition matrix"),
        ),
    ],
    table="optional",
)
