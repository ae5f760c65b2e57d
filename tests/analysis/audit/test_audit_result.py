"""From a made-up judgement to an audit's fields, and how one factor's effects are read."""

import importlib

import numpy as np
import pytest
from audit_laws import law_of, spread_over
from support import BUGS, dyestuff_groups

import vcgibbs
from vcgibbs.diagnostics.audit import Judgement
from vcgibbs.diagnostics.reference import Reference
from vcgibbs.model.data import Columns
from vcgibbs.problem.posing import pose
from vcgibbs.reading.draws.read import Draws

module = importlib.import_module("vcgibbs.analysis.audit.command")
GROUPS = dyestuff_groups()
PROBLEM = pose(GROUPS, BUGS)


@pytest.fixture
def audited(monkeypatch):
    def audit(verdict, chains=3, judged=("mu",)):
        """The between-group variance is missing, and what else is not judged is rounded."""
        parameters = np.ones((chains, 50, 3)) * [np.nan, 1, 1]
        draws = Draws(parameters, {"mu": "m"}, 2, {}, True, "brms", ("Noted.",))
        law = law_of()
        laws = {"mu": law._replace(quantity=law.quantity._replace(label="M"))}
        values = dict.fromkeys(judged, spread_over(0.2, 1, 50 * chains).reshape(chains, 50))
        judgement = Judgement(verdict, 12, values, (), "rounded", 0.07, 0.02, 0.03)
        monkeypatch.setattr(module, "read_problem", lambda *_, **__: PROBLEM)
        monkeypatch.setattr(module, "_read", lambda *_: draws)
        monkeypatch.setattr(module, "make_reference", lambda x, *_: Reference(x, {}, laws, {}))
        monkeypatch.setattr(module, "judge_draws", lambda *_: judgement)
        monkeypatch.setattr(module, "distance_bounds", lambda *given: np.full(2, given[-1]))
        return vcgibbs.audit(samples=None)

    return audit


def test_the_distance_is_bounded_from_twenty_chains_that_were_judged(audited):
    assert audited("consistent", 20).as_dict()["distance_lower"] == [0.03, 0.03]
    assert audited("consistent", 19).distance_lower is None
    assert audited("inconclusive", 20, judged=()).distance_lower is None


@pytest.mark.parametrize(("columns", "name"), [(Columns(), "group"), (Columns(("a", "b")), "a:b")])
def test_one_factors_effects_become_group_means_however_they_were_saved(columns, name, rng):
    mu, b = rng.normal(1527, 20, (2, 9)), rng.normal(0, 40, (2, 9, 6))

    def read(effects, **mean):
        samples = {name: mu**2, "units": mu**2, "b": effects, **mean}
        return module._read(PROBLEM._replace(columns=columns), samples, {"effect": "b"}, None)

    for effects in b, b + mu[..., None]:
        draws = read(effects, mu=mu)
        assert draws.effects["group"] == pytest.approx(b + mu[..., None])
        assert draws.names["between_variance"] == name
    assert read(b).effects == {}
