"""Reading and posing any model: which engine, which prior, and when there is no posterior."""

import numpy as np
import pandas as pd
import pytest
from support import BUGS, ROOT, same_law

from vcgibbs.errors import InputError
from vcgibbs.formulas.design import as_design
from vcgibbs.model.laws import law_text
from vcgibbs.problem.description import describe
from vcgibbs.problem.given_prior import given_laws
from vcgibbs.problem.posing import pose_source, read_problem

DYESTUFF, PASTES = (pd.read_csv(ROOT / f"config/data/{x}.csv") for x in ("dyestuff", "pastes"))
RNG = np.random.default_rng(3)
TABLE = PASTES.assign(x=RNG.normal(size=60), z=RNG.normal(size=60))[3:]


def test_the_default_of_a_design_is_the_one_way_default_on_one_way_data(rng):
    problem = read_problem(DYESTUFF[2:], "batch", "yield")
    design = as_design(problem.groups, "group")
    general = pose_source(design, {})
    for name in "between_variance", "within_variance":
        assert general.laws[name] == pytest.approx(problem.laws[name])
    draws = problem.posterior.draw(20_000, rng)
    assert same_law(general.posterior.draw(20_000, rng), draws)
    other = pose_source(design, given_laws(problem.posterior.parameters, BUGS._asdict()))
    assert not same_law(other.posterior.draw(20_000, rng), draws)


def test_a_transformed_response_keeps_the_one_way_engine():
    logged = read_problem(DYESTUFF, formula="log(yield) ~ (1|batch)", between="sd(batch) ~ flat")
    by_hand = read_problem(DYESTUFF.assign(y=np.log(DYESTUFF["yield"])), "batch", "y")
    assert logged.design is None
    assert logged.posterior.reml() == pytest.approx(by_hand.posterior.reml())


def test_a_student_t_mean_gives_way_to_one_way_data():
    def median(mu):
        return read_problem(DYESTUFF, "batch", "yield", mu=mu).posterior.summaries()["mu"].median

    # Far from the data, a heavy tail gives way and a normal one does not.
    assert median("normal(1000, sd=10)") < 1010
    assert median("student_t(3, 1000, 10)") > 1500


def test_the_default_is_free_of_units_and_origins():
    moved = TABLE.assign(strength=7e5 - 100 * TABLE.strength, x=1e4 + TABLE.x / 50, z=3 - TABLE.z)
    formula = "strength ~ x*z + (1|batch/cask)"
    before, after = (
        read_problem(table, formula=formula).posterior.summaries() for table in (TABLE, moved)
    )
    for name, unit in ("between_sd[batch]", 100), ("within_sd", 100), ("beta[x:z]", 5000):
        expected = unit * np.array(before[name])
        assert after[name] == pytest.approx(expected, abs=0.02 * expected[1])


def test_the_json_prior_of_a_formula_can_be_given_again():
    words = {"between": "sd(batch) ~ half-normal(2)", "mu": "centred ~ student-t(3, 60, 4)"}
    formula = "strength ~ x + (1|batch/cask)"
    first = describe(read_problem(TABLE, formula=formula, **words))
    assert first["default_laws"] == ["between_variance[batch:cask]", "within_variance", "beta[x]"]
    again = describe(read_problem(TABLE, formula=formula, prior=first["prior"]))
    assert (again["laws"], again["default_parts"], again["warnings"]) == (first["laws"], [], [])


@pytest.mark.parametrize("formula", ["strength ~ (1|batch)", "strength ~ (1|batch/cask)"])
def test_mcmcglmms_default_has_no_posterior(formula):
    with pytest.raises(InputError, match=r"does not exist.*MCMCglmm's default.* of 0"):
        read_problem(PASTES, formula=formula, between="1/variance", within="1/variance")


def test_a_flat_prior_needs_enough_levels():
    with pytest.raises(InputError, match=r"improper.*between-cask"):
        read_problem(
            PASTES, formula="strength ~ (1|batch) + (1|cask)", between="variance ~ flat", mu="flat"
        )


def test_an_exact_fit_needs_a_floor_under_the_within_variance():
    table = PASTES.assign(y=PASTES.batch.map(ord) ** 2 + 0.3 * PASTES.cask.map(ord))
    model = {"source": table, "formula": "y ~ (1|batch) + (1|cask)"}
    with pytest.raises(InputError, match="default prior has no scale"):
        read_problem(**model)
    with pytest.raises(InputError, match="must keep its variance from 0"):
        read_problem(**model, within="half-normal(1)")
    warnings = read_problem(**model, within="variance ~ inverse-gamma(2, 1)").warnings
    assert "only its prior" in warnings[-1]
    assert (
        read_problem(table.assign(s=1), formula="y | se(s) ~ (1|batch) + (1|cask)").warnings == []
    )


def test_as_many_effects_as_rows_still_has_a_default():
    rows = np.arange(40)  # each row shares its a with one neighbour, and its b with the other
    table = {"y": np.random.default_rng(0).normal(size=40), "a": rows // 2, "b": (rows + 1) // 2}
    problem = read_problem(table, formula="y ~ (1|a) + (1|b)")
    assert "half-t" in law_text(problem.laws["within_variance"]) and not problem.warnings
    with pytest.raises(InputError, match="near a within-group variance of 0"):
        read_problem(table, formula="y ~ (1|a) + (1|b)", within="1/variance")


def test_a_formula_goes_with_a_table_and_no_other_columns():
    with pytest.raises(InputError, match="names its own columns"):
        read_problem(PASTES, "batch", formula="strength ~ (1|batch)")
    with pytest.raises(InputError, match="needs a file"):
        read_problem(formula="strength ~ (1|batch)")


def test_one_factor_keeps_its_labels_columns_and_gaps():
    table = {"lot": [" a", " a", "b", "b", "c", None], "y": [1, 1, 4, 4, 9, 7]}
    problem = read_problem(table, "lot", "y", between=[], within="variance ~ inverse-gamma(3, 7)")
    found = describe(problem)
    assert problem.effect_labels(*problem.effect_sets) == [" a", "b", "c"]
    assert found["data"]["dropped"] == 1
    assert (found["columns"]["group"], found["default_parts"]) == (["lot"], ["between", "mu"])
    assert "only its prior" in found["warnings"][-1]


def test_words_take_the_place_of_their_part_of_the_six_numbers():
    problem = read_problem(DYESTUFF, "batch", "yield", prior=BUGS, mu="normal(1500, sd=200)")
    prior = describe(problem)["prior"]
    assert (prior["a1"], prior["mu0"], prior["mu_variance"]) == (BUGS.a1, 1500, 200**2)
    with pytest.raises(InputError, match="six numbers"):
        read_problem(DYESTUFF, "batch", "yield", prior=[1, 2])


def test_each_factor_is_described_against_the_others():
    table = PASTES.assign(day=np.arange(60) % 2)
    found = describe(read_problem(table, formula="strength ~ (1|batch/cask) + (1|day)"))["factors"]
    assert {
        name: (x["levels"], x["nested_in"], x["crossed_with"]) for name, x in found.items()
    } == {
        "batch": (10, [], ["day"]),
        "batch:cask": (30, ["batch"], ["day"]),
        "day": (2, [], ["batch", "batch:cask"]),
    }
