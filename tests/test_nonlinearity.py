import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import autoregression, band_passed, noise, with_gaps
from statsmodels.tsa.stattools import bds as statsmodels_bds

import chaoslib as cl
from chaoslib.hypothesis_tests.independence import Histories
from chaoslib.systems import processes, simulate


@given(st.integers(0, 10**6), st.integers(50, 1500), st.integers(3, 7), st.floats(0.5, 2), st.booleans())
@settings(max_examples=30)
def test_bds_equals_statsmodels(seed, n, max_dim, distance, rounded):
    x = autoregression(0.3, n, seed).round(0 if rounded else 12)
    ours, (statistic, pvalue) = (
        cl.bds(x, max_dim=max_dim, distance=distance),
        statsmodels_bds(x, max_dim, distance=distance),
    )
    np.testing.assert_allclose(ours.statistic, statistic, 1e-8, 1e-8)
    np.testing.assert_allclose(ours.pvalue[~ours.permuted], pvalue[~ours.permuted], 1e-8, 1e-8)


def test_bds_trusts_the_normal_law_only_where_it_holds():
    assert not cl.bds(noise(500)).permuted.any()
    assert not cl.bds(np.exp(noise(3000) / 2)).permuted.any()
    for x in (noise(100), noise(2000) > 0, noise(1000) / noise(1000, 1)):
        assert cl.bds(x).permuted.all()
    assert cl.bds(simulate("logistic", 100)).pvalue[0] < 0.01
    assert cl.bds(np.repeat(noise(100) > 0, 3)).pvalue.max() == 1 / 500


@pytest.mark.parametrize(
    "draw",
    [
        lambda seed: np.where(noise(1000, seed + 1000) > 0.85, np.nan, noise(1000, seed)),
        lambda seed: noise(300, seed) > 0,
        lambda seed: noise(30, seed),
    ],
    ids=["a fifth missing", "a coin", "30 values"],
)
def test_bds_holds_its_level(draw):
    pvalues = np.array([cl.bds(draw(seed), max_dim=3, seed=seed).pvalue for seed in range(100)])
    assert 0.01 < np.mean(pvalues <= 0.1) < 0.18


def test_with_gaps_the_bds_statistic_is_still_standard_normal():
    draws = [np.where(noise(3000, seed + 1000) > 0.85, np.nan, noise(3000, seed)) for seed in range(150)]
    np.testing.assert_allclose(np.std([Histories(x, 4, 1.5).statistic() for x in draws], axis=0), 1, atol=0.18)


def test_bds_does_not_join_values_across_a_gap():
    x = np.repeat(noise(600), 4).astype(float)
    x[3::4] = np.nan
    assert cl.bds(x, max_dim=3).statistic.min() > 20
    with pytest.raises(cl.InputError, match="complete vectors"):
        cl.bds(x, max_dim=4)
    assert np.abs(cl.bds(np.where(noise(4000, 1) > 1.3, np.nan, noise(4000))).statistic).max() < 3


def test_bds_on_residuals_clears_linear_noise_and_not_chaos():
    linear = cl.bds(with_gaps(autoregression(0.8), 77), residuals=True)
    assert linear.order >= 1
    assert linear.pvalue.min() > 0.01
    assert cl.bds(simulate("henon", 2000), residuals=True).pvalue.max() < 1e-6


def test_the_zero_one_test_at_any_sampling_rate():
    for dt in (0.01, 0.05):
        assert cl.zero_one_test(simulate("lorenz", 20_000, dt=dt)).value > 0.9
    assert cl.zero_one_test(with_gaps(simulate("logistic", 2000), 900)).value > 0.95
    assert abs(cl.zero_one_test(with_gaps(simulate("van_der_pol", 8000), *range(3000, 3050))).value) < 0.15


