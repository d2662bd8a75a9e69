import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from reference import autoregression, noise, with_gaps
from statsmodels.tsa.stattools import acf

import chaoslib as cl
from chaoslib.kernels.local_fit import affine_fits
from chaoslib.phase_space.neighbours import NeighbourSearch, nearest_apart
from chaoslib.phase_space.noise_reduction import average_neighbours
from chaoslib.phase_space.pairs import count_pairs
from chaoslib.systems import simulate

seeds = st.integers(0, 10**6)


def test_delay_states_lose_only_the_vectors_that_touch_a_gap():
    states = cl.delay_states(with_gaps(np.arange(12), 5), dim=3, delay=2)
    assert np.flatnonzero(~np.isnan(states[:, 0])).tolist() == [4, 6, 8, 10, 11]
    assert states[8].tolist() == [8, 6, 4]


def test_derivatives_of_a_parabola_are_exact():
    t = np.arange(20) * 0.5
    states = cl.derivative_states(t**2, dim=4, dt=0.5)
    np.testing.assert_allclose(states[3:-3], np.column_stack([t**2, 2 * t, 2 + 0 * t, 0 * t])[3:-3], atol=1e-12)


def test_a_series_shorter_than_its_embedding_is_told_the_length_needed():
    with pytest.raises(cl.InputError, match="at least 41 samples"):
        cl.delay_states(noise(30), dim=5, delay=10)


@given(seeds, st.integers(2, 1300), st.integers(1, 4), st.integers(1, 70), st.integers(0, 200), st.booleans())
def test_pair_counts_equal_brute_force(seed, n, dim, delay, theiler, rounded):
    x = with_gaps(noise(n, seed).round() if rounded else noise(n, seed), seed % n)
    radii = np.array([0.05, 1.0, 2.0, np.inf])
    distances = reference.pair_distances(x, dim, delay, theiler)
    assert count_pairs(x, radii, dim, delay, theiler)[-1].tolist() == [np.sum(distances < r) for r in radii]


@given(
    seeds,
    st.integers(1, 400),
    st.integers(1, 5),
    st.sampled_from([1, 7, 32, 33, 150]),
    st.integers(0, 150),
    st.booleans(),
)
def test_neighbours_equal_brute_force_on_the_allowed_rows(seed, n, dim, count, theiler, tied):
    rng = np.random.default_rng(seed)
    points = rng.integers(0, 3, (n, dim)).astype(float) if tied else rng.standard_normal((n, dim))
    times = np.sort(rng.choice(2 * n, n, replace=False))
    found = nearest_apart(points, times, count, theiler)
    for row in {0, n // 2, n - 1}:
        allowed = np.flatnonzero(np.abs(times - times[row]) > theiler)
        nearest = allowed[np.argsort(((points[allowed] - points[row]) ** 2).sum(axis=1), kind="stable")][:count]
        assert found[row].tolist() == [*nearest, *[-1] * (count - len(nearest))]


def test_nested_neighbourhoods_hold_the_nearest_at_each_count():
    points, counts, nowhere = noise(6000).reshape(-1, 3), np.array([5, 60, 700, 1999]), np.array([-1])
    found = NeighbourSearch(points, np.arange(2000), 1999).nearest(np.zeros((1, 3)), nowhere, nowhere, counts)[0]
    order = np.argsort((points**2).sum(axis=1))
    assert all(set(found[:k]) == set(order[:k]) for k in counts)


def test_a_local_fit_recovers_an_affine_map_and_bears_a_repeated_column():
    points = noise(400).reshape(-1, 2)
    outcomes, neighbours, counts = (points @ [2.0, -3.0] + 5)[:, None], np.arange(200)[None], np.array([200])
    np.testing.assert_allclose(
        affine_fits(points, outcomes, np.ones((1, 2)), neighbours, counts, 0.0).ravel(), [2, -3, 4]
    )
    repeated = np.column_stack([points, points[:, 0]])
    assert affine_fits(repeated, outcomes, np.ones((1, 3)), neighbours, counts, 0.0).ravel()[-1] == pytest.approx(4)


def test_autocorrelation_equals_statsmodels_and_does_not_shrink_with_gaps():
    x = autoregression(0.9)
    np.testing.assert_allclose(cl.autocorrelation_delay(x, max_lag=50).curve, acf(x, nlags=50), atol=1e-12)
    gappy = np.where(noise(5000, 1) > 0.5, np.nan, x)
    assert cl.autocorrelation_delay(gappy).curve[1] == pytest.approx(0.9, abs=0.03)


def test_the_end_of_the_search_is_not_a_delay():
    x = autoregression(0.999)
    for found in (cl.autocorrelation_delay(x, threshold=0, max_lag=100), cl.mutual_information_delay(x, max_lag=100)):
        assert found.value is None
        assert "up to lag 100" in found.reason


def test_delays_of_known_signals():
    sine, lorenz = np.sin(2 * np.pi * np.arange(8000) / 41.3), simulate("lorenz", 10_000, dt=0.01)
    assert cl.autocorrelation_delay(sine, threshold=0).value == 11
    assert 8 <= cl.mutual_information_delay(sine).value <= 13
    assert 14 <= cl.mutual_information_delay(lorenz).value <= 20
    assert 14 <= cl.cc_delay(lorenz, max_lag=40).value <= 20
    assert cl.embedding_delay(simulate("henon")) == 1
    assert cl.cc_delay(noise(3000)).value is None


def test_the_theiler_window_covers_the_rise_of_the_separation():
    separation = cl.space_time_separation(autoregression(0.97, 20_000))
    median = separation.distances[0.5]
    assert median.iloc[0] < 0.4 * median.iloc[-1]
    assert median.loc[separation.theiler :].min() > 0.9 * median.iloc[-1]


@pytest.mark.parametrize("method", [cl.false_neighbours, cl.cao])
def test_embedding_dimensions(method):
    assert method(simulate("henon", 3000)).value == 2
    assert method(np.sin(0.2 * np.arange(3000))).value == 2
    assert method(simulate("lorenz", 8000, dt=0.01)).value in (3, 4)
    for x in (noise(3000), autoregression(0.99), noise(3000).cumsum()):
        assert method(x).value is None


@pytest.mark.parametrize("name", ["henon", "lorenz", "rossler"])
@pytest.mark.parametrize("level", [0.02, 0.1])
def test_noise_reduction_comes_closer_to_the_clean_signal(name, level):
    clean = simulate(name, 4000)
    noisy = with_gaps(clean + level * clean.std() * noise(4000), 100)
    cleaned = cl.reduce_noise(noisy)
    assert np.flatnonzero(cleaned.isna()).tolist() == [100]
    assert (cleaned - clean).std() < 0.65 * level * clean.std()


def test_schreibers_filter_equals_its_definition():
    x = with_gaps(noise(200), 50)
    points, times = reference.vectors(x, 3, 1)
    close = np.abs(points[:, None] - points).max(axis=2) < 1
    np.testing.assert_allclose(average_neighbours(x, 1.0)[times - 1], close @ points[:, 1] / close.sum(axis=1))
