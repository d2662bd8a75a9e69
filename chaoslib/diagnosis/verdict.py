"""From a series to a verdict."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from chaoslib.diagnosis.evidence import COLUMNS, NONLINEARITY, evidence
from chaoslib.diagnosis.features import features
from chaoslib.diagnosis.model import CLASSES, VerdictModel, shipped_model
from chaoslib.diagnosis.preparation import prepare
from chaoslib.errors import InputError
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.results.figures import percent
from chaoslib.results.result import Result
from chaoslib.series.gate import SeriesLike, as_values

MIN_VALUES = 220
MIN_CYCLES = 8
# Calling something chaotic that is not is the worst error, so that verdict needs more.
NEEDED = {"chaotic": 0.8, "regular": 0.45, "stochastic": 0.45}


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Result):
    """`probabilities` take the three kinds as equally likely beforehand. `evidence` has a row for each check."""

    verdict: str
    probabilities: dict[str, float]
    reason: str
    evidence: pd.DataFrame

    drawn_by = "verdict_probabilities"

    def answer(self) -> str:
        if self.verdict == "inconclusive":
            return "The verdict is inconclusive."
        return f"The series is {self.verdict}, with a probability of {percent(self.probabilities[self.verdict])}."

    def _notes(self) -> list[str]:
        chances = ", ".join(f"{name} {percent(chance)}" for name, chance in self.probabilities.items())
        return [self.reason, f"Probabilities: {chances}."]

    def _table(self) -> pd.DataFrame:
        return self.evidence


@single_threaded_libraries()
def diagnose(x: SeriesLike, *, model: VerdictModel | None = None) -> Diagnosis:
    """Whether `x` is "chaotic", "regular" or "stochastic", or else "inconclusive". It needs no settings.

    Chaotic is low-dimensional determinism with sensitive dependence. Regular is periodic, quasi-periodic, decaying or
    steadily growing motion. Either may carry measurement noise. Stochastic means that randomness drives the dynamics,
    and high-dimensional chaos may come out so too. A finely sampled series is averaged down to 4 to 40 samples a cycle,
    and the 10,000 most complete samples of that are judged. Notebook 07 measures the error rates on unseen systems.
    """
    values = as_values(x)
    if not isinstance(model, VerdictModel | None):
        raise InputError(
            f"model must come from read_model or fit_model, not {model!r}. Leave it out for the shipped one."
        )
    measured = np.count_nonzero(~np.isnan(values))
    length_row = pd.DataFrame([("measured values", measured, MIN_VALUES, "enough", "")], columns=COLUMNS)
    if measured < MIN_VALUES:
        reason = f"{measured} values are too few to tell. {MIN_VALUES} are the least, and 1,000 usually settle it."
        return Diagnosis(
            "inconclusive", dict.fromkeys(CLASSES, 1 / 3), reason, length_row.assign(**{"points to": "too few"})
        )

    prepared = prepare(values)
    found = features(prepared)
    chances = (model or shipped_model()).probabilities(pd.DataFrame([found])).iloc[0].round(6)
    table = evidence(prepared, found)
    length_row["comment"] = f"Judged on {len(prepared.scaled):,} " + (
        f"means of {prepared.step}." if prepared.step > 1 else "of them."
    )
    verdict, reason = decide(chances, found)
    if verdict == "stochastic":
        nonlinear = table.set_index("check").loc[NONLINEARITY, "points to"] == "nonlinear"
        reason = reason.format(
            "nonlinearly or with changing variance" if nonlinear else "and linearly as far as can be seen"
        )
    if not _measurable(found):
        chances[:] = 1 / 3
    return Diagnosis(
        verdict, (chances / chances.sum()).to_dict(), reason, pd.concat([length_row, table], ignore_index=True)
    )


def decide(chances: Mapping[str, float], found: Mapping[str, float]) -> tuple[str, str]:
    """The verdict and its reason, from the probabilities and the features."""
    if math.exp(found["length"]) < 0.8 * MIN_VALUES or not _measurable(found):
        return "inconclusive", "Gaps leave too few runs of values to forecast from. An unbroken 1,000 would settle it."
    first, second, _ = sorted(CLASSES, key=lambda name: -chances[name])
    if first == "chaotic" and math.expm1(found["ripple count"]) < MIN_CYCLES:
        return "inconclusive", f"It looks chaotic, but holds under {MIN_CYCLES} cycles. Fifty or more would settle it."
    if chances[first] < NEEDED[first]:
        return "inconclusive", (
            f"It may be {first} ({chances[first]:.0%}) or {second} ({chances[second]:.0%}). "
            "A record several times as long, or with less measurement noise, would settle it."
        )
    return first, {
        "chaotic": "Like states have like futures at short range, and then diverge: low-dimensional chaos.",
        "regular": "Apart from measurement noise, the motion stays predictable: it repeats, or changes steadily.",
        "stochastic": "Randomness drives the dynamics, {}. Chaos of high dimension would look the same.",
    }[first]


def _measurable(found: Mapping[str, float]) -> bool:
    return not math.isnan(found["short error 1"] + found["dense error 1"])
