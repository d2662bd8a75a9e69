"""Several variables of one system, and angles that wrap round."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import autoregression, noise, with_noise

import chaoslib as cl
from chaoslib.series.angles import full_turn
from chaoslib.systems import processes, simulate, trajectory

LORENZ = trajectory("lorenz", 6000, dt=0.04)
SPEED, SINE, COSINE = trajectory("driven_pendulum", 10_000, dt=0.3).T
ANGLE = np.arctan2(SINE, COSINE)


@given(st.integers(0, 1000), st.integers(2, 4), st.integers(1, 3), st.integers(1, 4), st.integers(0, 9))
def test_the_sums_of_a_table_equal_brute_force(seed, variables, dim, delay, theiler):
    table = np.random.default_rng(seed).standard_normal((120, variables))
    table[50, 1] = np.nan
    sums = cl.correlation_sum(table, dims=dim, delay=delay, theiler=theiler, radii=[1, 2.5])
    table[50] = np.nan
    scaled = pd.DataFrame(table / np.nanstd(table, axis=0))
    states = pd.concat([scaled.shift(lag * delay) for lag in range(dim)], axis=1).to_numpy()
    distances = np.abs(states[:, None] - states).max(axis=2)[np.triu_indices(120, theiler + 1)]
    distances = distances[~np.isnan(distances)]
    np.testing.assert_allclose(sums.values[0], [np.mean(distances < 1), np.mean(distances < 2.5)])


def test_a_table_is_a_state_for_recurrences():
    table = LORENZ[:300]
    found, scaled = cl.recurrence(table, radius=0.4), table / table.std(axis=0)
    assert found.dim == 1
    np.testing.assert_array_equal(found.image, np.abs(scaled[:, None] - scaled).max(axis=2) < 0.4)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(LORENZ * [1e6, 1, 1e-6], columns=list("xyz")),
        LORENZ[:, [0, 2]].tolist(),
        with_noise(LORENZ, 0.05),
        with_noise(LORENZ @ np.random.default_rng(0).standard_normal((3, 12)), 0.05),
    ],
    ids=["unlike units", "two of three", "noisy", "twelve sensors"],
)
def test_the_exponent_of_a_table(table):
    assert cl.largest_lyapunov(table, dt=0.04).value == pytest.approx(0.906, rel=0.1)


def test_the_dimension_of_a_table_and_none_for_noise():
    assert cl.correlation_dimension(LORENZ).value == pytest.approx(2.05, rel=0.04)
    smooth_noise = np.column_stack([autoregression(0.95, 3000, seed) for seed in range(3)])
    assert np.isnan([cl.correlation_dimension(smooth_noise).value, cl.largest_lyapunov(smooth_noise).value]).all()


def test_one_column_or_row_is_a_series():
    x = simulate("henon", 1000)
    for same in (x[:, None], x[None], [x.tolist()], pd.DataFrame({"x": x})):
        assert cl.largest_lyapunov(same).value == cl.largest_lyapunov(x).value


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (LORENZ.T, "transpose"),
        (pd.DataFrame({"t": 0.04 * np.arange(6000), "x": LORENZ[:, 0]}), "'t' rises evenly"),
        (pd.DataFrame({"site": "a", "x": LORENZ[:, 0]}), "Column 'site'"),
        (pd.DataFrame({"x": LORENZ[:, 0], "dead": 0.0}), "Column 'dead'.*constant"),
        (np.where(np.arange(6000)[:, None] % 3 == np.arange(3), LORENZ, np.nan), "0 measured values"),
    ],
)
def test_a_table_that_is_no_state_is_refused(table, message):
    with pytest.raises(cl.InputError, match=message):
        cl.largest_lyapunov(table)


@pytest.mark.parametrize(("method", "tolerance"), [("phase", 1e-9), ("aaft", 0.1), ("iaaft", 0.02)])
def test_surrogates_of_a_table_keep_the_cross_spectrum(method, tolerance):
    leader = autoregression(0.8, 1003)
    table = np.column_stack([leader[3:], leader[:-3] + noise(1000, 1)])
    made = cl.surrogates(table, method=method).values[0]

    def cross_spectrum(one):
        first, second = np.fft.rfft(one - one.mean(axis=0), axis=0).T
        return first * second.conj()

    assert np.linalg.norm(cross_spectrum(made) - cross_spectrum(table)) < tolerance * np.linalg.norm(
        cross_spectrum(table)
    )
    assert abs(np.corrcoef(made[:, 0], table[:, 0])[0, 1]) < 0.3


@pytest.mark.parametrize("method", ["shuffled", "iaaft", "cyclic", "pseudo_periodic", "seasonal"])
def test_every_kind_of_surrogate_takes_a_table(method):
    table, period = trajectory("rossler", 2500), 25 if method == "seasonal" else None
    table[100, 2] = np.nan
    made = cl.surrogates(table, method=method, period=period)
    assert np.argwhere(np.isnan(made.values[0])).tolist() == [[100, 0], [100, 1], [100, 2]]
    assert cl.surrogate_test(table, method=method, period=period, count=19).pvalue == 0.05


def test_linearly_coupled_noise_is_not_rejected():
    def coupled(seed):
        leader = autoregression(0.8, 302, seed)
        return np.column_stack([leader[2:], np.exp((leader[:-2] + noise(300, seed + 500)) / 3)])

    assert np.mean([cl.surrogate_test(coupled(seed), count=9, seed=seed).pvalue <= 0.1 for seed in range(40)]) <= 0.2


@pytest.mark.parametrize(
    "x", [ANGLE, np.degrees(ANGLE) % 360, (ANGLE + 0.05 * noise(10_000)) % (2 * np.pi), np.column_stack([ANGLE, SPEED])]
)
def test_the_exponent_of_a_wrapped_angle(x):
    assert cl.largest_lyapunov(x, dt=0.3).value == pytest.approx(0.11, rel=0.15)


def test_only_an_angle_is_taken_for_one():
    assert full_turn(1000 * ANGLE) == pytest.approx(2000 * np.pi, rel=5e-3)
    square = np.sign(np.sin(0.1 * np.arange(3000)))
    tank = processes.refilled_tank(3000, np.random.default_rng(0))
    for x in (noise(), square, with_noise(square, 0.02), tank, LORENZ[:, 0], simulate("logistic"), simulate("chialvo")):
        assert np.isnan(full_turn(x))


def test_surrogates_of_an_angle_wrap_round_and_do_not_jump():
    made = cl.surrogates(ANGLE).values[0]
    assert np.ptp(made) <= 2.01 * np.pi  # the turn is estimated
    assert np.abs(np.diff(np.unwrap(made))).max() < 1.01 * np.abs(np.diff(np.unwrap(ANGLE))).max()
