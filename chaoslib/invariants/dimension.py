"""The correlation dimension and the correlation entropy K2, from a scaling region found without help."""

import dataclasses
import math
from dataclasses import dataclass

import numpy as np

from chaoslib import settings
from chaoslib.invariants.correlation import CorrelationSums, exact_sums, typical_spread
from chaoslib.invariants.rates import analyse
from chaoslib.invariants.slopes import Line, bend, slopes, straightest
from chaoslib.kernels.interpolation import interpolated
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.autocorrelation import autocorrelation
from chaoslib.phase_space.choices import delay_and_theiler, is_smooth
from chaoslib.phase_space.embedding import complete_times, spread_rows
from chaoslib.results.result import Estimate
from chaoslib.series.angles import as_state
from chaoslib.series.gate import Floats, TableLike, by_variable, variables_and_units

MIN_VECTORS = 300
MAX_VECTORS = 16_000
EXCERPT = 1000
MIN_PHASES = 8
RADII = 2.0 ** np.arange(-9, 1.1, 0.25)  # in units of the typical spread
MIN_RADII = 7  # a factor of 2.8
MIN_PAIRS = 200
MIN_VISITS = 0.1  # other passes of the orbit within the radius, for each vector
MAX_SHARE = 0.2  # above it, the sums feel the attractor's edge
AGREEING_DIMS = 4
STRAIGHT = 0.004
MAX_DRIFT = 0.07  # of the slope, across the agreeing dimensions
# Regular motion keeps its neighbours; these are logs of their distance in standard deviations.
MAX_REGULAR_RISE, ROUNDING = 1.3, -6.0
MAX_BEND = 0.12  # of the slope, between the region's halves


@dataclass(frozen=True, repr=False, eq=False)
class Scaling(Estimate):
    """An estimate from the radii in `region` and the embedding dimensions `dims`.

    `by_dim` holds the estimate from each dimension of `sums` in that region, or in the best one that was refused.
    """

    region: tuple[float, float]
    dims: tuple[int, ...]
    by_dim: Floats
    delay: int
    theiler: int
    sums: CorrelationSums = dataclasses.field(repr=False)

    drawn_by = "local_slopes"

    def answer(self) -> str:
        return self._stated("correlation dimension")

    def _notes(self) -> list[str]:
        return [self.reason, self._embedding(self.delay, self.theiler)]


@dataclass(frozen=True, repr=False, eq=False)
class CorrelationEntropy(Scaling):
    dt: float

    drawn_by = "entropy_by_dimension"

    def answer(self) -> str:
        return self._stated("correlation entropy K2", self.dt)


