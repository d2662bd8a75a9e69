import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import autoregression, noise, power_law, with_gaps
from scipy.signal import lfilter

import chaoslib as cl
from chaoslib import benchmark
from chaoslib.diagnosis.model import CLASSES, VerdictModel, fit_ensemble, read_model, shipped_model
from chaoslib.diagnosis.shape_features import FLOOR
from chaoslib.diagnosis.short_features import short_features
from chaoslib.invariants.s_map import s_map_exponent, s_maps
from chaoslib.kernels.recursions import LOGISTIC, noisy_map
from chaoslib.systems import compositions, inventions, processes, rhythms, simulate, trajectory

T = np.arange(3000)


def noisy(x, level=0.1):
    return x + level * x.std() * noise(len(x))


KNOWN = {
    "Lorenz": (noisy(simulate("lorenz", 3000)), "chaotic"),
    "finely sampled Lorenz": (simulate("lorenz", 40_000, dt=0.002), "chaotic"),
    "Hénon with gaps": (with_gaps(simulate("henon"), 5, 300, 301, 700), "chaotic"),
    "logistic": (noisy(simulate("logistic", 500)), "chaotic"),
    "noisy sine": (noisy(np.sin(0.2 * T), 0.3), "regular"),
    "torus": (np.sin(0.2 * T) + np.sin(0.2 * np.sqrt(2) * T), "regular"),
    "two values": (T % 2, "regular"),
    "decay": (np.exp(-T / 700), "regular"),
    "ramp": (T, "regular"),
    "growing oscillator": (simulate("growing_oscillator"), "regular"),
    "white noise": (noise(), "stochastic"),
    "AR(1) at 0.999": (autoregression(0.999), "stochastic"),
    "power law": (power_law(1.6), "stochastic"),
    "40 values of Hénon": (simulate("henon", 40), "chaotic"),
    "60 noisy counts": (simulate("ricker", 60) * np.exp(0.1 * noise(60)), "chaotic"),
    "50 values of a sine": (noisy(np.sin(0.9 * T[:50])), "regular"),
    "40 annual floods": (np.exp(0.5 * noise(40)), "stochastic"),
    "white noise on a steep trend": (noise(3000) + T / 100, "regular"),
    "Chua's circuit at 2.5 samples a cycle": (noisy(simulate("chua", 8000, dt=0.65), 0.02), "chaotic"),
    "a wrapped angle": (np.arctan2(*trajectory("driven_pendulum", 5000, dt=0.2)[:, 1:].T), "chaotic"),
    "an angle that turns evenly": (0.21 * T % (2 * np.pi), "regular"),
    "three variables of Lorenz": (trajectory("lorenz", 2000), "chaotic"),
    "a sine beside Hénon": (np.column_stack([np.sin(0.2 * T), simulate("henon", 3000)]), "chaotic"),
    "a sine beside red noise": (np.column_stack([np.sin(0.2 * T), autoregression(0.8, 3000)]), "stochastic"),
    "a sine and its cosine": (np.column_stack([np.sin(0.2 * T), np.cos(0.2 * T)]), "regular"),
    "a short, exact cycle": (np.resize([0.5, 0.87, 0.38, 0.83], 60), "regular"),
    "a rounded decay": (np.round(100 * np.exp(-T / 1000)), "regular"),
    "a stuck sensor, then noise": (np.append(np.zeros(1500), noise(1500)), "inconclusive"),
    "zeros and a last one": (np.arange(260) == 259, "inconclusive"),
    "four levels": (np.clip(noise().round(), -1, 2), "stochastic"),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_series(name):
    found = cl.diagnose(KNOWN[name][0])
    assert found.verdict == KNOWN[name][1]
    assert sum(found.probabilities.values()) == pytest.approx(1)


def unit(x):
    return (x - x.mean()) / x.std()


def lorenz(n, seed, **options):
    return unit(simulate("lorenz", n, seed=seed, **options))


def red(n, seed, memory):
    return unit(lfilter([1], [1, -memory], noise(n, seed)))


SEASON = 5 * np.sqrt(2) * np.sin(2 * np.pi * T / 365.25)
MIXED = {
    "faint memory on a trend": (lambda seed: red(3000, seed, 0.4) + T / 100, "stochastic"),
    "long memory on a trend": (lambda seed: red(3000, seed, 0.9) + (T / 500) ** 2, "stochastic"),
    "a walk with drift": (lambda seed: np.cumsum(noise(2000, seed) + 0.5), "stochastic"),
    "chaos on a trend": (lambda seed: lorenz(3000, seed) + T / 100, "chaotic"),
    "chaos under a season": (lambda seed: lorenz(3000, seed) + SEASON, "chaotic"),
    "noise under a season": (lambda seed: red(3000, seed, 0.8) + SEASON, "regular"),
    "a kicked cycle": (
        lambda seed: noisy_map(LOGISTIC, 3.5, 0.0, (0.002 + seed / 3000) * noise(3200, seed))[200:],
        "regular",
    ),
    "a refilled tank": (lambda seed: processes.refilled_tank(3000, np.random.default_rng(seed)), "stochastic"),
    "a strong tide": (lambda seed: rhythms.tide(2000, 0.1, np.random.default_rng(seed)), "regular"),
    "a few cycles of chaos": (lambda seed: lorenz(1000, seed, dt=0.005), "inconclusive"),
}


@pytest.mark.parametrize("name", MIXED)
def test_mixed_records_are_right_eight_times_in_ten(name):
    draw, verdict = MIXED[name]
    assert sum(cl.diagnose(draw(seed)).verdict == verdict for seed in range(10)) >= 8


@pytest.mark.parametrize(
    "process",
    [
        processes.spaced_pulses,
        processes.storms,
        processes.drifting_cycle,
        processes.garch,
        rhythms.electrocardiogram,
        compositions.random_beats,
    ],
)
def test_look_alikes_are_seldom_called_chaotic(process):
    assert sum(cl.diagnose(process(2000, np.random.default_rng(seed))).verdict == "chaotic" for seed in range(12)) <= 1


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("laser", "chaotic"),
        ("oscillator", "chaotic"),
        ("pendulum", "regular"),
        ("tide", "regular"),
        ("heartbeats", "stochastic"),
        ("eagle_creek", "stochastic"),
        ("nile", "stochastic"),
    ],
)
def test_real_records(name, verdict):
    assert cl.diagnose(cl.datasets.load(name)).verdict == verdict