@pytest.mark.parametrize(
    ("x", "verdict"),
    [
        (simulate("henon", 2000), "chaotic"),
        (simulate("two_tone_lag", 3000), "regular"),
        (autoregression(0.7), "stochastic"),
    ],
)
def test_the_decision_tree(x, verdict):
    assert cl.chaos_decision_tree(x, count=100).verdict == verdict
    assert cl.chaos_decision_tree(1000 * x + 7, count=100).verdict == verdict


def spectrum(x):
    return np.abs(np.fft.rfft(x - x.mean()))


@pytest.mark.parametrize("n", [999, 1000])
def test_surrogates_keep_what_they_should(n):
    x = np.exp(0.2 * autoregression(0.9, n))
    made = {kind: cl.surrogates(x, method=kind).values[0] for kind in ("shuffled", "phase", "aaft", "iaaft", "cyclic")}
    error = {kind: np.linalg.norm(spectrum(y) - spectrum(x)) / np.linalg.norm(spectrum(x)) for kind, y in made.items()}
    assert error["phase"] < 1e-12
    assert error["iaaft"] < 0.01 < error["aaft"] < error["shuffled"]
    for kind, y in made.items():
        assert abs(np.corrcoef(x, y)[0, 1]) < 0.5
        assert kind == "phase" or np.array_equal(np.sort(y), np.sort(x))


@pytest.mark.parametrize("kind", ["shuffled", "phase", "aaft", "iaaft", "cyclic", "pseudo_periodic", "seasonal"])
def test_surrogates_leave_the_gaps_in_place_and_follow_the_seed(kind):
    x = with_gaps(simulate("rossler"), 0, 400, 402, 403)
    period = 24 if kind == "seasonal" else None
    made = cl.surrogates(x, method=kind, count=2, period=period, seed=5).values
    assert (np.isnan(made) == np.isnan(x)).all()
    assert not np.array_equal(made[0], made[1], equal_nan=True)
    np.testing.assert_array_equal(made[0], cl.surrogates(x, method=kind, period=period, seed=5).values[0])


def test_seasonal_surrogates_keep_each_calendar_months_values():
    sea = cl.datasets.load("el_nino")
    made = cl.surrogates(sea, method="seasonal").values[0]
    np.testing.assert_array_equal(
        np.sort(made.reshape(-1, 12), axis=0), np.sort(sea.to_numpy().reshape(-1, 12), axis=0)
    )


@pytest.mark.parametrize("statistic", ["prediction_error", "time_asymmetry", "lyapunov", "permutation_entropy"])
def test_each_statistic_rejects_linear_noise_for_chaos(statistic):
    assert cl.surrogate_test(simulate("henon"), statistic=statistic, count=39).pvalue <= 0.05


def test_the_rank_test_takes_any_function_and_counts_ties_against_rejection():
    assert cl.surrogate_test(noise(), statistic=np.max, method="shuffled", count=19).pvalue == 1
    found = cl.surrogate_test(simulate("henon"), statistic=cl.largest_lyapunov, alternative="greater", count=19)
    assert found.pvalue == 0.05
    assert "19 have no value" in found.reason


@pytest.mark.parametrize(
    ("kind", "draw"),
    [
        ("iaaft", lambda seed: autoregression(0.9, 400, seed) ** 3),
        ("iaaft", lambda seed: band_passed(400, seed)),
        ("iaaft", lambda seed: autoregression(0.7, 400, seed) + np.arange(400) / 20),
        ("cyclic", lambda seed: processes.independent_cycles(1200, np.random.default_rng(seed))),
    ],
)
def test_a_true_null_is_rejected_about_as_often_as_the_level(kind, draw):
    pvalues = np.array([cl.surrogate_test(draw(seed), method=kind, count=9, seed=seed).pvalue for seed in range(80)])
    assert 0.01 <= np.mean(pvalues <= 0.1) <= 0.2


@pytest.mark.parametrize("kind", ["cyclic", "pseudo_periodic"])
def test_in_chaos_one_cycle_determines_the_next(kind):
    assert cl.surrogate_test(simulate("rossler", 4000), method=kind, count=19).pvalue == 0.05
