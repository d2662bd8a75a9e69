import itertools

import numpy as np
import pytest
import reference
from reference import autoregression, band_passed, noise, power_law, with_gaps, with_noise

import chaoslib as cl
from chaoslib.invariants.slopes import straightest
from chaoslib.systems import SYSTEMS, driven, processes, rhythms, simulate

T = np.arange(8000)
NOISES = {
    "white": noise(5000),
    "1,000 Gaussian values": noise(1000, 1),
    "random walk": noise(5000, 2).cumsum(),
    "AR(1) at 0.99": autoregression(0.99),
    "AR(1) at 0.999": autoregression(0.999),
    "power law 1": power_law(1),
    "power law 1.6": power_law(1.6),
    "power law 2.5": power_law(2.5),
    "four levels": np.clip(noise(5000).round(), -1, 2),
    "skewed": np.exp(0.15 * autoregression(0.99)),
    "storms": processes.storms(5000, np.random.default_rng(0)),
    "noisy sine": np.sin(0.2 * T) + 0.1 * noise(8000),
}


def test_the_slope_fitter_finds_the_straight_part():
    x = np.arange(40.0)
    line = straightest(x, np.clip(0.5 * x, 4, 15) + [[0], [3]], min_points=4, tolerance=0.01, by_rise=True)
    assert (line.region, line.slope) == (slice(8, 31), pytest.approx(0.5))


def test_correlation_sums_are_exact_with_a_gap_and_a_window():
    x = with_gaps(simulate("lorenz", 1200), 300)
    sums = cl.correlation_sum(x, dims=[4, 2], delay=3, theiler=20)
    for dim, row in zip([4, 2], sums.values, strict=True):
        distances = reference.pair_distances(x, dim, 3, 20)
        np.testing.assert_allclose(row, [np.mean(distances < radius) for radius in sums.radii])
    assert sums.values[:, -1].tolist() == [1, 1]


def test_a_point_is_never_paired_with_itself_and_a_tie_at_the_radius_is_out():
    assert not cl.correlation_sum(noise(1000), dims=[5, 10], delay=1, theiler=0, radii=1e-6).values.any()
    assert cl.correlation_sum([0, 1, 0, 1], dims=1, delay=1, theiler=0, radii=[1, 1.01]).values.tolist() == [[1 / 3, 1]]


@pytest.mark.parametrize(
    ("x", "truth"),
    [
        (simulate("lorenz", 15_000, dt=0.01), 2.05),
        (simulate("lorenz", 5000, dt=0.05), 2.05),
        (with_gaps(simulate("lorenz", 8000), 700, 3000), 2.05),
        (simulate("henon", 5000), 1.22),
        (simulate("henon", 100_000), 1.22),
        (np.sin(0.1 * T), 1),
        (np.sin(2 * np.pi * T / 50), 1),
        (np.sin(0.1 * T) + np.sin(0.1 * np.sqrt(2) * T), 2),
        (np.sin(0.3 * T) + np.sin(0.3 * 1.618034 * T), 2),
    ],
)
def test_textbook_dimensions(x, truth):
    found = cl.correlation_dimension(x)
    assert found.value == pytest.approx(truth, rel=0.05)
    assert found.interval[0] < truth < found.interval[1]


@pytest.mark.parametrize(
    ("name", "dt", "n", "truth", "tolerance"),
    [
        ("lorenz", 0.01, 20_000, 0.906, 0.07),
        ("lorenz", 0.05, 5000, 0.906, 0.07),
        ("lorenz", 0.1, 10_000, 0.906, 0.07),
        ("rossler", 0.1, 20_000, 0.071, 0.15),
        ("rossler", 0.25, 5000, 0.071, 0.15),
        ("henon", 1, 5000, 0.419, 0.05),
        ("logistic", 1, 5000, np.log(2), 0.05),
    ],
)
def test_textbook_exponents(name, dt, n, truth, tolerance):
    found = cl.largest_lyapunov(with_gaps(simulate(name, n, dt=dt), 1234), dt=dt)
    assert found.value == pytest.approx(truth, rel=tolerance)
    assert found.interval[0] < truth < found.interval[1]


@pytest.mark.parametrize(("method", "tolerance"), [("rosenstein", 0.07), ("kantz", 0.1), ("jacobian", 0.1)])
def test_each_method_gives_the_exponent(method, tolerance):
    assert cl.largest_lyapunov(simulate("henon", 5000), method=method).value == pytest.approx(0.419, rel=0.05)
    assert cl.largest_lyapunov(simulate("lorenz", 10_000), dt=0.05, method=method).value == pytest.approx(
        0.906, rel=tolerance
    )


@pytest.mark.parametrize(
    ("name", "dt", "truth"),
    [("henon", 1, 0.419), ("lorenz", 0.03, 0.906), ("rossler", 0.2, 0.071), ("chen", 0.02, 2.03)],
)
def test_five_percent_of_noise_leaves_the_exponent(name, dt, truth):
    found = cl.largest_lyapunov(with_noise(simulate(name, 6000, dt=dt), 0.05), dt=dt)
    assert found.value == pytest.approx(truth, rel=0.15)
    assert found.interval[0] < truth < found.interval[1]


@pytest.mark.parametrize(
    "options", [{"method": "kantz"}, {"dim": 1}, {"dim": 2}, {"dim": 2, "delay": 1}, {"delay": 60}]
)
@pytest.mark.parametrize("dt", [0.01, 0.05])
def test_settings_of_your_own_are_right_or_decline(options, dt):
    found = cl.largest_lyapunov(simulate("lorenz", 15_000, dt=dt), dt=dt, **options)
    if np.isnan(found.value):
        assert "These settings give" in found.reason or "not at a steady" in found.reason
    else:
        assert found.value == pytest.approx(0.906, rel=0.17)
        assert found.interval[0] < 0.906 < found.interval[1]


