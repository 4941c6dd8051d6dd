"""What a fitted curve says, and what to beware of."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from mmdesk.i18n import Message, listing, msg, sentences
from mmdesk.methods.regression.curve_blocks import FittedCurve


def curve_reading(ranked: Sequence[FittedCurve]) -> list[Message | None]:
    best = ranked[0]
    close = [each.model.name for each in ranked[1:] if each.fit.aicc - best.fit.aicc < 2]
    numbers = [
        msg("{name} = {value}", name=name, value=value)
        for name, value in zip(best.model.parameters, best.estimates.values, strict=True)
    ]
    # Rounded to the digits of a sentence, these would give quite another curve.
    is_quotable = not (best.origin or best.model.is_polynomial) and np.isfinite(best.estimates.values).all()
    words = {"target": best.study.target, "n": best.study.n, "r_squared": best.fit.r_squared, "rmse": best.rmse}
    return [
        msg("Of {count} curves compared, “{name}” is the best by AICc.", count=len(ranked), name=best.model.name)
        if len(ranked) > 1
        else None,
        msg("About as good: {names}.", names=listing(close)) if close else None,
        msg("The curve fits {target} over {n} rows with R² = {r_squared} and an RMSE of {rmse}.", **words),
        msg("The parameters are {numbers}.", numbers=listing(numbers, 6)) if is_quotable else None,
        _meaning(best) if best.fit.is_identifiable else None,
    ]


def _meaning(curve: FittedCurve) -> Message | None:
    names = {"x": curve.features[0].name, "y": curve.study.target}
    described: list[Any] = [curve.model.id, *curve.estimates.values]
    match described:
        case "polynomial_1", _, slope:
            return msg("{y} changes by {slope} for each unit of {x}.", slope=slope, **names)
        case _ if curve.model.is_polynomial:
            return _turning_points(curve)
        case "exponential", _, rate if rate:
            return _doubling(names["y"], rate, names["x"])
        case "exponential_offset", _, rate, level if rate:
            return _doubling(msg("The distance of {y} from {level}", level=level, **names), rate, names["x"])
        case "power", _, exponent:
            return msg("When {x} rises by 1%, {y} changes by about {exponent}%.", exponent=exponent, **names)
        case "logarithmic", _, slope:
            return msg("Each doubling of {x} changes {y} by {change}.", change=slope * np.log(2), **names)
        case "logistic" | "gompertz" as kind, ceiling, _, middle:
            level = ceiling / (2 if kind == "logistic" else np.e)
            words = {"ceiling": ceiling, "middle": middle, "level": level, **names}
            return msg(
                "The ceiling is {ceiling}. The curve is steepest at {x} = {middle}, with {y} at {level}.", **words
            )
        case "saturation", ceiling, half if half > 0:
            words = {"ceiling": ceiling, "half": half, **names}
            return msg("{y} levels off toward {ceiling}, and reaches half of that at {x} = {half}.", **words)
        case "gaussian", height, middle, spread:
            words = {"height": height, "middle": middle, "width": abs(spread) * np.sqrt(8 * np.log(2)), **names}
            return msg("The peak of {height} is at {x} = {middle}, and is {width} wide at half its height.", **words)
        case "sine", amplitude, frequency, _, level if frequency:
            words = {"amplitude": abs(amplitude), "level": level, "period": 2 * np.pi / abs(frequency), **names}
            return msg("{y} swings by {amplitude} each way around {level}, with a period of {period}.", **words)
    return None


def _turning_points(curve: FittedCurve) -> Message:
    """Those within the data."""
    fit, names = curve.fit, {"x": curve.features[0].name, "y": curve.study.target}
    scaled = np.polynomial.Polynomial(fit.point)
    slope, low, high = scaled.deriv(), fit.problem.x.min(), fit.problem.x.max()
    roots = np.asarray(slope.trim(1e-12 * np.abs(slope.coef).max()).roots(), dtype=complex)
    turns = [root.real for root in roots.tolist() if not root.imag and low < root.real < high]
    if not turns and scaled(high) > scaled(low):
        return msg("Over the range of the data, {y} rises all the way as {x} grows.", **names)
    if not turns:
        return msg("Over the range of the data, {y} falls all the way as {x} grows.", **names)
    said = []
    for turn in turns:
        words = {"place": fit.center + fit.scale * turn, "value": scaled(turn), **names}
        if slope.deriv()(turn) > 0:
            said.append(msg("The curve has a low at {x} = {place}, where it is {value}.", **words))
        else:
            said.append(msg("The curve has a high at {x} = {place}, where it is {value}.", **words))
    return sentences(*said)


def _doubling(subject: Message | str, rate: float, x: str) -> Message:
    words = {"subject": subject, "x": x, "time": np.log(2) / abs(rate)}
    if rate > 0:
        return msg("{subject} doubles each time {x} grows by {time}.", **words)
    return msg("{subject} halves each time {x} grows by {time}.", **words)


def warn_about(curve: FittedCurve) -> None:
    fit, names, inputs = curve.fit, curve.model.parameters, curve.study.inputs
    if not fit.is_identifiable and not curve.model.is_polynomial:
        text = msg(
            "The data cannot tell the parameters apart: other values give the same curve, as with a and b in a*b*x. "
            "The curve is usable, but its parameters are not. Use a simpler one."
        )
        inputs.warn("not_identifiable", text)
    vague = list(compress(names, curve.estimates.errors > np.abs(curve.estimates.values)))
    if vague and not fit.is_linear and fit.r_squared < 1 - 1e-16:
        text = msg(
            "The standard error is larger than the estimate for {names}. Do not read much into it.",
            names=listing(vague),
        )
        inputs.warn("uncertain_parameters", text)
    if bound := list(compress(names, fit.at_bound)):
        text = msg("Stopped by a bound, and so without a standard error: {names}.", names=listing(bound))
        inputs.warn("at_bound", text)
    if len(names) > fit.n / 2:
        text = msg("{count} parameters for {n} rows can follow noise. Use a simpler curve.", count=len(names), n=fit.n)
        inputs.warn("overfit", text)
    if fit.r_squared < 0.5:
        text = msg("R² is only {r_squared}, so this curve describes the data poorly.", r_squared=fit.r_squared)
        inputs.warn("poor_fit", text)
