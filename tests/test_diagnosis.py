import numpy as np
import pandas as pd
import pytest
from reference import autoregression, noise, power_law, with_gaps

import chaoslib as cl
from chaoslib import benchmark
from chaoslib.diagnosis.model import fit_model, read_model
from chaoslib.systems import processes, simulate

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
    "four levels": (np.clip(noise().round(), -1, 2), "stochastic"),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_series(name):
    found = cl.diagnose(KNOWN[name][0])
    assert found.verdict == KNOWN[name][1]
    assert sum(found.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "process", [processes.spaced_pulses, processes.storms, processes.drifting_cycle, processes.garch]
)
def test_look_alikes_are_seldom_called_chaotic(process):
    assert sum(cl.diagnose(process(2000, np.random.default_rng(seed))).verdict == "chaotic" for seed in range(12)) <= 1


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("laser", {"chaotic"}),
        ("oscillator", {"chaotic"}),
        ("pendulum", {"regular"}),
        ("tide", {"regular", "stochastic", "inconclusive"}),
        ("heartbeats", {"stochastic"}),
        ("eagle_creek", {"stochastic"}),
    ],
)
def test_real_records(name, allowed):
    assert cl.diagnose(cl.datasets.load(name)).verdict in allowed


def test_the_sign_does_not_matter():
    x = noisy(simulate("rossler", 400), 0.3)
    assert cl.diagnose(-x).probabilities == cl.diagnose(x).probabilities


def test_the_evidence_says_whether_noise_is_linear():
    assert "and linearly" in cl.diagnose(np.exp(autoregression(0.7))).reason
    assert "nonlinearly" in cl.diagnose(processes.garch(5000, np.random.default_rng(0))).reason


def test_short_and_gappy_series_are_inconclusive_with_a_remedy():
    short, gappy = cl.diagnose(simulate("henon", 200)), cl.diagnose(np.where(T % 3, simulate("henon", 3000), np.nan))
    assert (short.verdict, gappy.verdict) == ("inconclusive", "inconclusive")
    assert "too few" in short.reason
    assert "Gaps" in gappy.reason


def test_a_model_learns_and_comes_back_from_its_file(tmp_path):
    features = pd.DataFrame(noise(6000).reshape(-1, 2), columns=["a", "b"])
    labels = pd.cut(features["a"], [-9, -0.5, 0.5, 9], labels=["chaotic", "regular", "stochastic"]).astype(str)
    model = fit_model(features, labels)
    assert (model.probabilities(features).idxmax(axis=1) == labels).mean() > 0.95
    assert (
        read_model(model.write(tmp_path / "model.json")).probabilities(features).equals(model.probabilities(features))
    )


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
