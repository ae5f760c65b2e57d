import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal

from vcgibbs.diagnostics.error_bars import effective_size, standard_error


def autoregression(rho, shape, rng):
    return 40 + 3 * signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=shape))


def test_a_short_run_has_arvizs_size_in_any_units(rng):
    draws = autoregression(0.6, (2, 3, 500), rng)
    sizes = np.array([array_stats.ess(run, method="mean") for run in draws])
    assert effective_size(draws) == pytest.approx(sizes)
    assert effective_size(1e-20 * draws) == pytest.approx(sizes)
    errors = draws.reshape(2, -1).std(axis=1, ddof=1) / np.sqrt(sizes)
    assert standard_error(draws) == pytest.approx(errors)


def test_a_long_run_keeps_a_weak_and_slow_part(rng):
    shape = 8, 200_000
    draws = rng.normal(size=shape) + autoregression(0.995, shape, rng) / 30
    time = (1 + 0.01 * 1.995 / 0.005) / 1.01
    assert effective_size(draws) == pytest.approx(draws.size / time, rel=0.15)


@pytest.mark.parametrize(("shape", "given"), [((1, 15), False), ((90, 3), False), ((90, 8), True)])
def test_too_few_draws_get_no_error_bar(shape, given, rng):
    assert np.isfinite(standard_error(rng.normal(size=shape))) == given


def test_nor_does_a_run_that_is_slow_broken_or_has_a_constant_chain(rng):
    draws = rng.normal(size=(4, 2, 300))
    draws[0] = draws[0].cumsum(axis=1)
    draws[1, 0, 7], draws[2, 1] = np.nan, 0.1
    errors = [np.nan] * 3 + [1 / np.sqrt(600)]
    assert standard_error(draws) == pytest.approx(errors, rel=0.2, nan_ok=True)
    assert np.isnan(standard_error(np.full((2, 300), np.inf)))
    assert np.isnan(standard_error(np.ones((1, 1))))
