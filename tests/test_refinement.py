import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import noise, with_gaps

import chaoslib as cl
from chaoslib import paths, refinement
from chaoslib.systems import PAPER_SYSTEMS, simulate


@pytest.mark.parametrize("seed", range(5))
def test_lorenz_groups_spread(seed):
    refined = cl.refine(simulate("lorenz", seed=seed), seed=seed)
    assert len(refined.signals) >= 10
    assert refined.growth > 3


@pytest.mark.parametrize("period", [4, 10, 10.01, 20, 31.4, 50, 62.83, 200])
def test_sine_groups_do_not(period):
    refined = cl.refine(np.sin(2 * np.pi * np.arange(1000) / period))
    assert len(refined.signals) >= 10
    assert refined.growth < 2


@given(st.integers(0, 999), st.integers(20, 120), st.sampled_from([None, 4]))
def test_signals_are_separate_unscaled_slices_that_avoid_gaps(gap, length, delay):
    x = with_gaps(simulate("rossler"), gap)
    refined = cl.refine(x, length=length, delay=delay, seed=gap)
    assert np.isfinite(refined.signals).all()
    np.testing.assert_array_equal(refined.signals, [x[start : start + length] for start in refined.starts])
    for group in set(refined.groups):
        starts = refined.starts[refined.groups == group]
        assert 2 <= len(starts) <= 4
        assert np.diff(starts).min() >= length
        assert len(set(refined.steps.clusters[starts])) == 1


def test_a_long_source_is_refined_whole():
    refined = cl.refine(simulate("lorenz", 8000))
    assert len(refined.signals) in (80, 81)
    assert refined.growth > 10


def test_a_source_that_never_returns_says_so():
    refined = cl.refine(np.exp(-np.arange(1000) / 500))
    assert refined.signals.shape == (0, 100)
    assert not refined.complete
    assert "0 of 10" in refined.reason


def test_coinciding_fuzzy_centres_are_detected():
    with pytest.raises(cl.InputError, match="centres coincide"):
        cl.refine(noise(), dim=10, delay=1)
    assert cl.refine(noise(), dim=10, delay=1, fuzzifier=1.1).complete


@pytest.fixture
def sets():
    sources = {"=lorenz, 1": with_gaps(simulate("lorenz"), 450), "decay": np.exp(-np.arange(1000) / 500)}
    labels = {"=lorenz, 1": "chaotic", "decay": "régulier"}
    return refinement.original_set(sources, labels), refinement.refined_set(sources, labels)


def test_sets_record_windows_groups_and_shortfalls(sets):
    original, refined = sets
    assert original.table["shift"].tolist()[:9] == [0, 100, 200, 300, 451, 551, 651, 751, 851]
    assert list(refined.shortfalls) == ["decay"]
    assert len(refinement.augmented_set(original, refined)) == len(original) + len(refined)


def test_a_set_comes_back_whole_and_is_not_overwritten(sets, tmp_path):
    augmented, path = refinement.augmented_set(*sets), tmp_path / "set.json"
    back = refinement.read_set(augmented.write(path))
    np.testing.assert_array_equal(back.signals, augmented.signals)
    np.testing.assert_equal(back.sources, augmented.sources)
    assert back.table.equals(augmented.table)
    assert (back.settings, back.shortfalls) == (augmented.settings, augmented.shortfalls)
    with pytest.raises(cl.InputError, match="exists"):
        sets[0].write(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "Upgrade"), ({"format": "other"}, "not a chaoslib-sub"), ({"sources": []}, "damaged")],
)
def test_a_foreign_or_damaged_file_is_refused(sets, tmp_path, change, message):
    path = sets[1].write(tmp_path / "set.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(cl.InputError, match=message):
        refinement.read_set(path)


def test_the_reference_set_has_ten_sources_a_system_and_a_pulse_wave():
    for system in PAPER_SYSTEMS:
        shipped = refinement.read_set(paths.DATA / "refined" / f"{system.name}.json")
        assert len(shipped.sources) == 10
        assert shipped.table.groupby("source").size().min() >= 10
    assert len(refinement.read_set(paths.DATA / "refined" / "pulse.json")) >= 25


@pytest.mark.parametrize("clustering", ["fuzzy", "kmeans", "density"])
def test_each_clustering_works_and_spread_selection_covers_better(clustering):
    found = {
        selection: [
            cl.refine(simulate("lorenz", seed=seed), clustering=clustering, selection=selection) for seed in range(4)
        ]
        for selection in ("random", "spread")
    }
    assert all(one.complete for one in found["random"] + found["spread"])
    assert np.mean([one.uncovered for one in found["spread"]]) < np.mean([one.uncovered for one in found["random"]])


def test_smoothed_states_are_exact_for_a_parabola_and_stop_at_a_gap():
    t = np.arange(40.0)
    states = cl.smoothed_states(with_gaps(t**2, 30), window=7)
    np.testing.assert_allclose(states[3:27], np.column_stack([t**2, 2 * t, 2 + 0 * t])[3:27], atol=1e-9)
    assert np.isnan(states[27:34]).all()


def test_random_windows_match_the_refined_ones_in_number(sets):
    control = refinement.random_set(sets[1])
    assert control.table["source"].tolist() == sets[1].table["source"].tolist()
    assert np.isfinite(control.signals).all()
