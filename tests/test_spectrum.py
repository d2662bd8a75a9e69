import numpy as np
import pytest
from reference import autoregression, with_gaps, with_noise

import chaoslib as cl
from chaoslib.benchmark.families import EQUATIONS
from chaoslib.invariants.spectrum import kaplan_yorke
from chaoslib.systems import simulate, trajectory


def test_the_kaplan_yorke_formula():
    assert kaplan_yorke(np.array([1.0, 0, -4])) == 2.25
    assert kaplan_yorke(np.array([-1.0, -2])) == 0
    assert np.isnan(kaplan_yorke(np.array([1.0, 0])))


def test_from_equations_the_exponents_sum_to_the_contraction_of_volume():
    lorenz, henon = cl.lyapunov_spectrum("lorenz"), cl.lyapunov_spectrum("henon")
    assert lorenz.values.sum() == pytest.approx(-(10 + 1 + 8 / 3), abs=1e-3)
    np.testing.assert_allclose(lorenz.values[:2], [0.906, 0], atol=0.005)
    assert henon.values.sum() == pytest.approx(np.log(0.3), abs=1e-5)
    assert cl.lyapunov_spectrum("van_der_pol").kaplan_yorke == 1
    with pytest.raises(cl.InputError, match="dt is not used"):
        cl.lyapunov_spectrum("lorenz", dt=0.05)


def test_henon_from_data():
    found = cl.lyapunov_spectrum(with_gaps(simulate("henon", 20_000), 5000))
    np.testing.assert_allclose(found.values, [0.419, -1.623], rtol=0.05)


@pytest.mark.parametrize(("dt", "variables"), [(0.02, 1), (0.05, 1), (0.05, 3)])
def test_lorenz_from_data(dt, variables):
    found = cl.lyapunov_spectrum(trajectory("lorenz", 20_000, dt=dt, seed=3)[:, :variables], dt=dt)
    np.testing.assert_allclose(found.values[:2], [0.906, 0], atol=0.05)
    assert len(found.values) == 3
    assert found.intervals[2, 0] < -14.57 < found.intervals[2, 1]
    assert found.kaplan_yorke == pytest.approx(2.062, abs=0.03)


def test_both_positive_exponents_of_hyperchaos():
    flow = EQUATIONS["hyperchaotic_lorenz"]
    for system, x in [("henon_3d", simulate("henon_3d", 20_000)), (flow, trajectory(flow, 20_000))]:
        truth, dt = cl.lyapunov_spectrum(system).values, getattr(system, "dt", 1)
        assert truth[1] > 0.1
        np.testing.assert_allclose(cl.lyapunov_spectrum(x, dt=dt).values[:2], truth[:2], rtol=0.2)


def test_noise_leaves_out_the_negative_exponents_and_the_dimension():
    found = cl.lyapunov_spectrum(with_noise(simulate("henon", 8000), 0.01))
    np.testing.assert_allclose(found.values, [0.419], rtol=0.1)
    assert np.isnan(found.kaplan_yorke)
    assert not len(cl.lyapunov_spectrum(autoregression(0.9)).values)
