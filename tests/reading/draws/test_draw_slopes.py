"""Reading the variances, correlations and effects of random slopes, as each program has them."""

import numpy as np
import pytest
from reading.samples import refusal

from vcgibbs.model.coding import Categories, Coding, Part
from vcgibbs.model.parameters import parameters_of
from vcgibbs.reading.draws.read import read_draws

PARAMETERS = parameters_of(["g"], ["mu"], columns=[("1", "x", "k=v")])
COLUMNS = {"mu": (), "beta[x]": (Part("x", "x"),), "beta[k=v]": (Part("k", "k", "v"),)}
OPTIONS = {
    "levels": dict.fromkeys(["g", "x|g", "k=v|g"], ("A", "B")),
    "varying": {"g": Coding(COLUMNS, {"k": Categories(("u", "v"), "u")})},
}
ROOTS, EFFECTS = np.split(np.random.default_rng(0).normal(size=(2, 5, 3, 7)), [5], -1)
SIGMA, UPPER = ROOTS @ ROOTS.mT, np.triu_indices(3, 1)
SDS = np.sqrt(SIGMA.diagonal(0, -2, -1))
UNIT = SIGMA / SDS[..., None] / SDS[..., None, :]
TRUE = np.concatenate([SDS**2, UNIT[..., *UPPER]], -1)
COVARIANCES = np.concatenate([SDS**2, SIGMA[..., *UPPER]], -1)
USUAL = {
    "brms": (
        "sd_g__Intercept;sd_g__x;sd_g__kv;cor_g__Intercept__x;cor_g__Intercept__kv;cor_g__x__kv",
        "r_g[{0},Intercept];r_g[{0},x];r_g[{0},kv]",
    ),
    "rstanarm": (
        "Sigma[g:(Intercept),(Intercept)];Sigma[g:x,x];Sigma[g:kv,kv];Sigma[g:x,(Intercept)];"
        "Sigma[g:kv,(Intercept)];Sigma[g:kv,x]",
        "b[(Intercept) g:{0}];b[x g:{0}];b[kv g:{0}]",
    ),
    "MCMCglmm": (
        "(Intercept):(Intercept).g;x:x.g;kv:kv.g;x:(Intercept).g;kv:(Intercept).g;kv:x.g;"
        "(Intercept):x.g;units",
        "(Intercept).g.{0};x.g.{0};kv.g.{0}",
    ),
    "Bambi": ("1|g_sigma;x|g_sigma;k|g_sigma[v]", "1|g[{0}];x|g[{0}];k|g[{0},v]"),
}


def read(samples, names=None):
    return read_draws(samples, PARAMETERS, names, **OPTIONS)


def of_term(draws):
    return draws.parameters[..., [0, 1, 2, 4, 5, 6]]


@pytest.mark.parametrize("program", USUAL)
def test_each_programs_usual_names(program):
    names, effects = (each.split(";") for each in USUAL[program])
    is_sd = program in ("brms", "Bambi")
    values = np.concatenate([SDS, TRUE[..., 3:]], -1) if is_sd else COVARIANCES
    samples = {name: values[..., i % 6] for i, name in enumerate(names)}
    for (i, j), _ in np.ndenumerate(EFFECTS[0, 0]):
        samples[effects[i].format("AB"[j])] = EFFECTS[..., i, j]
    draws = read(dict(reversed(samples.items())))
    assert (draws.program, draws.notes) == (program, ())
    assert of_term(draws) == pytest.approx(TRUE * np.repeat([1, program != "Bambi"], 3))
    assert np.stack(list(draws.effects.values()), -2) == pytest.approx(EFFECTS)


@pytest.mark.parametrize(
    ("kind", "matrix"),
    [
        ("covariance_matrix", SIGMA),
        ("precision_matrix[g]", np.linalg.inv(SIGMA)),
        ("correlation_matrix", UNIT),
        ("correlation_cholesky", np.linalg.cholesky(UNIT)),
    ],
)
def test_a_matrix_of_any_kind(kind, matrix):
    names = {kind: "M", "effect": "u"}
    if kind.startswith("correlation"):
        names |= {"between_sd": "s[0]", "slope_sd[x|g]": "s[1]", "slope_sd[k=v|g]": "s[2]"}
    for effects in EFFECTS, EFFECTS.mT:
        draws = read({"M": matrix, "s": SDS, "u": effects}, names)
        assert of_term(draws) == pytest.approx(TRUE)
        assert np.stack(list(draws.effects.values()), -2) == pytest.approx(EFFECTS)


def test_sigma_is_a_covariance_and_omega_is_asked_about():
    stan = {f"Sigma.{i + 1}.{j + 1}": SIGMA[..., i, j] for i, j in np.ndindex(3, 3)}
    assert of_term(read(stan)) == pytest.approx(TRUE)
    assert "precision_matrix=Omega" in refusal(read, {"Omega": SIGMA})
    draws = read({"Omega": SIGMA, "mu": SDS[..., 0]})
    assert np.isnan(of_term(draws)).all() and "precision_matrix=Omega" in draws.notes[0]


@pytest.mark.parametrize(
    ("matrix", "names", "cause"),
    [
        (SIGMA, {"between_precision": "M[0,0]"}, "precision_matrix=M"),
        (SIGMA, {"correlation_matrix": "M"}, "other than 1"),
        (UNIT.round(6), {"covariance_matrix": "M"}, "correlation_matrix"),
        (np.linalg.cholesky(SIGMA), {"covariance_matrix": "M"}, "not symmetric"),
        (SIGMA[..., :2, :2], {"covariance_matrix": "M"}, "3 rows"),
        (SIGMA, {"covariance_matrix": "M", "between_sd": "s"}, "twice"),
        (9 * SIGMA, {"correlation[1,x|g]": "M[0,1]"}, "cannot be"),
    ],
)
def test_a_matrix_that_is_not_what_it_is_named_as_is_refused(matrix, names, cause):
    assert cause in refusal(read, {"M": matrix}, names)


def test_a_correlation_that_the_model_lacks_is_pointed_out():
    apart = parameters_of(["g", "g"], columns=[("1",), ("x",)])
    samples = dict.fromkeys(["sd_g__Intercept", "sd_g__x", "cor_g__Intercept__x"], SDS[..., 0])
    assert "cor_g__Intercept__x" in read_draws(samples, apart).notes[0]