def test_the_experiments_are_right_or_declined():
    folder = cl.datasets.own_folder("experiments")
    for row in pd.read_csv(folder / "index.csv").query("label != 'unknown'").itertuples():
        right = {"regular", "stochastic"} if row.label == "not_chaotic" else {row.label}
        verdict = cl.diagnose(pd.read_csv(folder / f"{row.name}.csv")).verdict
        assert verdict in right or (row.few_cycles and verdict == "inconclusive"), row.name


@settings(max_examples=15, deadline=None)
@given(st.floats(6, 300), st.floats(1, 8), st.floats(3, 30), st.integers(0, 99))
def test_the_parts_are_those_that_were_put_in(period, size, rise, seed):
    put_in = {
        "trend": 50 + rise * T / 3000,
        "rhythm": size * np.sin(2 * np.pi * T / period + seed),
        "rest": noise(3000, seed),
    }
    x = with_gaps(sum(put_in.values()), 100, 101, 2000)
    found, total = cl.diagnose(x), sum(part.var() for part in put_in.values())
    np.testing.assert_allclose(found.components.sum(axis=1, skipna=False), x, atol=1e-4)
    for name, part in put_in.items():
        assert found.parts[name] == pytest.approx(part.var() / total, abs=0.04)
        assert (found.components[name] - part).std() < 0.2


@pytest.mark.parametrize("half", [300, 2000, 30_000])
def test_a_change_of_regime_is_found_and_named(half):
    days = pd.date_range("1900", periods=2 * half)
    found = [cl.diagnose(pd.Series(np.append(simulate("henon", half, seed=k), noise(half, k)), days)) for k in range(3)]
    for one in found:
        assert (one.verdict, list(one.windows["verdict"])) == ("inconclusive", ["chaotic", "stochastic"])
        assert abs((one.windows["start"][1] - days[half]).days) <= half / 10
        assert f"stochastic from {one.windows['start'][1]:%F} to {days[-1]:%F}" in one.reason


def test_a_steady_record_and_one_that_fades_into_noise_have_one_regime():
    for x in (lorenz(3000, 0), np.exp(-T / 250) * np.sin(0.3 * T) + 0.003 * noise(3000)):
        found = cl.diagnose(x)
        assert found.windows[["start", "end", "verdict"]].to_numpy().tolist() == [[0, 2999, found.verdict]]