def test_too_low_a_dimension_is_named():
    assert "Too low a dimension" in cl.largest_lyapunov(simulate("henon", 3000), dim=1).reason


@pytest.mark.parametrize("name", ["lorenz", "rossler", "van_der_pol", "rossler_period_two", "two_tone_lag"])
def test_short_pieces_between_gaps_give_an_exponent_only_for_chaos(name):
    pieces = np.pad(cl.refine(simulate(name)).signals, ((0, 0), (0, 1)), constant_values=np.nan)
    assert np.isnan(cl.largest_lyapunov(pieces.ravel()).value) or SYSTEMS[name].chaotic


def test_a_long_record_says_how_much_of_it_was_used():
    assert "30,000 of the 50,000" in cl.largest_lyapunov(simulate("henon", 50_000)).reason


@pytest.mark.parametrize(
    "kind",
    [
        processes.jittered_sine,
        processes.jittered_pulses,
        processes.refilled_tank,
        driven.kicked_cycle,
        processes.wandering_tone,
        rhythms.electrocardiogram,
        lambda n, rng: band_passed(n, rng.integers(1000)),
    ],
)
def test_a_rhythm_that_chance_perturbs_gets_no_number(kind):
    series = [kind(3000, np.random.default_rng(seed)) for seed in range(8)]
    assert not any(cl.largest_lyapunov(x).value > 0 or cl.correlation_dimension(x).value > 0 for x in series)


def test_the_slope_over_a_fixed_range_is_rosensteins_and_says_that_it_is_no_evidence():
    x = processes.jittered_sine(500, np.random.default_rng(0))
    found = cl.divergence_slope(x, start=2, stop=12, dt=0.5, dim=3, delay=4, theiler=20)
    points = reference.vectors(x, 3, 4)[0]
    distances, rows = np.linalg.norm(points[:, None] - points, axis=2), np.arange(len(points))
    nearest = np.where(np.abs(rows[:, None] - rows) > 20, distances, np.inf).argmin(axis=1)
    padded = np.pad(distances, (0, 12), constant_values=np.nan)
    curve = [np.nanmean(np.log(padded[rows + step, nearest + step])) for step in range(2, 13)]
    assert found.value == pytest.approx(np.polyfit(0.5 * np.arange(2, 13), curve, 1)[0])
    assert "no evidence of chaos" in found.answer()


@pytest.mark.parametrize("name", NOISES)
def test_noise_gets_no_number(name):
    x = NOISES[name]
    for found in [
        cl.correlation_dimension(x),
        *(cl.largest_lyapunov(x, method=m) for m in ("auto", "kantz", "jacobian")),
    ]:
        assert np.isnan([found.value, *found.interval]).all()
        assert found.reason


@pytest.mark.parametrize("name", ["linear_oscillator", "van_der_pol", "two_tone_lag", "damped_oscillator"])
def test_regular_motion_gets_no_exponent(name):
    assert np.isnan(cl.largest_lyapunov(simulate(name, 4000)).value)


def test_k2_is_log_two_for_the_logistic_map_and_zero_for_a_circle():
    assert cl.correlation_entropy(simulate("logistic", 5000)).value == pytest.approx(np.log(2), rel=0.08)
    assert cl.correlation_entropy(np.sin(0.1 * T)).value < 0.005
    assert np.isnan(cl.correlation_entropy(noise(3000)).value)


def test_permutation_entropy_of_bandt_and_pompes_example():
    x = [4, 7, 9, 10, 6, 11, 3]
    assert cl.permutation_entropy(x, dim=2).value == pytest.approx(0.918, abs=1e-3)
    assert cl.permutation_entropy(x, dim=3).value * np.log2(6) == pytest.approx(1.522, abs=1e-3)
    assert cl.permutation_entropy([1, 1, 1, 2, 2, 3], dim=3).value == 0  # of equal values the earlier ranks lower


def test_sample_entropy_equals_its_definition_and_the_value_for_noise():
    x = with_gaps(noise(400), 100)
    points = reference.vectors(x, 3, 2)[0]
    close = [np.abs(part[:, None] - part).max(axis=2) < 0.5 * np.nanstd(x) for part in (points[:, 1:], points)]
    alike, still = (pairs.sum() - len(points) for pairs in close)
    assert cl.sample_entropy(x, delay=2, distance=0.5).value == pytest.approx(np.log(alike / still))
    assert cl.sample_entropy(noise(8000)).value == pytest.approx(2.185, abs=0.03)


def test_recurrence_measures_equal_those_of_the_whole_matrix():
    x = with_gaps(simulate("rossler", 300), 150)
    found = cl.recurrence(x, dim=3, delay=4, theiler=5)
    states, times = cl.delay_states(x, dim=3, delay=4), np.arange(300)
    plot = np.abs(states[:, None] - states).max(axis=2) < found.radius
    np.testing.assert_array_equal(found.image, plot)
    plot &= np.abs(times[:, None] - times) > 5

    def lines(rows):
        return np.array([len(list(run)) for row in rows for recurs, run in itertools.groupby(row) if recurs])

    diagonal, vertical = lines(np.diagonal(plot, lag) for lag in times), lines(plot)
    assert found.rate == pytest.approx(0.05, abs=0.002)
    assert found.determinism == pytest.approx(diagonal[diagonal > 1].sum() / diagonal.sum())
    assert found.longest_diagonal == diagonal.max()
    assert found.trapping_time == pytest.approx(vertical[vertical > 1].mean())
