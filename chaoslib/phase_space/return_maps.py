"""Each peak against the one before (Lorenz, 1963), and the period with which the peaks repeat."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks, savgol_filter

from chaoslib.kernels.interpolation import AFTER, interpolated
from chaoslib.kernels.threads import single_threaded_libraries
from chaoslib.phase_space.embedding import complete_times, delay_vectors
from chaoslib.phase_space.neighbours import nearest_apart
from chaoslib.phase_space.noise_reduction import flow_cycle
from chaoslib.results.result import SeriesResult
from chaoslib.results.units import counted
from chaoslib.series.angles import Angles
from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, SeriesLike, standardised, values_and_units

MAX_PERIOD, MIN_PEAKS = 32, 8
MIN_REPEATS, ROUGH_REPEATS = 4, 10  # of an exact period, and of one with scatter
JUDGED_PEAKS = 2000
SMOOTHING, DEGREE = 0.3, 4  # of a cycle
MIN_PROMINENCE = 0.05
# Heights are in standard deviations of the series, and intervals in their mean.
MAP_SCATTER, HEIGHT_SCATTER, INTERVAL_SCATTER = 0.2, 0.06, 0.03
EXACT_HEIGHTS, EXACT_INTERVALS = 5e-4, 0.01
UNLIKE = "The heights and the intervals have no short period in common."


class Tolerance(NamedTuple):
    """A scatter below `exact` counts as none, and one within the factor `alike` of the least as equal to it."""

    exact: float
    most: float
    alike: float = 1.1


@dataclass(frozen=True, repr=False, eq=False)
class ReturnMap(SeriesResult):
    """The heights of successive `peaks`, at `times` in samples. Those of a map are all its values.

    `pairs` has a row for each peak and the next, where no gap lies between them. `period` is the number of peaks after
    which they repeat, or None.
    """

    period: int | None
    reason: str
    peaks: Floats
    times: Floats
    pairs: Floats
    is_map: bool

    drawn_by = "successive_peaks"

    def answer(self) -> str:
        found = counted(len(self.peaks), "value" if self.is_map else "peak")
        return (
            f"No period is found in the {found}."
            if self.period is None
            else f"The {found} repeat with period {self.period}."
        )

    def _notes(self) -> list[str]:
        return [self.reason]


@single_threaded_libraries()
def return_map(x: SeriesLike) -> ReturnMap:
    """The successive maxima of a flow, or the successive values of a map, and their period if they have one.

    Regular motion gives a few points, low-dimensional chaos a curve, and noise a cloud. A flow is smoothed over a third
    of a cycle, and its peaks are found between the samples; ripples within the noise are not peaks. An angle that wraps
    round is replaced by its steps. The period, up to 32, is the least shift after which both the heights and the
    intervals of the latest 2,000 peaks repeat, up to a small scatter that does not itself follow a rule. Noise hides
    the finest splittings, so that period 8 can read as 4, and narrow bands of chaos as a period.
    """
    values, units = values_and_units(x, min_length=20)
    steps = Angles(values).as_steps()
    values = (
        steps if np.nanstd(steps) > 1e-9 * np.nanstd(values) else values
    )  # an even turning has no peaks in its steps
    scaled = standardised(values)
    is_map = math.isnan(cycle := flow_cycle(scaled))
    if is_map:
        times, heights = np.arange(len(scaled), dtype=float), scaled
        period, reason = _period(heights, "values", Tolerance(EXACT_HEIGHTS, MAP_SCATTER))
        period, reason = (None, "The values mostly stay as they are.") if period == 1 else (period, reason)
    else:
        noise = 1.5 * float(np.nanmedian(np.abs(np.diff(scaled, 4)))) / math.sqrt(70)
        times, heights, precision = _peaks(scaled, cycle, noise)
        period, reason = _period(heights, "heights", Tolerance(EXACT_HEIGHTS + precision, HEIGHT_SCATTER + 2 * noise))
    if period and not is_map:
        intervals = np.diff(times) / np.nanmean(np.diff(times))
        # An error in one time enters two intervals, which makes neighbouring ones differ more than others.
        timing, why = _period(intervals, "intervals", Tolerance(EXACT_INTERVALS, INTERVAL_SCATTER + noise, 1.4))
        together = math.lcm(period, timing or 0)
        period, reason = (together, reason) if 0 < together <= MAX_PERIOD else (None, why * (not timing) or UNLIKE)
    peaks = np.nanmean(values) + heights * np.nanstd(values)
    pairs, found = np.column_stack([peaks[:-1], peaks[1:]]), ~np.isnan(peaks)
    return ReturnMap(period, reason, peaks[found], times[found], pairs[found[:-1] & found[1:]], is_map, units=units)


def _peaks(scaled: Floats, cycle: float, noise: float) -> tuple[Floats, Floats, float]:
    """Times and heights, with NaN for each gap, and the error that interpolation may leave in a height."""
    window, offsets = int(SMOOTHING * cycle) | 1, np.linspace(-1, 1, 65)
    times, heights, errors = [np.empty(0)], [np.empty(0)], [np.zeros(1)]
    for part in stretches(scaled):
        if len(stretch := scaled[part]) < window + 4 * AFTER:
            continue
        smooth = savgol_filter(stretch, window, DEGREE) if window > DEGREE + 1 else stretch
        tops = find_peaks(smooth, prominence=min(MIN_PROMINENCE + 8 * noise * math.sqrt(min(3.5 / window, 1)), 1))[0]
        margin = max(window // 2, AFTER + 1)
        tops = tops[(tops >= margin) & (tops < len(stretch) - margin)]
        around = interpolated(smooth, (tops[:, None] + offsets).ravel()).reshape(-1, len(offsets))
        times.append(np.append(part.start + tops + offsets[around.argmax(axis=1)], np.nan))
        heights.append(np.append(around.max(axis=1), np.nan))
        errors.append(np.abs(np.diff(smooth, 2 * AFTER)[tops - AFTER]) / 300)
    return np.concatenate(times), np.concatenate(heights), float(np.quantile(np.concatenate(errors), 0.9))


def _period(sequence: Floats, name: str, tolerance: Tolerance) -> tuple[int | None, str]:
    sequence = sequence[-JUDGED_PEAKS:]
    if (count := int(np.count_nonzero(~np.isnan(sequence)))) < MIN_PEAKS:
        return None, f"There are too few peaks to tell: it takes {MIN_PEAKS}."
    scatters = np.array([_scatter(sequence, shift) for shift in range(1, min(MAX_PERIOD, count // MIN_REPEATS) + 1)])
    as_good = max(float(scatters.min()) * (tolerance.alike + 4 / math.sqrt(count)), tolerance.exact)
    period = int(np.argmax(scatters <= as_good)) + 1
    scatter = scatters[period - 1]
    # Each peak may be like the last while they all wander off, and rare large changes are not in the scatter.
    settled = sequence[max(stretches(sequence), key=lambda part: part.stop - part.start)]
    settled = settled[len(settled) // 10 :]
    if not scatters.min() < tolerance.most or settled[::period].std() > tolerance.most:
        return None, f"The {name} do not repeat at any shift up to {len(scatters)}."
    if scatter > tolerance.exact and count < ROUGH_REPEATS * period:
        return None, f"The {name} nearly repeat after {period}, but too seldom to tell that from narrow bands of chaos."
    if scatter > tolerance.exact and _follows_a_rule(sequence, period):
        rule = "their differences follow a rule, as in a narrow band of chaos or on a torus"
        return None, f"The {name} nearly repeat after {period}, but {rule}."
    return period, f"The {name} repeat to within {scatter:.1%} of the series' standard deviation."


def _scatter(sequence: Floats, shift: int) -> float:
    """The root mean square change, without the largest tenth, between peaks that no gap parts."""
    gaps = np.cumsum(np.isnan(sequence))
    squares = ((sequence[shift:] - sequence[:-shift]) ** 2)[gaps[shift:] == gaps[:-shift]]
    squares = np.sort(squares[~np.isnan(squares)])
    return (
        math.sqrt(squares[: len(squares) * 9 // 10].mean())
        if len(squares) >= max(MIN_PEAKS // 2, 2 * shift)
        else math.inf
    )


def _follows_a_rule(sequence: Floats, period: int) -> bool:
    """Whether like peaks are followed, a period later, by changes much more alike than the changes are in general."""
    times = complete_times(sequence, 2, period, ahead=period)
    if len(times) < MIN_PEAKS:
        return False
    points = delay_vectors(sequence, times, 2, period)
    changes = sequence[times + period] - sequence[times]
    nearest = nearest_apart(points / np.nanstd(sequence), times, 1, theiler=0)[:, 0]
    return bool(np.median(np.abs(changes[nearest] - changes)) < 0.5 * np.median(np.abs(changes)))
