"""Recognise an angle that wraps round, and put it on its circle."""

import math

import numpy as np

from chaoslib.series.gaps import stretches
from chaoslib.series.gate import Floats, by_variable, standardised

MIN_WRAPS = 3
MAX_BEND = 0.07  # in turns; noise and maps jump about without being angles


def full_turn(values: Floats) -> float:
    """The size of a turn, in whatever unit, if the series wraps round; otherwise NaN.

    It wraps if it jumps across its range by one amount, and moves on as if nothing had happened. A square wave does
    not move on, and a tank that is refilled by chance does not jump by one amount.
    """
    steps, extent = np.diff(values), np.nanmax(values) - np.nanmin(values)
    jumps = np.abs(steps) > extent / 2
    beside = (steps[:-2] + steps[2:]) / 2
    lone = jumps[1:-1] & ~jumps[:-2] & ~jumps[2:] & ~np.isnan(beside)
    if np.count_nonzero(lone) < max(MIN_WRAPS, np.count_nonzero(jumps) / 3):
        return math.nan
    sizes = np.abs(steps[1:-1] - beside)[lone]
    turn = float(np.median(sizes))
    onwards = [-np.sign(side * steps[1:-1])[lone] for side in (steps[:-2], steps[2:])]
    moving_on = min(np.mean(onwards, axis=1)) > 0.4
    bends = (steps[1:-1] - beside)[~(jumps[1:-1] | jumps[:-2] | jumps[2:] | np.isnan(steps[1:-1] + beside))]
    usual_bend = np.sqrt(np.mean(bends**2)) if len(bends) else math.inf
    alike = np.median(np.abs(sizes - turn)) <= 2 * usual_bend + 1e-9 * turn and usual_bend < MAX_BEND * turn
    return turn if moving_on and alike and 0.7 * extent < turn < 1.3 * extent else math.nan


class Angles:
    """Exchanges the angles among some `values` for their steps, which do not jump, and back."""

    def __init__(self, values: Floats) -> None:
        self._shape, self._variables = values.shape, by_variable(values)
        turns = enumerate(map(full_turn, self._variables))
        self.turns = {variable: turn for variable, turn in turns if not math.isnan(turn)}

    def as_steps(self) -> Floats:
        """The first sample of a stretch takes the step that follows it."""
        changed = self._variables.copy()
        for variable, turn in self.turns.items():
            for part in stretches(changed[variable]):
                steps = (np.diff(changed[variable, part]) + turn / 2) % turn - turn / 2
                changed[variable, part] = np.append(steps[:1], steps) if len(steps) else 0.0
        return changed.T.reshape(self._shape)

    def from_steps(self, steps: Floats) -> Floats:
        changed = by_variable(steps).copy()
        for variable, turn in self.turns.items():
            walk = np.where(np.isnan(changed[variable]), np.nan, np.nancumsum(changed[variable]))
            changed[variable] = np.nanmin(self._variables[variable]) + walk % turn
        return changed.T.reshape(self._shape)


def as_state(values: Floats) -> Floats:
    """The variables as coordinates among which a distance makes sense.

    An angle becomes a point on a circle with the same arc length. The columns of a table are put in standard
    deviations, and a single series keeps its unit.
    """
    coordinates = []
    for variable in by_variable(values):
        if math.isnan(turn := full_turn(variable)):
            coordinates.append(variable if values.ndim == 1 else standardised(variable))
            continue
        phases = np.exp(2j * math.pi * (variable - np.nanmin(variable)) / turn)
        # Turned so that the mean direction is the first axis, wherever the seam happens to lie.
        phases *= np.exp(-1j * np.angle(np.nanmean(phases)))
        radius = turn / (2 * math.pi) if values.ndim == 1 else 1 / np.nanstd(phases)
        coordinates += [radius * phases.real, radius * phases.imag]
    return coordinates[0] if len(coordinates) == 1 else np.column_stack(coordinates)


def scaled_state(values: Floats) -> Floats:
    """`as_state`, centred and of unit variance on the whole, so that a circle stays round."""
    state = as_state(values)
    if state.ndim == 1:
        return standardised(state)
    centred = state - np.nanmean(state, axis=0)
    return centred / np.nanstd(centred)
