"""The checks that a verdict has to pass, whatever the networks say. A reader can repeat and quote each."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from chaoslib.diagnosis import short_features
from chaoslib.diagnosis.features import View
from chaoslib.diagnosis.forecast_features import LEADS
from chaoslib.diagnosis.shape_features import FLOOR
from chaoslib.errors import InputError
from chaoslib.invariants.rates import analyse
from chaoslib.series.gaps import fullest_part
from chaoslib.series.gate import Floats

COLUMNS = ["check", "value", "threshold", "points to", "comment"]
EMBEDDINGS = ("plane", "short", "dense", "wide", "long")
EXPONENT_SAMPLES = 5000
RHYTHM_SHARE = TREND_SHARE = 0.8
MAX_SKIRTS, ALL_BUT_EXACT = 0.3, 0.995
MIN_CYCLES, FEW_CYCLES, SOME_CYCLES = 8, 15, 100

Found = Mapping[str, float]


class Check(NamedTuple):
    """It points to the first of its `outcomes` if it `holds`, and otherwise to the second."""

    name: str
    value: float
    threshold: float
    holds: bool
    outcomes: tuple[str, str]
    comment: str

    @property
    def outcome(self) -> str:
        return self.outcomes[not self.holds]

    def row(self) -> tuple[str, float, float, str, str]:
        return self.name, float(self.value), self.threshold, self.outcome, self.comment


def determinism(found: Found) -> Check:
    """Whether like states foretell the future better than a linear model does, even one that knows the rhythm."""
    if _is_long(found):
        ratios = [_local_error(found, "error", lead) / _least(found, _linear_models(lead)) for lead in LEADS]
        if found["rhythm"] < 0.5:
            ratios += [_size(found, f"ranked error {lead}") / _size(found, f"ranked linear {lead}") for lead in LEADS]
        for trait in ("ripple height", "ripple depth", "cycle height", "cycle depth"):
            from_cycles = _least(found, [f"{trait} from one", f"{trait} from three"])
            ratios.append(from_cycles / _size(found, f"{trait} linearly"))
    else:
        ratios = [
            _least(found, [f"{name} {dim} {theta} error {lead}" for dim in dims for theta in short_features.THETAS[1:]])
            / _least(found, [f"{name} {dim} 0 error {lead}" for dim in dims] + [f"{name} periodic error"])
            for name, dims in short_features.DIMS.items()
            for lead in short_features.LEADS
        ]
    # Maps on neighbours need more data than a linear model, so few samples cannot be asked for a clear lead.
    needed = round(min(0.8 + 4 * math.exp(-found["length"] / 2), 1), 2) if _is_long(found) else 0.9
    ratio = np.fmin.reduce(ratios)
    comment = "The least ratio, over the leads and from cycle to cycle. Random pulses gain too."
    return Check(
        "local against linear error", ratio, needed, bool(ratio < needed), ("determinism", "no determinism"), comment
    )


def sensitivity(found: Found) -> Check:
    """Whether forecasts get worse with the lead, which they do neither for regular motion nor for white noise."""
    if _is_long(found):
        errors = [_local_error(found, "typical error", lead) for lead in LEADS]
        growth = np.fmax.reduce(errors) / errors[0]
    else:
        growth = np.fmax.reduce(
            [
                _size(found, f"{name} {dim} 9 error {lead}") / _size(found, f"{name} {dim} 9 error 1")
                for name, dims in short_features.DIMS.items()
                for dim in dims
                for lead in short_features.LEADS
            ]
        )
    needed, comment = 1.2 if _is_long(found) else 1.1, "The most that the error of local maps grows with the lead."
    return Check(
        "growth of the error", growth, needed, bool(growth > needed), ("sensitivity", "no sensitivity"), comment
    )


def exponent(scaled: Floats, step: int) -> Check:
    """The one check that tells stretching from the spread that chance causes. It needs a long and clean record."""
    try:
        rate = analyse(scaled[fullest_part(scaled, EXPONENT_SAMPLES)], None).rate
    except InputError as error:
        rate = str(error)
    value, reason = (math.nan, rate) if isinstance(rate, str) else (rate.value / step, rate.reason)
    reason += f" It was sought in {EXPONENT_SAMPLES:,} of the samples." * (len(scaled) > EXPONENT_SAMPLES)
    outcomes = "sensitivity that noise does not explain", "no exponent"
    return Check("Lyapunov exponent per sample", value, 0, value > 0, outcomes, reason)


def cycles(found: Found) -> Check:
    count = round(math.expm1(found["ripple count"]))
    return Check("cycles", count, MIN_CYCLES, count >= MIN_CYCLES, ("enough", "too few to show chaos"), "")


def swells(found: Found) -> float:
    """How many independent cycles an oscillation is worth whose swing changes slowly; otherwise infinite."""
    memory = min(found["cycle height follows"], 0.98)
    return cycles(found).value * (1 - memory) / (1 + memory) if _is_long(found) and memory > 0.55 else math.inf


def steady_rhythm(found: Found) -> Check:
    wanders = RHYTHM_SHARE <= found["rhythm"] < ALL_BUT_EXACT and found["rhythm skirts"] > MAX_SKIRTS
    comment = "Of the variance beside the trend." + " The rest lies mostly beside its lines." * bool(wanders)
    holds = found["rhythm"] >= RHYTHM_SHARE and not wanders
    outcomes = "a steady rhythm", "a rhythm that changes" if wanders else "no dominant rhythm"
    return Check("share of the rhythm", found["rhythm"], RHYTHM_SHARE, holds, outcomes, comment)


def bare_trend(view: View) -> Check:
    share, rounding = view.features["trend"], np.nanstd(view.parts.rest) < 0.35 * view.parts.resolution
    holds = share >= TREND_SHARE and bool(rounding or is_white(view))
    outcomes = "a trend and measurement noise", "more than a trend" if share >= TREND_SHARE else "no dominant trend"
    return Check(
        "share of the trend",
        share,
        TREND_SHARE,
        holds,
        outcomes,
        "It counts if it leaves only rounding or white noise.",
    )


def is_white(view: View) -> bool:
    """Whether what trend and rhythm leave is uncorrelated."""
    return max(abs(view.features[f"rest memory {lag}"]) for lag in (1, 2, 4)) < _chance_correlation(view)


def is_noise_on_a_trend(view: View) -> bool:
    """Whether a trend leaves noise whose memory fades, rather than a wave or the slow misfit of its curve."""
    found = view.features
    first, *later = (found[f"rest memory {lag}"] for lag in (1, 2, 4, 8))
    fades = first - later[-1] > _chance_correlation(view) and min(later) > -0.2 and max(later) < first
    return found["trend"] > 0.5 and found["rhythm"] < 0.5 and fades and _chance_correlation(view) < first < 0.9


def _chance_correlation(view: View) -> float:
    return 0.05 + 2.5 / math.sqrt(np.count_nonzero(~np.isnan(view.parts.rest)))


def nonlinearity(found: Found) -> Check:
    statistic = math.sinh(found.get("nonlinearity", math.nan))
    outcomes = "nonlinear", "not measured" if math.isnan(statistic) else "linear"
    comment = "Standard normal for linear noise, even if distorted."
    return Check("nonlinearity (BDS on linear residuals)", statistic, 3.5, statistic > 3.5, outcomes, comment)


def is_clean(found: Found) -> bool:
    """Whether it is a smooth curve with next to no noise, as from a laboratory."""
    return math.exp(found["typical roughness 4"]) - FLOOR < 0.012


def is_even_motion(view: View) -> bool:
    """Whether it is finely sampled and moves without the rare leaps of a river. Normal steps have 0.8."""
    return view.prepared.step > 1 and math.exp(view.features["step tails 1"]) > 0.6


def is_smooth_motion(found: Found) -> bool:
    """Whether changes grow with the lag as those of a smooth curve do. White noise drops out, and a walk has 2."""
    first, second, fourth = ((math.exp(found[f"step {lag}"]) - FLOOR) ** 2 for lag in (1, 2, 4))
    return second > 1.5 * first and fourth - second > 2.6 * (second - first)


def dimension_searched(found: Found) -> int:
    """By the rule that neighbours in D dimensions take about 10^D cycles."""
    return max(round(math.log10(math.exp(found["ripple count"])) + 0.5), 1)


def is_measurable(found: Found) -> bool:
    names = ("short error 1", "dense error 1") if _is_long(found) else ("plain 3 0 error 1",)
    return not math.isnan(sum(found[name] for name in names))


def _is_long(found: Found) -> bool:
    return "step" in found  # only long records are averaged down


def _linear_models(lead: int) -> list[str]:
    return [f"linear {lead}", f"rhythmic linear {lead}"]


def _local_error(found: Found, kind: str, lead: int) -> float:
    return _least(found, [f"{name} {kind} {lead}" for name in EMBEDDINGS])


def _least(found: Found, names: Iterable[str]) -> float:
    return float(np.fmin.reduce([_size(found, name) for name in names]))


def _size(found: Found, name: str) -> float:
    """Undo `small_log`, and add a hundredth of a standard deviation, below which errors are all alike."""
    return math.exp(found[name]) - FLOOR + 0.01
