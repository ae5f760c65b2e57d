"""From made-up autocorrelation times to numbers of draws."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from support import DYESTUFF

from vcgibbs.diagnostics import precision
from vcgibbs.diagnostics.autocorrelation import Memory
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.problem.posing import pose


def needs(monkeypatch, meeting=3, error=0.24, unmet=0, law=None, ess=101, sd=6):
    """With autocorrelation times 2.5, 3.5, 4.5 and 5.5, and posterior sds of 6."""

    def memory(chain, cloud, quantities, rng):
        columns = quantities(np.array([[4.0, 3, 7], [25, 6, 8]])).T.tolist()
        assert columns == [[4, 25], [3, 6], [7, 8], [2, 5]][sd is None :]
        times = np.arange(4)[sd is None :] + 2.5
        return Memory(times, error * times, meeting, unmet)

    monkeypatch.setattr(precision, "_cloud", lambda *_: None)
    monkeypatch.setattr(precision, "memory", memory)
    orders = {"between_variance": 2.7, "within_variance": 5.2, "mu": math.inf}
    summaries = dict.fromkeys([*orders, "between_sd"], Summary(0, 6, 0, 9, 0, 0, 0))
    summaries["between_variance"] = Summary(0, sd, 0, 2, 0, 0, 0)
    posterior = SimpleNamespace(
        parameters=ONE_WAY, moment_orders=lambda: orders, summaries=lambda: summaries
    )
    se = {"mu": 0.5, "between_sd": 4}
    return precision.draws_needed(posterior, {"mu": law}, None, ess, se, None)


def test_the_draws_needed_follow_from_the_time_and_the_tail(monkeypatch):
    assert needs(monkeypatch) == {
        "between_variance": (2.5, 253, None, 25_000, None),
        "within_variance": (3.5, 354, None, 3500, None),
        "mu": (4.5, 455, 648, 4500, None),
        "between_sd": (5.5, 556, 13, 5500, None),
    }
    assert needs(monkeypatch, meeting=30, ess=None)["mu"] == (4.5, None, 648, 15_000, None)


def test_a_wide_prior_on_mu_counts_as_flat(monkeypatch):
    # It takes a half from each variance's order, and mu has twice the least.
    wide = needs(monkeypatch, law=CoefficientLaw(0, 200))
    assert [each.recommended for each in wide.values()] == [None, 35_000, 45_000, 55_000]
    assert "barely finite" in wide["between_variance"].note
    for variance in 199, math.inf:  # a flat one is in the orders already
        assert needs(monkeypatch, law=CoefficientLaw(0, variance)) == needs(monkeypatch)


@pytest.mark.parametrize(
    ("options", "why"),
    [({"error": 0.26}, "too rare"), ({"unmet": 0.01}, "too slow"), ({"sd": None}, "is infinite")],
)
def test_no_number_is_given_without_its_reason(options, why, monkeypatch):
    found = needs(monkeypatch, **options)
    *numbers, note = found["between_variance"]
    assert numbers == [None] * 4 and why in note
    assert found["mu"].for_se == (648 if "sd" in options else None)


def test_the_cloud_has_the_posteriors_moments(rng, monkeypatch):
    monkeypatch.setattr(precision, "CLOUD", 20_000)
    posterior = pose(DYESTUFF, (4, 5000, 2, 1000, 1400, 900)).posterior
    points, mass = precision._cloud(posterior, rng)
    exact = np.array([posterior.summaries()[each.name][:2] for each in ONE_WAY])
    mean = mass @ points
    assert (np.abs(mean - exact[:, 0]) < 0.05 * exact[:, 1]).all()
    assert np.sqrt(mass @ (points - mean) ** 2) == pytest.approx(exact[:, 1], rel=0.05)
    plain = precision._cloud(SimpleNamespace(draw=lambda count, rng: np.arange(count)), rng)
    assert plain.mass @ plain.points == pytest.approx(19_999 / 2)
