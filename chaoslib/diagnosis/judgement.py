"""The verdict on one variable in one stretch of time: the networks propose, and the witnesses must agree."""

from dataclasses import dataclass

import numpy as np

from chaoslib.diagnosis import witnesses
from chaoslib.diagnosis.features import View, parts_of, views
from chaoslib.diagnosis.model import CLASSES, Ensemble, VerdictModel
from chaoslib.diagnosis.parts import Parts
from chaoslib.diagnosis.preparation import Prepared, is_short
from chaoslib.diagnosis.witnesses import FEW_CYCLES, MIN_CYCLES, SOME_CYCLES, Check
from chaoslib.results.figures import percent
from chaoslib.results.units import counted
from chaoslib.series.gate import Floats

MIN_VALUES, MIN_DEPARTURES = 40, 5
# Calling something chaotic that is not is the worst error, so that verdict needs more.
CHAOTIC_FROM, OTHERS_FROM, DOUBT_FROM = 0.75, 0.45, 0.45
SHORT_CHAOTIC_FROM = 0.6  # short measured records seldom reach even this
THIN_RECORD_DOUBT, CLEAR_DETERMINISM = 0.15, 0.5
NEGLIGIBLE_CHAOS = 0.02
# Measured on held-out mechanisms: what an exponent does to the odds of chaos, and its want in a long record.
EXPONENT_ODDS, NO_EXPONENT_ODDS, LONG_RECORD = 10.0, 0.5, 1500
UNKNOWN, REGULAR = np.full(len(CLASSES), 1 / 3), np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Judgement:
    """`chances` are in the order of CLASSES. `prepared` is None where there was nothing to measure.

    It holds about `cycles`, and chaos can look like it for up to `longest_lull` cycles, as while it spirals outwards.
    """

    verdict: str
    chances: Floats
    reason: str
    checks: list[Check]
    parts: Parts
    prepared: Prepared | None = None
    cycles: float = 0.0
    longest_lull: int = 0


@dataclass(frozen=True)
class CaseForChaos:
    """The checks that chaos `needs`, the `exponent` if it was sought, and the `chances` with that weighed in."""

    view: View
    chances: Floats
    needs: list[Check]
    exponent: Check | None

    @property
    def checks(self) -> list[Check]:
        return self.needs if self.exponent is None else [*self.needs, self.exponent]

    @property
    def is_proposed(self) -> bool:
        return bool(self.chances[0] >= (SHORT_CHAOTIC_FROM if is_short(self.view.parts.rest) else CHAOTIC_FROM))

    @property
    def holds(self) -> bool:
        return self.is_proposed and all(check.holds for check in self.needs)

    @property
    def has_exponent(self) -> bool:
        return self.exponent is not None and self.exponent.holds


def judge(values: Floats, model: VerdictModel) -> Judgement:
    parts, measured = parts_of(values), int(np.count_nonzero(~np.isnan(values)))
    length = Check("measured values", measured, MIN_VALUES, measured >= MIN_VALUES, ("enough", "too few"), "")
    if not length.holds:
        reason = f"{measured} values are too few to tell. {MIN_VALUES} are the least, and 1,000 usually settle it."
        return Judgement("inconclusive", UNKNOWN, reason, [length], parts)
    if (departures := measured - np.unique(values[~np.isnan(values)], return_counts=True)[1].max()) < MIN_DEPARTURES:
        reason = f"It is constant but for {counted(departures, 'value')}. A record that varies more would settle it."
        return Judgement("inconclusive", UNKNOWN, reason, [length], parts)
    seen = views(parts)
    if (whole := next(seen, None)) is None:
        return Judgement("regular", REGULAR, "It is a smooth trend and nothing else.", [length], parts)
    found, prepared = whole.features, whole.prepared
    means = f"means of {prepared.step}" if prepared.step > 1 else "of them"
    length = length._replace(comment=f"Judged on {np.count_nonzero(~np.isnan(prepared.scaled)):,} {means}.")
    if not witnesses.is_measurable(found):
        reason = "Gaps leave too few runs of values to forecast from. An unbroken 1,000 would settle it."
        return Judgement("inconclusive", UNKNOWN, reason, [length], parts)

    ensemble = model.short if is_short(values) else model.long
    case = plain = _case_for_chaos(whole, ensemble)
    if not plain.holds and (under := next(seen, None)) and witnesses.is_measurable(under.features):
        hidden = _case_for_chaos(under, ensemble)
        # What a season leaves is no evidence unless it has the witnesses of chaos.
        if hidden.holds or (hidden.chances[0] > max(DOUBT_FROM, plain.chances[0]) and hidden.exponent is not None):
            case = hidden
    rhythm, trend = witnesses.steady_rhythm(found), witnesses.bare_trend(whole)
    strangeness = ensemble.strangeness(case.view.features)
    familiar = Check("distance from the training", strangeness, 1, strangeness <= 1, ("familiar", "unfamiliar"), "")
    nonlinear = witnesses.nonlinearity(found)
    chaos, regular = case.chances[0], (plain.chances[1] + 1e-300) / (plain.chances[1:].sum() + 2e-300)
    # What the parts settle by definition is not the networks' to weigh.
    by_parts = rhythm.holds or trend.holds
    regular = 1.0 if by_parts else 0.0 if witnesses.is_noise_on_a_trend(whole) else regular
    chances = np.array([chaos, (1 - chaos) * regular, (1 - chaos) * (1 - regular)])

    if not familiar.holds and not (by_parts and chaos < DOUBT_FROM):
        verdict, reason = "inconclusive", "It is unlike every series that the networks were trained on."
    elif case.holds:
        verdict, reason = "chaotic", _why_chaotic(case)
    elif doubt := _doubt(case, chances):
        verdict, reason = "inconclusive", doubt
    elif chances[1] > chances[2]:
        verdict, reason = "regular", _why_regular(whole, rhythm, trend)
    else:
        verdict, reason = "stochastic", _why_stochastic(plain, nonlinear)
    checks = [length, trend, rhythm, *case.checks, nonlinear, familiar]
    orderly = not trend.holds and (chances[1] > chances[2] or plain.needs[0].value < CLEAR_DETERMINISM)
    cycles = witnesses.cycles(found).value * len(prepared.whole) / len(prepared.scaled)
    lull = (MIN_CYCLES if rhythm.holds else SOME_CYCLES) if verdict != "chaotic" and orderly and cycles else 0
    return Judgement(verdict, chances, reason, checks, parts, prepared, cycles, lull)


