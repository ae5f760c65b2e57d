"""Right draws under other programs' names and codings. The names are as those print them."""

import numpy as np
import pandas as pd
import pytest

import vcgibbs
from vcgibbs.model.coding import Categories
from vcgibbs.problem.posing import read_problem
from vcgibbs.reading.draws.names import match
from vcgibbs.streams import stream

DOSES = ["$10", "+1", "-1", "1", "<=5", ">=5", "a*b"]
BRMS_DOSES = "b_doseP1;b_doseM1;b_dose1;b_dose<EQ5;b_dose>EQ5;b_doseaMUb"
MARKS = {"MCMCglmm": "units", "brms": "sd_g__Intercept", "Bambi": "1|g_sigma"}


def plots():
    rng, rows = np.random.default_rng(28), np.arange(84)
    table = pd.DataFrame({"g": [f"p {i // 12}" for i in rows], "x": rng.normal(5, 1, 84)})
    table["arm"] = np.array(["control", "Drug", "placebo"])[rows % 3]
    table["w"], table["flag"], table["dose"] = 1 + rows % 4, rows % 5 < 2, DOSES * 12
    table["y"] = 20 + table.x + 3 * (rows % 3) + rng.normal(0, 2, 7)[rows // 12]
    return table.assign(y=table.y + rng.normal(size=84))


def exact(table, formula):
    """Draws by parameter, each by (chain, draw)."""
    posterior = read_problem(table, formula=f"y ~ {formula} + (1|g)").posterior
    return list(np.moveaxis(posterior.draw(4000, stream(1)).reshape(4, 1000, -1), -1, 0))


def audited(table, formula, names, draws, **options):
    samples = dict(zip(names, draws, strict=True))
    result = vcgibbs.audit(table, formula=f"y ~ {formula} + (1|g)", samples=samples, **options)
    return result, " ".join(repr(result).split())


def matched(formula, program, names, change=lambda coding: coding):
    """The coefficients' variables, and the coefficients that are left out."""
    problem = read_problem(plots(), formula=f"y ~ {formula} + (1|g)")
    present = [*names.split(";"), MARKS.get(program, "within_variance"), "lp__"]
    found = match({}, problem.posterior.parameters, {}, present, coding=change(problem.coding))
    roles = {role: name for role, name in found.parameters.items() if "_" not in role}
    return roles, set(found.recoded)


def test_a_covariate_scaled_before_rows_with_gaps_are_dropped():
    table = plots()
    table.loc[table.x > 5.5, "y"] = np.nan
    as_r = table.assign(z=(table.x - table.x.mean()) / table.x.std()).dropna()
    names = ["g", "units", "(Intercept)", "scale(x)"]
    assert audited(table, "scale(x)", names, exact(as_r, "z"))[0].verdict == "consistent"


def test_polynomial_contrasts_leave_the_variances_and_a_slope_to_be_judged():
    table = plots()
    level = np.arange(84) % 3
    table["linear"], table["square"] = (level - 1) / 2**0.5, (3 * (level - 1) ** 2 - 2) / 6**0.5
    names = ["g", "units", "(Intercept)", "x", "arm.L", "arm.Q"]
    draws = exact(table, "x + linear + square")
    result, said = audited(table, "x + arm", names, draws)
    assert (result.verdict, result.cause) == ("inconclusive", "incomplete")
    found = result.as_dict()
    assert found["recoded"] == ["mu", "beta[arm=Drug]", "beta[arm=placebo]"]
    assert not found["missing"] and "'arm.L'" in said and "--name" not in said
    draws[3] = draws[3] + draws[3].std()
    assert audited(table, "x + arm", names, draws)[0].findings["beta[x]"].off


def test_another_reference_level_is_not_blamed_unless_the_user_names_its_coefficients():
    table = plots()
    between, within, mu, drug, placebo = exact(table, "arm")
    names = ["1|g_sigma", "sigma", "Intercept", "arm[control]", "arm[placebo]"]
    draws = [between**0.5, within**0.5, mu + drug, -drug, placebo - drug]
    result, said = audited(table, "arm", names, draws)
    assert result.cause == "incomplete" and "first level is 'control'" in said
    samples = dict(zip(names, draws, strict=True))
    named = vcgibbs.audit(
        table, formula="y ~ arm + (1|g)", samples=samples, names={"mu": "Intercept"}
    )
    assert named.findings["mu"].off


def test_rstanarms_names_are_known_and_its_prior_is_not_asked_for():
    table = plots()
    between, within, *rest = exact(table, "x")
    names = ["Sigma[g:(Intercept),(Intercept)]", "sigma", "(Intercept)", "x"]
    for factor, verdict in (1, "consistent"), (2, "inconsistent"):
        result, said = audited(table, "x", names, [factor * between, within**0.5, *rest])
        assert (result.verdict, result.draws.program) == (verdict, "rstanarm")
        assert "cannot be stated" in said and "--between" not in said


@pytest.mark.parametrize(
    ("formula", "program", "names"),
    [
        ("factor(w)", "MCMCglmm", "(Intercept);factor(w)2;factor(w)3;factor(w)4"),
        ("factor(w)", "MCMCglmm", "X.Intercept.;as.factor.w.2;as.factor.w.3;as.factor.w.4"),
        ("factor(w)", "MCMCglmm", "(Intercept);w2;w3;w4"),
        ("factor(w)", "brms", "b_Intercept;b_factorw2;b_factorw3;b_factorw4"),
        ("factor(w)", "Bambi", "Intercept;C(w)[2];C(w)[3];C(w)[4]"),
        ("dose", "MCMCglmm", ";".join(["(Intercept)", *(f"dose{x}" for x in DOSES[1:])])),
        ("dose", "brms", f"b_Intercept;{BRMS_DOSES}"),
        ("0 + dose", "brms", f"b_doseUSD10;{BRMS_DOSES}"),
        ("x*flag", "MCMCglmm", "(Intercept);x;flagTRUE;flagTRUE:x"),
        ("x*flag", "Bambi", "Intercept;x;flag;x:flag"),
        ("0 + flag:arm", "Bambi", ";".join(
            f"flag:arm[{x}, {y}]" for y in ("control", "Drug", "placebo") for x in (False, True)
        )),
    ],
)  # fmt: skip
def test_each_coefficient_is_found_under_its_programs_spelling(formula, program, names):
    roles, recoded = matched(formula, program, names)
    assert (list(roles.values()), recoded) == (names.split(";"), set())


@pytest.mark.parametrize(
    ("formula", "program", "names", "judged"),
    [
        ("x + arm", "MCMCglmm", "(Intercept);x;arm1;arm2", {"beta[x]"}),
        ("x + arm", "MCMCglmm", "x;armcontrol;armDrug;armplacebo", {"beta[x]"}),
        ("x + arm", "brms", "b_Intercept;b_x;b_orderedarm.L;b_orderedarm.Q", {"beta[x]"}),
        ("x + arm", "Bambi", "Intercept;x;S(arm)[Drug];S(arm)[control]", {"beta[x]"}),
        ("x + arm", "Bambi", "Intercept;x;C(arm, Sum)[Drug];C(arm, Sum)[control]", {"beta[x]"}),
        ("x + arm", None, "mu;beta[x];beta[arm=control];beta[arm=placebo]", {"beta[x]"}),
        ("x*arm", "brms", "b_Intercept;b_x;b_arm.L;b_arm.Q;b_x:arm.L;b_x:arm.Q", set()),
        ("factor(w)", "MCMCglmm", "(Intercept);factor(w)1;factor(w)2;factor(w)3", set()),
        ("0 + arm", "MCMCglmm", "(Intercept);armDrug;armplacebo", set()),
        ("0 + arm + flag", "MCMCglmm", "armcontrol;armDrug;armplacebo;flag1", set()),
        ("arm + flag", "MCMCglmm", "(Intercept);arm.L;arm.Q;flagTRUE", {"beta[flag=true]"}),
        ("dose", "MCMCglmm", "(Intercept);dose$10;dose+1;dose1;dose<=5;dose>=5;dosea*b", set()),
    ],
)
def test_another_coding_leaves_out_just_what_it_changes(formula, program, names, judged):
    roles, recoded = matched(formula, program, names)
    assert {role.casefold() for role in roles} == judged and recoded


def test_coefficients_that_were_not_saved_show_no_other_coding():
    assert matched("x + arm", "MCMCglmm", "(Intercept);armDrug") == (
        {"mu": "(Intercept)", "beta[arm=Drug]": "armDrug"},
        set(),
    )


@pytest.mark.parametrize(("levels", "is_recoded"), [("01", True), ("12", False)])
def test_a_files_contrasts_count_where_names_cannot_show_them(levels, is_recoded):
    def change(coding):
        (part,) = coding.columns[name := list(coding.columns)[1]]
        return coding._replace(
            columns={"mu": (), name: (part._replace(level=levels[1]),)},
            categories={"flag": Categories(tuple(levels), levels[0], "custom")},
        )

    assert (
        bool(matched("flag", "MCMCglmm", f"(Intercept);flag{levels[1]}", change)[1]) == is_recoded
    )
