"""The checks that a reader can repeat and quote. The verdict weighs these and many more."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from chaoslib.diagnosis.forecast_features import LEADS, leads_for
from chaoslib.diagnosis.preparation import Prepared
from chaoslib.diagnosis.shape_features import FLOOR
from chaoslib.errors import InputError
from chaoslib.hypothesis_tests.independence import Histories, autoregression_errors
from chaoslib.invariants.lyapunov import largest_lyapunov
from chaoslib.phase_space.predictability import MAX_ERROR_RATIO
from chaoslib.series.gate import Floats, normal_scores

COLUMNS = ["check", "value", "threshold", "points to", "comment"]
EMBEDDINGS = ("plane", "short", "dense", "wide", "long")
NONLINEARITY = "nonlinearity (BDS on linear residuals)"
NONLINEAR_ABOVE = 3.5

Row = tuple[str, float, float, str, str]


def evidence(prepared: Prepared, found: Mapping[str, float]) -> pd.DataFrame:
    """A row for each check. `points to` says which way that check alone leans."""

    def size(name: str) -> float:
        return math.exp(found[name]) - FLOOR

    local = np.array([np.fmin.reduce([size(f"{name} error {lead}") for name in EMBEDDINGS]) for lead in LEADS])
    linear = np.array([size(f"linear {lead}") for lead in LEADS])
    leads, ratios = leads_for(prepared.scaled) * prepared.step, np.nan_to_num((local + 0.01) / (linear + 0.01), nan=1.0)
    best = np.fmin(local, linear)
    following = np.fmin.reduce(
        [size(f"{kind} height from {past}") for kind in ("ripple", "cycle") for past in ("one", "three")]
    )
    rows = [
        _check(
            "short-range forecast error",
            best[0],
            0.5,
            ("determinism or a long memory", "noise"),
            f"In standard deviations, at lead {leads[0]}.",
        ),
        _check(
            "local against linear error",
            ratios.min(),
            MAX_ERROR_RATIO,
            ("nonlinear structure", "no gain from nonlinearity"),
            f"The least ratio, at lead {leads[ratios.argmin()]}. Random pulses gain too.",
        ),
        _check(
            "growth of the error",
            (best[-1] + 0.01) / (best[0] + 0.01),
            2,
            ("regular motion or white noise", "chaos or correlated noise"),
            f"From lead {leads[0]} to {leads[-1]}, where it is {best[-1]:.2f} standard deviations.",
        ),
        _check(
            "share of power in spectral lines",
            found["line share"],
            0.9,
            ("a broad spectrum", "a strong rhythm"),
            "Lines stand 15 times above their band.",
        ),
        _check(
            "next cycle's height, error",
            following,
            0.7,
            ("one cycle determines the next", "cycles vary by chance, or hardly at all"),
            f"Relative to the spread of {math.expm1(found['ripple count']):.0f} cycles' heights.",
        ),
        _lyapunov(prepared),
        _check(
            NONLINEARITY,
            _nonlinearity(prepared.scaled),
            NONLINEAR_ABOVE,
            ("linear", "nonlinear"),
            "Standard normal for linear noise, even if distorted.",
        ),
    ]
    return pd.DataFrame(rows, columns=COLUMNS).round(4)


def _check(name: str, value: float, threshold: float, below_and_above: tuple[str, str], comment: str) -> Row:
    return (
        name,
        float(value),
        threshold,
        "not measurable" if math.isnan(value) else below_and_above[int(value > threshold)],
        comment,
    )


def _lyapunov(prepared: Prepared) -> Row:
    try:
        found = largest_lyapunov(prepared.scaled, dt=prepared.step)
        value, reason = found.value, found.reason
    except InputError as error:
        value, reason = math.nan, str(error)
    return (
        "Lyapunov exponent per sample",
        value,
        0,
        "no sensitivity shown" if math.isnan(value) else "sensitivity",
        reason,
    )


def _nonlinearity(scaled: Floats) -> float:
    try:
        errors = autoregression_errors(normal_scores(scaled))[0]
        return float(np.abs(Histories(errors, max_dim=4, distance=1).statistic()).max())
    except InputError:  # a linear recurrence fits exactly, or gaps leave nothing to test
        return math.nan