def _case_for_chaos(view: View, ensemble: Ensemble) -> CaseForChaos:
    found, exponent = view.features, None
    chances, needs = ensemble.probabilities(found), [witnesses.determinism(found), witnesses.sensitivity(found)]
    if not is_short(view.parts.rest):
        needs.append(witnesses.cycles(found))
        if chances[0] > NEGLIGIBLE_CHAOS and all(check.holds for check in needs):
            exponent = witnesses.exponent(view.prepared.scaled, view.prepared.step)
            long = len(view.prepared.scaled) >= LONG_RECORD
            chances[0] *= EXPONENT_ODDS if exponent.holds else NO_EXPONENT_ODDS if long else 1
    return CaseForChaos(view, chances / chances.sum(), needs, exponent)


def _doubt(case: CaseForChaos, chances: Floats) -> str:
    """Why a series that is not shown to be chaotic cannot be called anything else, if it cannot."""
    found, failed = case.view.features, [check for check in case.needs if not check.holds]
    remedy, cycles = "A longer or cleaner record would settle it.", witnesses.cycles(found).value
    if case.is_proposed:
        lacking = f"holds under {MIN_CYCLES} cycles" if failed[0].name == "cycles" else f"shows {failed[0].outcome}"
        return f"The networks take it for chaos, but it {lacking}. {remedy}"
    if case.has_exponent:
        return f"It has a Lyapunov exponent, but the networks do not take it for chaos. {remedy}"
    if chances[0] >= DOUBT_FROM or chances[1:].max() < OTHERS_FROM:
        first, second = (f"{CLASSES[place]} ({chances[place]:.0%})" for place in np.argsort(-chances)[:2])
        return f"It may be {first} or {second}. {remedy}"
    clean, few = witnesses.is_clean(found), witnesses.is_smooth_motion(found) and cycles < FEW_CYCLES
    thin = (clean or few or witnesses.is_even_motion(case.view)) and cycles < SOME_CYCLES
    if chances[2] >= chances[1] and ((clean and few) or (thin and chances[0] > THIN_RECORD_DOUBT)):
        return f"It looks random, but smooth motion of {counted(cycles, 'cycle')} can hide a law. Hundreds would not."
    if chances[2] >= chances[1] and witnesses.swells(found) < FEW_CYCLES and chances[0] > NEGLIGIBLE_CHAOS:
        return "It looks random, but its swing swells and fades too seldom to show a law. A longer record would."
    return ""


def _why_chaotic(case: CaseForChaos) -> str:
    determinism, sensitivity = case.needs[:2]
    parts = case.view.parts
    under = ["a trend"] * (parts.shares["trend"] > 0.2) + ["a season"] * case.view.without_season
    return (
        (f"Under {' and '.join(under)}, like" if under else "Like")
        + f" states have like futures: local maps have {determinism.value:.0%} of a linear model's error, and theirs "
        + f"grows {sensitivity.value:.1f}-fold with the lead."
        + " Neighbours part exponentially, in a way that noise does not explain." * case.has_exponent
    )


def _why_regular(view: View, rhythm: Check, trend: Check) -> str:
    if trend.holds and not rhythm.holds:
        return f"A trend holds {percent(trend.value)} of the variance, and it leaves only measurement noise."
    if rhythm.value < witnesses.RHYTHM_SHARE:
        return "It is most like motion that stays predictable: it repeats, fades or changes steadily."
    rest = "noise without memory" if witnesses.is_white(view) else "irregular, with a memory and no sign of chaos"
    rest = (
        "negligible"
        if rhythm.value >= witnesses.ALL_BUT_EXACT
        else rest
        if rhythm.holds
        else "slow changes in that rhythm"
    )
    beside = " beside the trend" if view.features["trend"] > 0.2 else ""
    return f"A rhythm holds {percent(rhythm.value)} of the variance{beside}. The rest is {rest}."


def _why_stochastic(case: CaseForChaos, nonlinear: Check) -> str:
    found, shares = case.view.features, case.view.parts.shares
    beside = [f"a {name} with {percent(shares[name])}" for name in ("trend", "rhythm") if shares[name] > 0.2]
    manner = {"nonlinear": ", nonlinearly or with changing variance", "linear": ", and linearly as far as can be seen"}
    finding = (
        "Like states have like futures for a while, but part as chance would part them"
        if case.needs[0].holds
        else "No determinism was found"
    )
    return (
        (f"Beside {' and '.join(beside)} of the variance, randomness" if beside else "Randomness")
        + f" drives the dynamics{manner.get(nonlinear.outcome, '')}. {finding}. Chaos was looked for up to a "
        + f"dimension of about {witnesses.dimension_searched(found)}, and above that would look the same."
    )