@single_threaded_libraries()
def correlation_dimension(
    x: TableLike, *, max_dim: int = 10, delay: int | None = None, theiler: int | None = None
) -> Scaling:
    """The exponent D in C(r) ~ r^D, if there is one that no longer depends on the embedding dimension.

    The region is where four successive embedding dimensions are most nearly straight and parallel, over a factor of at
    least 2.8 in radius, above the resolution of the values and below the attractor's edge. There is no value unless the
    slope there is steady across dimensions and across radii, and the motion is either regular or has a Lyapunov
    exponent. A few percent of noise hides the region, and a few thousand points cannot show a dimension much above 4.
    The sums use at most 16,000 vectors, spread over the record.
    """
    given, units = variables_and_units(x, min_length=20)
    values, chosen_window = as_state(given), theiler
    variables = values[0].size
    max_dim = settings.whole("max_dim", max_dim, least=AGREEING_DIMS + 1, most=30)
    delay, theiler = delay_and_theiler(values, delay, 0 if theiler is None and _repeats(values) else theiler)
    vectors = len(complete_times(values, max_dim, delay, at_least=theiler + 2))
    sums = dataclasses.replace(_sampled_sums(values, max_dim, delay, theiler), units=units)

    usable = (
        (sums.counts >= MIN_PAIRS)
        & (sums.values >= MIN_VISITS * delay / vectors)
        & (sums.values <= MAX_SHARE)
        & (sums.radii > 3 * resolution(values))
    )
    usable &= sums.counts > 2 * sums.counts[:, :1]  # clear of the floor that exact repeats make
    x_axis, logs = np.log(sums.radii), np.log(np.where(usable, sums.values, np.nan))
    candidates = []
    for first in range(int(variables == 1), max_dim - AGREEING_DIMS + 1):
        rows = slice(first, first + AGREEING_DIMS)
        if line := straightest(x_axis, logs[rows], min_points=MIN_RADII, tolerance=STRAIGHT):
            candidates.append((_reason_to_decline(x_axis, logs[rows], line, first + 1, variables), line, rows))

    if vectors < MIN_VECTORS or not candidates:
        reason = "The series returns to its own states too seldom, or is too coarsely rounded, for a scaling region."
        if vectors < MIN_VECTORS:
            reason = f"{vectors} vectors are too few: at least {MIN_VECTORS} are needed."
        by_dim = sums.slopes_between(0.001, MAX_SHARE)
        return Scaling.declined(reason, (math.nan, math.nan), (), by_dim, delay, theiler, sums, units=units)

    objection, line, rows = min(candidates, key=lambda found: (bool(found[0]), -found[1].merit))
    x_axis, fitted = x_axis[line.region], logs[rows, line.region]
    by_dim = slopes(x_axis, np.log(np.where(sums.counts > 0, sums.values, np.nan))[:, line.region])
    region = float(np.exp(x_axis[0])), float(np.exp(x_axis[-1]))
    details = region, sums.dims[rows], by_dim, delay, theiler, sums
    if not objection and (
        why := _no_attractor(given, chosen_window, line.slope, region[0] / np.nanstd(values, axis=0).mean())
    ):
        objection = f"The sums scale with a slope of {line.slope:.2f}, but not as an attractor's do. {why}"
    if objection:
        return Scaling.declined(objection, *details, units=units)
    # The drifts across dimensions and radii show the systematic error; the slope at radii too small to be seen
    # differs by up to 12% more, as measured on long runs of the built-in systems.
    margin = math.hypot(
        np.ptp(by_dim[rows]), bend(x_axis, fitted), 0.12 * line.slope, 2 * line.slope / math.sqrt(vectors)
    )
    reason = f"Dimensions {rows.start + 1} to {rows.stop} agree over a factor of {region[1] / region[0]:.0f} in radius."
    return Scaling(line.slope, (line.slope - margin, line.slope + margin), reason, *details, units=units)


def correlation_entropy(
    x: TableLike, *, dt: float = 1.0, max_dim: int = 10, delay: int | None = None, theiler: int | None = None
) -> CorrelationEntropy:
    """K2 per unit of time, a lower bound on the Kolmogorov-Sinai entropy: C(m, r) ~ r^D exp(-m delay dt K2).

    It is read off the scaling region of `correlation_dimension`, at the highest embedding dimensions with enough
    pairs. It approaches its limit from above, so for regular motion the interval reaches down to zero or nearly so.
    """
    dt = settings.number("dt", dt)
    scaling = CorrelationEntropy(**vars(correlation_dimension(x, max_dim=max_dim, delay=delay, theiler=theiler)), dt=dt)
    if math.isnan(scaling.value):
        return dataclasses.replace(scaling, by_dim=np.full(max_dim, np.nan))
    sums = scaling.sums
    inside = (sums.radii > 0.999 * scaling.region[0]) & (sums.radii < 1.001 * scaling.region[1])
    logs = np.log(np.where(sums.counts >= MIN_PAIRS, sums.values, np.nan))[:, inside]
    decay = np.vstack([np.full(inside.sum(), np.nan), -np.diff(logs, axis=0)]) / (scaling.delay * dt)
    by_dim = decay.mean(axis=1)
    last = np.flatnonzero(np.isfinite(by_dim))[-3:]
    value = float(by_dim[last].mean())
    # An excess that falls as 1 / m is m times its fall from one dimension to the next.
    excess = max(-slopes(last.astype(float), by_dim[last]) * last.mean(), 0)
    margin = math.hypot(2 * decay[last].std(), 0.05 * value)
    interval = max(value - margin - excess, 0.0), value + margin
    return dataclasses.replace(scaling, value=value, interval=interval, by_dim=by_dim, dims=tuple(map(int, last + 1)))


def resolution(values: Floats) -> float:
    """The typical step between distinct values, which for a rounded series is the rounding."""
    return min(
        float(np.median(np.diff(np.unique(one[~np.isnan(one)])))) for one in by_variable(values) if np.nanstd(one)
    )


