"""How forecast errors, and the spread of near neighbours, grow with the lead.

In chaos they climb from the noise floor to saturation. In regular motion they stay on the floor, and where noise drives
the dynamics they start well above it and local maps gain little over a linear model.
"""

import numpy as np

from chaoslib.diagnosis.shape_features import small_log
from chaoslib.invariants import divergence, jacobians
from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.phase_space.embedding import complete_times
from chaoslib.phase_space.predictability import linear_errors, local_errors
from chaoslib.series.gate import Floats, Ints, normal_scores, standardised

LEADS = np.array([1, 2, 4, 8, 16, 48, 160])
STEPS = np.array([0, 4, 8, 14, 22, 32, 48, 72, 108, 160, 240])
REFERENCES = 350
MIN_REFERENCES = 30
THEILER = 8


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
    # Linear Gaussian noise is as predictable backwards as forwards, and a dissipative system is not.
    found |= {
        f"backward {what}": value for what, value in _in_embedding(scaled[::-1].copy(), 4, delay - 1, leads).items()
    }
    # Ranks open up the quiet stretches between bursts, in which a distance is otherwise next to nothing.
    ranked = standardised(normal_scores(scaled))
    found |= _by_lead("ranked linear", small_log(linear_errors(ranked, 16, leads)))
    found |= {f"ranked {what}": value for what, value in _in_embedding(ranked, 3, delay - 1, leads).items()}
    return found | _growth_features(scaled, ranked, delay)


def _growth_features(scaled: Floats, ranked: Floats, delay: int) -> dict[str, float]:
    """The raw material of `largest_lyapunov`, without its guards."""
    maps = [(scaled, 1, 1), (scaled, 2, 1), (scaled, 4, 1), (scaled, 3, delay), (scaled, 5, delay), (ranked, 2, 1)]
    stretching, curve = np.full(len(maps), np.nan), np.full(len(STEPS), np.nan)
    if min(len(complete_times(scaled, 6, step, ahead=step)) for step in (1, delay)) > 2 * MIN_REFERENCES:
        for place, (values, dim, step) in enumerate(maps):
            growth = jacobians.by_regression(values, dim, step, THEILER, count=20, most=250)
            stretching[place] = np.arcsinh(20 * growth.mean()) if len(growth) else np.nan
        smooth = bool(autocorrelation(scaled, 1)[1] > 0.3)
        pairs = divergence.neighbourhoods(scaled, 6, delay if smooth else 1, THEILER, 1, smooth, references=300)
        curve = divergence.typical(
            pairs.log_distances(np.minimum(STEPS, len(scaled) // 4), np.arange(len(pairs.references)))
        )
    return {
        **{f"stretching {place}": value for place, value in enumerate(stretching)},
        **{f"divergence {STEPS[place]}": small_log(np.exp(curve[place])) for place in (0, 2, 4, 5, 6, 7, 8, 9, 10)},
    }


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
