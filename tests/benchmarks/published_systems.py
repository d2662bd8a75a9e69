"""The flows and maps that the dysts package collects (Gilpin, 2021), as chaoslib systems sampled 30 times a cycle."""

import inspect

import numpy as np
from dysts import base, flows, maps
from numba.np.unsafe.ndarray import to_fixed_tuple

from chaoslib.systems import System

SAMPLES_PER_CYCLE = 30
STEPS_PER_SAMPLE = 50


def names():
    """Every flow without a delay, and every map. A map's name ends in "Map"."""

    def members(module, kind):
        found = inspect.getmembers(module, inspect.isclass)
        return [name for name, one in found if issubclass(one, kind) and one.__module__ == module.__name__]

    ordinary = set(members(flows, base.DynSys)) - set(members(flows, base.DynSysDelay))
    return sorted(ordinary) + [f"{name}Map" for name in members(maps, base.DynMap) if not name.endswith("Map")]


def system(name):
    """The system, and those of its variables that are bounded."""
    is_map = name.endswith("Map")
    model = getattr(maps, name.removesuffix("Map"))() if is_map else getattr(flows, name)()
    start, rhs = np.atleast_1d(model.ic).ravel().astype(float), model._rhs
    order = len(start)
    values = tuple(np.asarray(value, float) if np.ndim(value) else float(value) for value in model.param_list)

    def flow(t, state, parameters, out):
        out[:] = np.array(rhs(*(to_fixed_tuple(state, order) + (t,) + values)))

    def iteration(t, state, parameters, out):
        out[:] = np.array(rhs(*(to_fixed_tuple(state, order) + values)))

    dt = 1.0 if is_map else model.period / SAMPLES_PER_CYCLE
    box = tuple((value, value + 1e-6 * (abs(value) + 1e-3)) for value in start)
    step = 1.0 if is_map else dt / STEPS_PER_SAMPLE
    made = System(name, "chaotic", iteration if is_map else flow, {}, box, dt, step, 3000 * dt, is_map)
    return made, [index for index in range(order) if index not in getattr(model, "unbounded_indices", [])]
