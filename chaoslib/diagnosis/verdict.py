"""From a record, with all its variables and stretches, to one verdict."""

import dataclasses
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from chaoslib.diagnosis import witnesses
from chaoslib.diagnosis.judgement import CHAOTIC_FROM, REGULAR, THIN_RECORD_DOUBT, UNKNOWN, Judgement, judge
from chaoslib.diagnosis.model import CLASSES, VerdictModel, shipped_model
from chaoslib.diagnosis.preparation import observed
from chaoslib.diagnosis.regimes import likely_stretches
from chaoslib.errors import InputError
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.results.figures import percent, place_in
from chaoslib.results.result import Result
from chaoslib.series.gaps import measured_span
from chaoslib.series.gate import Floats, TableLike, as_variables

DIFFERENT, UNLIKELY = 0.55, 0.25  # one kind must be that much likelier in one stretch, and unlikely in another
FADED = 0.35  # of the widest stretch's standard deviation


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosis(Result):
    """`probabilities` take the three kinds as equally likely beforehand. `evidence` has a row for each check.

    `parts` are the shares of the variance in the trend, the rhythm and the rest, and `components` those three series.
    `windows` has a row for each regime, so one unless the dynamics change. Of a table, they are for the variable that
    decided.
    """

    verdict: str
    probabilities: dict[str, float]
    reason: str
    evidence: pd.DataFrame
    parts: dict[str, float]
    windows: pd.DataFrame
    components: pd.DataFrame = field(repr=False)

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
def diagnose(x: TableLike, *, model: VerdictModel | None = None) -> Diagnosis:
    """Whether `x` is "chaotic", "regular" or "stochastic", or else "inconclusive". It needs no settings.

    Chaotic is low-dimensional determinism with sensitive dependence, also under a trend or a season. Regular is motion
    that repeats, fades or grows steadily, or a steady rhythm with four fifths of the variance. Stochastic means that
    randomness drives the dynamics, and chaos of high dimension may come out so too. Networks trained on simulations
    propose a verdict, and it is inconclusive unless the checks in `.evidence` agree, or if the regime changes.

    It takes 40 values or more. A finely sampled series is averaged down to at most 40 samples a cycle, and the 10,000
    most complete samples of that are judged. Notebook 07 measures the error rates.
    """
    variables = as_variables(x)
    if not isinstance(model, VerdictModel | None):
        raise InputError(f"model must come from read_model, not {model!r}. Leave it out for the shipped one.")
    model = model or shipped_model()
    variables = variables.iloc[measured_span(variables.to_numpy())]
    if isinstance(variables, pd.Series):
        return _of_one(variables, model)
    return _pooled([(name, _of_one(column, model)) for name, column in variables.items()], variables.to_numpy())


def _of_one(series: pd.Series, model: VerdictModel) -> Diagnosis:
    values, index = series.to_numpy(), series.index
    whole = judge(values, model)
    stretches = _regimes(values, whole, model) or [(slice(0, len(values)), whole)]
    rows = [(index[part.start], index[part.stop - 1], one.verdict, *one.chances.round(6)) for part, one in stretches]
    verdict, chances, reason = whole.verdict, whole.chances, whole.reason
    if len(stretches) > 1:
        named = [f"{kind} from {place_in(index, start)} to {place_in(index, end)}" for start, end, kind, *_ in rows]
        verdict, reason = "inconclusive", f"The regime changes: it is {', and '.join(named)}. Judge each on its own."
        chances = sum((part.stop - part.start) * one.chances for part, one in stretches) / np.array(len(values))
    seen, parts, chances = observed(values), whole.parts, chances.round(6)
    components = np.nanstd(seen) * pd.DataFrame(
        {"trend": parts.trend, "rhythm": parts.rhythm, "rest": parts.rest}, index
    )
    components["trend"] += np.nanmean(seen)
    return Diagnosis(
        verdict,
        dict(zip(CLASSES, (chances / chances.sum()).tolist(), strict=True)),
        reason + " It was read as an angle that wraps round." * (seen is not values),
        pd.DataFrame([check.row() for check in whole.checks], columns=witnesses.COLUMNS).round(4),
        {name: round(share, 6) for name, share in parts.shares.items()},
        pd.DataFrame(rows, columns=["start", "end", "verdict", *CLASSES]),
        components,
    )


def _regimes(values: Floats, whole: Judgement, model: VerdictModel) -> list[tuple[slice, Judgement]]:
    """The stretches and their verdicts, if two of them clearly differ."""
    judged, sizes = [], []
    for part, core in likely_stretches(whole.prepared, len(values)) if whole.prepared else []:
        own = values[core]
        if len(np.unique(own[~np.isnan(own)])) > 1:
            one = judge(own, model)
            sizes.append(float(np.nanstd(one.parts.rest + one.parts.rhythm) * np.nanstd(own)))
        else:
            one = dataclasses.replace(whole, verdict="regular", chances=REGULAR, longest_lull=0)
            sizes.append(0.0)
        judged.append((part, one))
    telling = [
        one
        for part, one in judged
        if whole.verdict != "chaotic"
        or max(one.cycles, whole.cycles * len(values[part]) / len(values)) >= one.longest_lull
    ]
    chances = [one.chances for one in telling if one.chances is not UNKNOWN]
    if len(chances) < 2 or not ((np.ptp(chances, axis=0) >= DIFFERENT) & (np.min(chances, axis=0) < UNLIKELY)).any():
        return []
    # A motion that dies away leaves the instrument's noise, which is no new regime.
    faded = whole.verdict == judged[np.argmax(sizes)][1].verdict == "regular" and min(sizes) < FADED * max(sizes)
    return [] if faded else judged


def _pooled(found: list[tuple[object, Diagnosis]], table: Floats) -> Diagnosis:
    """Chaos in one variable is chaos in the system, and failing that, so is chance."""

    def precedence(one: Diagnosis) -> tuple[int, float]:
        chaos = one.probabilities["chaotic"]
        ranks = {"chaotic": 4, "inconclusive": 3 * (chaos > THIN_RECORD_DOUBT), "stochastic": 2, "regular": 1}
        return 5 if len(one.windows) > 1 else ranks[one.verdict], chaos

    name, decisive = max(found, key=lambda pair: precedence(pair[1]))
    verdicts, verdict = [one.verdict for _, one in found], decisive.verdict
    counts = ", ".join(f"{verdicts.count(kind)} {kind}" for kind in dict.fromkeys(verdicts))
    reason = f"Of the {len(found)} variables ({counts}), column {name!r} decides. {decisive.reason}"
    # Each variable is another chance of a false alarm.
    if verdicts.count("chaotic") == 1 and len(found) * (1 - decisive.probabilities["chaotic"]) > 2 * (1 - CHAOTIC_FROM):
        verdict, reason = "inconclusive", f"{reason} One variable in so many may look so by chance."
    elif verdict == "stochastic" and witnesses.exponent(table, 1).holds:
        verdict, reason = "inconclusive", f"{reason} Together, though, the variables have a Lyapunov exponent."
    windows = decisive.windows.assign(verdict=verdict) if len(decisive.windows) == 1 else decisive.windows
    return dataclasses.replace(decisive, verdict=verdict, reason=reason, windows=windows)
