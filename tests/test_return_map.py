import dataclasses

import numpy as np
import pytest
from reference import band_passed, noise, varied, with_gaps, with_noise

import chaoslib as cl
from chaoslib.systems import processes, simulate

T = np.arange(4000)


@pytest.mark.parametrize("level", [0, 0.01])
@pytest.mark.parametrize(("a", "period"), [(3.2, 2), (3.5, 4), (3.556, 8), (3.835, 3), (3.6, None), (4, None)])
def test_the_periods_of_the_logistic_map(a, period, level):
    assert cl.return_map(with_noise(simulate(varied("logistic", a=a), 1000), level)).period == period


@pytest.mark.parametrize(("dt", "level"), [(0.05, 0.02), (0.2, 0), (0.5, 0)])
@pytest.mark.parametrize(("c", "period"), [(2.5, 1), (3.5, 2), (4, 4), (4.15, 8), (5.3, 3), (5.7, None)])
def test_the_periods_of_a_flow(c, period, dt, level):
    x = simulate(varied("rossler", c=c), round(1000 / dt), dt=dt)
    assert cl.return_map(with_gaps(with_noise(x, level), 700)).period == period


@pytest.mark.parametrize(
    "x",
    [
        noise(),
        band_passed(4000),
        np.sin(0.2 * T) + 0.3 * np.sin(0.2 * 1.618034 * T),
        np.exp(-T / 2000) * np.sin(0.2 * T),
        processes.jittered_sine(4000, np.random.default_rng(1)),
        cl.datasets.load("eagle_creek"),
        cl.datasets.load("laser"),
    ],
)
def test_what_does_not_repeat_has_no_period(x):
    assert cl.return_map(x).period is None


def test_narrow_bands_of_chaos_are_not_a_long_period():
    system = dataclasses.replace(varied("rossler", c=4.4), transient=3000)
    assert cl.return_map(simulate(system, 6000, dt=0.2)).period is None


def test_peaks_are_found_between_the_samples_and_no_pair_spans_a_gap():
    x = 5 + 2 * np.cos(2 * np.pi * (T[:400] - 10.3) / 12.7)
    x[200:230] = np.nan
    found = cl.return_map(x)
    np.testing.assert_allclose(found.peaks, 7, atol=1e-3)
    np.testing.assert_allclose(((found.times - 10.3) / 12.7 + 0.5) % 1, 0.5, atol=0.003)
    assert len(found.pairs) == len(found.peaks) - 2


def test_like_spikes_at_alternating_intervals_have_period_two():
    onsets = np.cumsum(np.tile([40.3, 60.1], 40))
    assert cl.return_map(np.exp(-(((T[:, None] - onsets) / 6) ** 2)).sum(axis=1)).period == 2


@pytest.mark.parametrize(("resistance", "period"), [(50, 1), (60, 2), (69, 4), (80, None), (100, None)])
def test_the_measured_cascade_of_a_jerk_circuit(resistance, period):
    try:
        file = cl.datasets.own_folder("experiments") / f"jerk_sfu_rv{resistance}.csv"
    except cl.DataUnavailable as error:
        pytest.skip(str(error))
    assert cl.return_map(cl.read_series(file)).period == period
