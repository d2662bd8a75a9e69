"""Score any detector on the benchmark."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from chaoslib import settings
from chaoslib.benchmark.cases import LABELS, REGIMES, cases
from chaoslib.errors import InputError
from chaoslib.results.result import Result
from chaoslib.series.gate import Floats

VERDICTS = (*LABELS, "inconclusive")


@dataclass(frozen=True, repr=False, eq=False)
class Score(Result):
    """`rates` is the table of `summarise`, and `outcomes` has a row for each case."""

    rates: pd.DataFrame
    outcomes: pd.DataFrame

    drawn_by = "detector_rates"

    def answer(self) -> str:
        rates = summarise(self.outcomes, np.zeros(len(self.outcomes))).iloc[0]
        right, false = (f"{rates[name]:.1%}" for name in ("right", "false chaos"))
        return f"Of {len(self.outcomes):,} cases, {right} are right and {false} of the non-chaotic are called chaotic."

    def _table(self) -> pd.DataFrame:
        return self.rates.reset_index(names="regime")


def score(
    detector: Callable[[Floats], Any], *, count: int = 300, regimes: Any = tuple(REGIMES), seed: int = 1
) -> Score:
    """Run `detector` on `count` cases of each regime. Seed 0 is the one that `diagnose` was trained on.

    It takes an array with NaN in the gaps, and returns "chaotic", "regular", "stochastic" or "inconclusive", or a
    result with such a `.verdict`. An `InputError` counts as inconclusive.
    """
    rows = []
    for regime in settings.one_or_more("regimes", regimes):
        for one in cases(count, regime=regime, seed=seed):
            try:
                answer = detector(one.x.copy())
            except InputError:
                answer = "inconclusive"
            verdict = settings.choice("The detector's answer", getattr(answer, "verdict", answer), VERDICTS)
            rows.append(one.description() | {"verdict": verdict})
    outcomes = pd.DataFrame(rows)
    return Score(summarise(outcomes), outcomes)


def summarise(outcomes: pd.DataFrame, by: Any = "regime") -> pd.DataFrame:
    """Error rates with the classes weighted equally and inconclusive counted as wrong.

    `false chaos` is the share of non-chaotic series called chaotic, and `chaos found` that of chaotic ones.
    By regime, the series whose exponent is borderline get a row of their own.
    """
    if isinstance(by, str) and by == "regime":
        by = outcomes["regime"].where(~outcomes["borderline"], "borderline")

    def rates(part: pd.DataFrame) -> dict[str, float]:
        right, called_chaotic = part["verdict"] == part["label"], part["verdict"] == "chaotic"
        return {
            "cases": len(part),
            "right": right.groupby(part["label"]).mean().mean(),
            "false chaos": called_chaotic[part["label"] != "chaotic"].mean(),
            "chaos found": called_chaotic[part["label"] == "chaotic"].mean(),
            "inconclusive": (part["verdict"] == "inconclusive").mean(),
        }

    groups = outcomes.groupby(by, observed=True)
    return pd.DataFrame.from_dict({name: rates(part) for name, part in groups}, orient="index")
