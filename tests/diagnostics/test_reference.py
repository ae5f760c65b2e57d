"""What the design says of effects that were not saved."""

import numpy as np
import pandas as pd
import pytest
from diagnostics.cases import exact, moved, reference

import vcgibbs
from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.problem.choosing import engine_of


@pytest.mark.parametrize(
    ("chains", "frozen_for", "verdict"),
    [
        (1, 10, "inconsistent"),
        (1, 500, "inconclusive"),
        (2, 500, "inconclusive"),
        (8, 500, "inconsistent"),
    ],
)
def test_a_slight_error_is_not_held_against_a_few_chains_that_may_be_frozen(
    chains, frozen_for, verdict
):
    draws = exact("normal", chains, 4000)
    draws[..., 0] = moved(draws, 0, 0.3)
    known = reference("normal")._replace(frozen_for=frozen_for)
    assert judge_draws(known, draws).verdict == verdict
    draws[..., 0] = moved(draws, 0, 2)
    assert judge_draws(known, draws).verdict == "inconsistent"


def test_single_stationary_chains_with_frozen_effects_are_not_blamed_on_the_model(rng):
    a, b, _ = np.indices((30, 10, 200)).reshape(3, -1)
    y = rng.normal(size=30)[a] + rng.normal(size=(30, 10))[a, b] + rng.normal(0, 0.2, len(a))
    model = {"source": pd.DataFrame({"y": y, "a": a, "b": b}), "formula": "y ~ (1|a/b)"}
    problem = vcgibbs.fit(**model).problem
    runs = engine_of(problem).chain("by_factor").draws(12, 2000, rng)[:, None]
    names = [each.name for each in problem.posterior.parameters]
    known = vcgibbs.audit(**model, samples=dict(zip(names, runs[0].T.mT, strict=True))).reference

    def alarms(known):
        return sum(judge_draws(known, run).verdict == "inconsistent" for run in runs)

    assert alarms(known) <= 1 and alarms(known._replace(frozen_for=0)) >= 3