def test_the_lasers_long_spirals_are_lulls_in_its_chaos_and_no_regimes():
    assert cl.diagnose(cl.datasets.load("laser")[:1000]).verdict == "chaotic"


def test_a_few_of_those_spirals_are_seldom_called_stochastic():
    pieces = cl.datasets.load("laser").to_numpy()[:10_000].reshape(-1, 400)
    assert sum(cl.diagnose(piece).verdict == "stochastic" for piece in pieces) <= 3


@pytest.mark.parametrize("period", [20, 100, 200])
def test_a_steady_cycle_beside_chaos_is_a_regime(period):
    found = cl.diagnose(np.append(lorenz(3000, 0), np.sin(2 * np.pi * T[:1000] / period)))
    assert list(found.windows["verdict"]) == ["chaotic", "regular"]


def biased(**changes):
    return VerdictModel(dataclasses.replace(shipped_model().long, **changes), shipped_model().short)


def sure_of(place):
    bias = np.where(np.arange(3) == place, 3.0, 0.0)
    return biased(networks=[[(np.zeros((len(shipped_model().long.features), 3)), bias)]], temperature=1.0)


@pytest.mark.parametrize(
    ("x", "model", "words"),
    [
        (autoregression(0.9), lambda: sure_of(0), "no determinism"),
        (noisy(np.sin(0.2 * T)), lambda: sure_of(0), "The networks take it for chaos, but"),
        (simulate("henon", 3000), lambda: sure_of(2), "has a Lyapunov exponent"),
        (simulate("henon", 3000), lambda: biased(reach=0.1), "unlike every series"),
    ],
)
def test_networks_that_the_witnesses_contradict_give_no_verdict(x, model, words):
    found = cl.diagnose(x, model=model())
    assert found.verdict == "inconclusive"
    assert words in found.reason


def test_stochastic_says_how_far_it_looked():
    assert "dimension of about 2," in cl.diagnose(noise(100)).reason
    assert "dimension of about 4," in cl.diagnose(noise(9000)).reason


def test_the_s_map_is_weighted_least_squares_without_the_state_itself():
    x = unit(simulate("henon", 60))
    (fit,) = s_maps(x, 2, [3])
    terms, row = np.column_stack([x[1:-1], x[:-2], np.ones(58)]), 20
    distances = np.linalg.norm(terms - terms[row], axis=1)
    roots = np.sqrt(np.exp(-3 * distances / distances.mean()) * (distances > 0))
    exact = np.linalg.lstsq(terms * roots[:, None], x[2:] * roots)[0]
    np.testing.assert_allclose(
        [*fit.slopes[row], fit.errors[row, 0]], [*exact[:2], terms[row] @ exact - x[row + 2]], atol=2e-3
    )


def test_the_jacobian_method_finds_rickers_exponent():
    assert s_map_exponent(simulate("ricker", 250)) == pytest.approx(cl.systems.verify("ricker").exponent, abs=0.08)


def test_a_folding_map_foretells_its_future_and_hides_its_past():
    found = short_features(unit(simulate("logistic", 200)))
    assert np.exp(found["near past error 1"]) - FLOOR < 0.1
    assert np.exp(found["future error -1"]) - FLOOR > 0.8


def test_a_smooth_fit_gains_nothing_on_noise():
    found = short_features(unit(noise(200)))
    assert min(np.exp(found[f"{name} error {lead}"]) for name, lead in [("far past", 1), ("both sides", 0)]) > 0.98


@pytest.mark.parametrize("seed", range(5))
def test_an_invented_fluid_only_trades_energy_between_its_modes(seed):
    rng = np.random.default_rng(seed)
    system = inventions.random_fluid(rng)
    parameters, state, rates = np.array(list(system.parameters.values())), noise(system.order), np.empty(system.order)
    parameters[-2 * system.order :] = 0  # no friction and no drive
    system.equations(0.0, state, parameters, rates)
    assert np.abs(rates).max() > 0.01
    assert state @ rates == pytest.approx(0, abs=1e-12)


def test_the_sign_does_not_matter():
    x = noisy(simulate("rossler", 400), 0.3)
    assert cl.diagnose(-x).probabilities == cl.diagnose(x).probabilities