def _no_attractor(values: Floats, theiler: int | None, slope: float, least_radius: float) -> str:
    """Narrow-band noise, random pulses and a rhythm with uneven timing can all have sums that scale."""
    analysis = analyse(values, theiler)
    if not isinstance(analysis.rate, str):
        return ""
    curve = analysis.divergence.curves[analysis.divergence.middle]
    top = np.nanmax(curve) if np.isfinite(curve[0]) else math.inf
    if not (top < ROUNDING or (top - curve[0] < MAX_REGULAR_RISE and top < math.log(least_radius))):
        return analysis.rate
    return "The motion is regular, so its dimension would be a whole number." * (abs(slope - round(slope)) > 0.15)


def _repeats(values: Floats) -> bool:
    """Whether the whole record matches itself after a long shift, as regular motion does.

    Such an orbit covers its torus evenly, so a Theiler window would cut a hole in the sums and raise the slope.
    """
    lags = np.arange(len(values) // 2 + 1)
    untapered = np.mean([autocorrelation(one, lags[-1]) for one in by_variable(values)], axis=0) / (
        1 - lags / len(values)
    )
    return bool((untapered[: len(lags) // 5] < 0).any() and (untapered[len(lags) // 5 :] > 0.99).any())


def _reason_to_decline(x_axis: Floats, logs: Floats, line: Line, lowest_dim: int, variables: int) -> str:
    x_axis, logs = x_axis[line.region], logs[:, line.region]
    by_dim = slopes(x_axis, logs)
    if line.slope < 0.3:
        return "The sums hardly change with the radius: the series revisits a few states exactly, or stays flat."
    if np.ptp(by_dim) > MAX_DRIFT * line.slope or line.slope > lowest_dim * variables - 0.5:
        return (
            f"The slope does not saturate: it goes from {by_dim[0]:.2f} to {by_dim[-1]:.2f} between embedding "
            f"dimensions {lowest_dim} and {lowest_dim + AGREEING_DIMS - 1}, as for noise or a high dimension."
        )
    if abs(change := bend(x_axis, logs)) > MAX_BEND * line.slope:
        return f"There is no scaling region: the slope changes by {change:+.2f} within the straightest range of radii."
    return ""


def _sampled_sums(values: Floats, max_dim: int, delay: int, theiler: int) -> CorrelationSums:
    """Sums over a chosen number of the `delay` interleaved subseries, each of which holds whole delay vectors.

    Fewer of them thin a long record evenly. A smooth series has them start between the samples, since regular motion
    sampled on a regular grid otherwise forms a lattice whose dimension depends on the sampling rate.
    """
    steps, smooth = len(values) // delay, is_smooth(values)
    phases = max(min(max(delay, MIN_PHASES) if smooth else delay, MAX_VECTORS // steps), 1)
    starts = np.arange(steps) * delay
    offsets = spread_rows(delay, phases)
    sample = values[(starts[:, None] + offsets).ravel()] if len(offsets) == phases else None
    if smooth:
        # Any irregular fractions would do; these are fixed, so that the result needs no seed.
        between = (np.arange(phases) + np.sqrt(np.arange(phases) * 7.3) % 1) * delay / phases
        times = (starts[:, None] + between).ravel()
        resampled = np.column_stack([interpolated(one, times) for one in by_variable(values)]).reshape(
            -1, *values.shape[1:]
        )
        # Interpolation widens every gap, which a record with many cannot afford.
        if np.isnan(resampled).mean() < np.isnan(values).mean() + 0.1:
            sample = resampled
    if sample is None:
        sample, phases = values, delay
    window = math.ceil(theiler * phases / delay)
    if len(sample) > 2 * MAX_VECTORS:
        window = min(window, math.ceil(window * 2 * MAX_VECTORS / len(sample)) + EXCERPT)
        sample = _excerpts(sample, phases)
    radii, dims = RADII * typical_spread(values), tuple(range(1, max_dim + 1))
    sums = exact_sums(sample, radii, dims, phases, window)
    return dataclasses.replace(sums, delay=delay, theiler=theiler)


def _excerpts(sample: Floats, delay: int) -> Floats:
    """Evenly spread pieces, parted by gaps."""
    starts = np.linspace(0, len(sample) - EXCERPT, 2 * MAX_VECTORS // EXCERPT).astype(int)
    gap = np.full((delay, *sample.shape[1:]), np.nan)
    return np.concatenate([part for start in starts for part in (sample[start : start + EXCERPT], gap)])
