"""How forecast errors, and the spread of near neighbours, grow with the lead.

In chaos they climb from the noise floor to saturation. In regular motion they stay on the floor, and where noise drives
the dynamics they start well above it and local maps gain little over a linear model.
"""

import numpy as np

from chaoslib.diagnosis.shape_features import small_log
from chaoslib.invariants import divergence, jacobians
from chaoslib.invariants.sensitivity import FAR_THINNING
from chaoslib.phase_space.embedding import complete_times
from chaoslib.phase_space.predictability import linear_errors, local_errors
from chaoslib.phase_space.projection import MAP_WINDOW, projected
from chaoslib.series.gaps import fullest_part, in_gap
from chaoslib.series.gate import Floats, Ints, normal_scores, standardised

LEADS = np.array([1, 2, 4, 8, 16, 48, 160])
STEPS = np.array([0, 4, 8, 14, 22, 36, 60, 108])
REFERENCES = 350
MIN_REFERENCES = 30
THEILER = 8
CLEANED_SAMPLES = 2500


def leads_for(scaled: Floats) -> Ints:
    return np.minimum(LEADS, max(len(scaled) // 6, 1))


def forecast_features(scaled: Floats, unrhythmic: Floats, delay: int) -> dict[str, float]:
    leads = leads_for(scaled)
    found: dict[str, float] = {}
    linear_models = {
        "linear": (scaled, 16),
        "long linear": (scaled, min(16 * 2 * delay, len(scaled) // 8)),
        "rhythmic linear": (unrhythmic, 16),
    }
    for name, (values, span) in linear_models.items():
        found |= _by_lead(name, small_log(linear_errors(values, span, leads)))
    embeddings = {"plane": (2, 1), "short": (4, 1), "dense": (8, 1), "wide": (4, delay), "long": (12, delay - 1)}
    for name, (dim, step) in embeddings.items():
        found |= {f"{name} {what}": value for what, value in _in_embedding(scaled, dim, step, leads).items()}
    # Ranks open up the quiet stretches between bursts, in which a distance is otherwise next to nothing.
    ranked = standardised(normal_scores(scaled))
    found |= _by_lead("ranked linear", small_log(linear_errors(ranked, 16, leads)))
    found |= {f"ranked {what}": value for what, value in _in_embedding(ranked, 3, delay - 1, leads).items()}
    return found | _stretching_features(scaled, ranked, delay) | _cleaned_features(scaled, delay)


def _stretching_features(scaled: Floats, ranked: Floats, delay: int) -> dict[str, float]:
    """The raw material of `largest_lyapunov` and of its signs of chance."""
    maps = [(scaled, 1, 1), (scaled, 2, 1), (scaled, 4, 1), (scaled, 3, delay), (scaled, 5, delay), (ranked, 2, 1)]
    found = {f"stretching {place}": _stretching(*design) for place, design in enumerate(maps)}
    near, far = (_pair_distances(scaled, delay, thinning) for thinning in (1, FAR_THINNING))
    for step, own, distant in zip(STEPS, near.T, far.T, strict=True):
        measures = {"": own.mean(), " far": distant.mean(), " varies": own.std(), " kept": _covariance(near[:, 0], own)}
        found |= {f"divergence {step}{what}": value for what, value in measures.items()}
    return found


def _cleaned_features(scaled: Floats, delay: int) -> dict[str, float]:
    """The same after noise reduction, which takes white noise off an attractor, and part of the motion off all else."""
    scaled = scaled[fullest_part(scaled, CLEANED_SAMPLES)]
    step = _flow_delay(scaled, delay)
    cleaned = projected(scaled, 8 * step if step > 1 else MAP_WINDOW, passes=1)
    removed = np.nan_to_num(scaled - cleaned)
    found = {
        "by": small_log(removed.std()),
        **{f"by memory {lag}": removed[lag:] @ removed[:-lag] / (removed @ removed + 1e-9) for lag in (1, 2, 4)},
        **_in_embedding(cleaned, 5, step, leads_for(scaled)),
        "stretching": _stretching(cleaned, 5, step),
    }
    curve = divergence.typical(_pair_distances(cleaned, delay, 1))
    found |= {f"divergence {ahead}": distance for ahead, distance in zip(STEPS, curve, strict=True)}
    return {f"cleaned {what}": value for what, value in found.items()}


def _flow_delay(scaled: Floats, delay: int) -> int:
    """1 for a map."""
    return delay if np.nansum(scaled[1:] * scaled[:-1]) > 0.3 * np.nansum(scaled * scaled) else 1


def _stretching(scaled: Floats, dim: int, delay: int) -> float:
    if len(complete_times(scaled, dim, delay, ahead=delay)) <= 2 * MIN_REFERENCES:
        return np.nan
    growth = jacobians.by_regression(scaled, dim, delay, THEILER, count=20, most=250)
    return float(np.arcsinh(20 * growth.mean())) if len(growth) else np.nan


def _pair_distances(scaled: Floats, delay: int, thinning: int) -> Floats:
    """A row of logs for each pair of neighbours that lasts, and a column for each of STEPS."""
    step, logs = _flow_delay(scaled, delay), np.empty((0, len(STEPS)))
    if len(complete_times(scaled, 5, step)) > 2 * MIN_REFERENCES:
        pairs = divergence.neighbourhoods(scaled, 5, step, THEILER, 1, step > 1, 250, thinning)
        logs = pairs.log_distances(np.minimum(STEPS, len(scaled) // 4), np.arange(len(pairs.references)))
    logs = logs[~in_gap(logs)]
    return small_log(np.exp(logs)) if len(logs) >= 10 else np.full((1, len(STEPS)), np.nan)


def _in_embedding(scaled: Floats, dim: int, delay: int, leads: Ints) -> dict[str, float]:
    made = local_errors(scaled, dim, delay, THEILER, leads, count=min(3 * dim + 8, 32), references=REFERENCES)
    if len(made.errors) < MIN_REFERENCES:
        errors = offsets = np.full((MIN_REFERENCES, len(leads)), np.nan)
        distance = np.array([np.nan])
    else:
        errors, offsets, distance = made.errors, np.sqrt((made.neighbour_errors**2).mean(axis=1)), made.distances
    size = np.sqrt((errors**2).mean(axis=0))
    typical = np.sort(np.abs(errors), axis=0)[len(errors) // 2]
    relative = errors / (size + 1e-9)
    return {
        **_by_lead("error", small_log(size)),
        **_by_lead("typical error", small_log(typical)),
        **_by_lead("spread", small_log(offsets).mean(axis=0)),
        "distance": small_log(distance).mean(),
        "distance varies": small_log(distance).std(),
        "error carries to 2": np.mean(relative[:, 0] * relative[:, 1]),
        "error carries to 4": np.mean(relative[:, 0] * relative[:, 2]),
        # In chaos the closest pairs stay closest, since an error grows in proportion to its size.
        "closeness lasts to 4": _covariance(small_log(distance), small_log(offsets[:, 2])),
        "closeness lasts to 16": _covariance(small_log(distance), small_log(offsets[:, 4])),
    }


def _by_lead(name: str, values: Floats) -> dict[str, float]:
    return {f"{name} {lead}": value for lead, value in zip(LEADS, values, strict=True)}


def _covariance(first: Floats, second: Floats) -> float:
    return float(np.mean((first - first.mean()) * second) / (first.std() * second.std() + 0.01))