def test_the_evidence_says_whether_noise_is_linear():
    assert "and linearly" in cl.diagnose(np.exp(autoregression(0.7))).reason
    assert "nonlinearly" in cl.diagnose(processes.garch(5000, np.random.default_rng(0))).reason


def test_short_and_gappy_series_are_inconclusive_with_a_remedy():
    short, gappy = cl.diagnose(simulate("henon", 39)), cl.diagnose(np.where(T % 3, simulate("henon", 3000), np.nan))
    assert (short.verdict, gappy.verdict) == ("inconclusive", "inconclusive")
    assert "too few" in short.reason
    assert "Gaps" in gappy.reason


def test_a_model_learns_and_comes_back_from_its_file(tmp_path):
    features = pd.DataFrame(noise(6000).reshape(-1, 2), columns=["a", "b"])
    labels = pd.cut(features["a"], [-9, -0.5, 0.5, 9], labels=["chaotic", "regular", "stochastic"]).astype(str)
    ensemble = fit_ensemble(features, labels)
    chances = ensemble.probabilities(features)
    assert (np.array(CLASSES)[chances.argmax(axis=1)] == labels).mean() > 0.95
    stored = read_model(VerdictModel(ensemble, ensemble).write(tmp_path / "model.json"))
    np.testing.assert_array_equal(stored.short.probabilities(features), chances)


def test_no_mechanism_is_in_two_folds():
    folds = pd.Series(benchmark.folds())
    assert set(benchmark.MECHANISMS) == set(benchmark.FAMILIES) == set(folds.index)
    assert folds.groupby(benchmark.MECHANISMS).nunique().max() == 1
    assert folds["red_noise"] == folds["arma"]


@pytest.mark.parametrize(
    ("regime", "least", "most"),
    [
        ("laboratory", 500, 10_000),
        ("population", 50, 250),
        ("brief", 40, 250),
        ("invented", 250, 8000),
        ("invented brief", 40, 250),
    ],
)
def test_the_untidy_regimes_keep_their_lengths_and_labels(regime, least, most):
    for case in benchmark.cases(24, regime=regime):
        assert least <= len(case.x) <= most
        assert (case.exponent > 0.03) == (case.label == "chaotic")


def test_the_benchmark_is_broad_seeded_and_within_its_regimes():
    kinds = pd.Series([family.kind for family in benchmark.FAMILIES.values()]).value_counts()
    assert kinds[["map", "flow", "delay"]].sum() >= 40
    assert kinds["process"] >= 20
    for case in benchmark.cases(30, regime="short"):
        assert 250 <= len(case.x) <= 500
        assert len(set(case.x)) <= 32
        assert (case.exponent > 0.03) == (case.label == "chaotic")
    np.testing.assert_array_equal(benchmark.case(7, seed=3).x, benchmark.case(7, seed=3).x)


def test_a_users_detector_is_scored_with_balanced_classes():
    rates = benchmark.score(lambda x: "chaotic", count=12, regimes="short").rates.loc["short"]
    assert (rates["right"], rates["false chaos"]) == (pytest.approx(1 / 3), 1)
    with pytest.raises(cl.InputError, match="detector's answer"):
        benchmark.score(lambda x: True, count=1)


def test_screening_finds_filled_stuck_and_clipped_stretches():
    x = (100 + 10 * autoregression(0.8, 3000)).round(1)
    x[500:541] = np.linspace(x[500], x[540], 41).round(1)
    x[1000:1030] = x[1000]
    found = cl.screen(np.minimum(x, 135))
    longest = found.stretches.loc[found.stretches.groupby("kind")["samples"].idxmax()].set_index("kind")
    assert longest.loc["interpolated", ["start", "end"]].tolist() == [501, 539]
    assert longest.loc["flat", ["start", "end"]].tolist() == [1000, 1029]
    assert found.cleaned[x >= 135].isna().all()
    assert found.cleaned.count() == 3000 - 69 - np.sum(x[np.r_[:501, 540:1000, 1030:3000]] >= 135)


@pytest.mark.parametrize(
    "x", [noise(3000), np.round(30 * np.sin(0.004 * T)), T % 2, T, simulate("lorenz", 3000, dt=0.002)]
)
def test_screening_spares_honest_series(x):
    assert cl.screen(x).cleaned.notna().all()
