"""Matching a program's variables to a model with two factors and some covariates."""

import numpy as np
import pandas as pd
import pytest
import xarray
from reading.samples import refusal

from vcgibbs import InputError
from vcgibbs.model.coding import Categories, Coding, Part
from vcgibbs.model.parameters import parameters_of
from vcgibbs.reading.draws.names import checked_names, match
from vcgibbs.reading.draws.read import read_draws

PARAMETERS = parameters_of(["a", "a:b"], ["mu", "beta[I(x^2)]", "beta[k=v]", "beta[x:k=v]"])
SQUARE, X, K = Part("I(x^2)", "I(x^2)"), Part("x", "x"), Part("k", "k", "v")
CODING = Coding(
    {"mu": (), "beta[I(x^2)]": (SQUARE,), "beta[k=v]": (K,), "beta[x:k=v]": (X, K)},
    {"k": Categories(("u", "v"), "u")},
)
LEVELS = {"a": ["P q", "N"], "a:b": ["P q:1", "N:1", "N:2"]}
TRUE = np.random.default_rng(0).lognormal(size=(2, 5, 12))
SDS = np.concatenate([TRUE[..., :3] ** 0.5, TRUE[..., 3:]], axis=-1)
USUAL = {
    None: "between_variance[a];between_variance[a:b];within_variance;mu;beta[I(x^2)];beta[k=v];"
    "beta[x:k=v];effect[a=P q];effect[a=N];effect[a:b=P q:1];effect[a:b=N:1];effect[a:b=N:2]",
    "MCMCglmm": "a;a:b;units;(Intercept);I(x^2);kv;x:kv;a.P q;a.N;a:b.P q.1;a:b.N.1;a:b.N.2",
    "brms": "sd_a__Intercept;sd_a:b__Intercept;sigma;b_Intercept;b_IxE2;b_kv;b_x:kv;"
    "r_a[P.q,Intercept];r_a[N,Intercept];r_a:b[P.q_1,Intercept];r_a:b[N_1,Intercept];"
    "r_a:b[N_2,Intercept]",
    "rstanarm": "Sigma[a:(Intercept),(Intercept)];Sigma[b:a:(Intercept),(Intercept)];sigma;"
    "(Intercept);I(x^2);kv;x:kv;b[(Intercept) a:P_q];b[(Intercept) a:N];"
    "b[(Intercept) b:a:1:P_q];b[(Intercept) b:a:1:N];b[(Intercept) b:a:2:N]",
    "Bambi": "1|a_sigma;1|a:b_sigma;sigma;Intercept;I(x ** 2);k[v];x:k[v];1|a[P q];1|a[N];"
    "1|a:b[P q:1];1|a:b[N:1];1|a:b[N:2]",
}


@pytest.mark.parametrize("program", USUAL)
def test_each_programs_usual_names(program):
    names, values = USUAL[program].split(";"), SDS if program in ("brms", "Bambi") else TRUE
    samples = dict(reversed([*zip(names, np.moveaxis(values, -1, 0), strict=True)]))
    if program == "brms":
        samples["Intercept"] = -TRUE[..., 3]  # at the covariates' means
    if program == "rstanarm":
        samples["sigma"] = SDS[..., 2]
    draws = read_draws(samples, PARAMETERS, levels=LEVELS, coding=CODING)
    assert draws.parameters == pytest.approx(TRUE[..., :7])
    assert np.concatenate(list(draws.effects.values()), -1) == pytest.approx(TRUE[..., 7:])
    assert (draws.program, list(draws.names.values())[:7]) == (program, names[:7])


def test_names_as_r_rewrites_them_in_a_data_frame():
    frame = pd.DataFrame(TRUE[0, :, :4], columns=["a", "a.b", "units", "X.Intercept."])
    assert read_draws(frame, PARAMETERS).parameters[..., :4] == pytest.approx(TRUE[:1, :, :4])


def test_any_parameter_is_named_on_any_scale():
    samples = {"s.1": SDS[..., 0], "s.2": 1 / TRUE[..., 1], "g": TRUE[..., 5]}
    names = {"between_sd[a]": "s[1]", "between_precision[a:b]": "s[2]", "beta[k=v]": "g"}
    found = read_draws(samples, PARAMETERS, names).parameters
    assert found[..., [0, 1, 5]] == pytest.approx(TRUE[..., [0, 1, 5]])
    assert np.isnan(found[..., [2, 3, 4, 6]]).all()


def test_a_vector_is_matched_by_its_labels_or_else_by_position(tmp_path):
    one, levels, names = parameters_of(["g"]), {"g": ["2", "1"]}, {"effect[g]": "b"}
    dataset = xarray.Dataset({"mu": ("draw", [0.5]), "b": (("draw", "g"), [[10, 20]])})
    labelled = read_draws(dataset.assign_coords(g=[1, 2]), one, names, levels)
    assert (labelled.effects["g"].ravel().tolist(), labelled.notes) == ([20, 10], ())
    (tmp_path / "index.txt").write_text("mu 1 1\nb[1] 2 2\nb[2] 3 3\n")
    (tmp_path / "chain1.txt").write_text("1 0.5\n1 10\n1 20\n")
    for source in dataset, tmp_path / "index.txt":
        counted = read_draws(source, one, names, levels)
        assert counted.effects["g"].ravel().tolist() == [10, 20]
        assert "2, 1" in counted.notes[0]
    for labels in ["p"], ["p", "q", "r"]:
        with pytest.raises(InputError, match="no vector 'b' with an element for each"):
            read_draws(dataset, one, names, {"g": labels})


def test_a_vector_may_count_from_zero_and_a_programs_name_comes_before_ours():
    present = ["mu", "b_Intercept", "within_variance", "sigma", "u[0]", "u[1]", "u[2]"]
    found = match({"effect": "u"}, parameters_of(["g"]), {"g": list("pqr")}, present, False)
    assert found.effects == {"g": ["u[0]", "u[1]", "u[2]"]}
    assert found.parameters == {"within_sd": "sigma", "mu": "b_Intercept"}
    assert match({"mu": ""}, parameters_of(["g"]), {}, present).variables == ["sigma"]


def test_a_refusal_lists_the_scalars_before_vectors_and_samplers_statistics():
    present = ["lp__", *(f"u[{i}]" for i in range(100)), "tau", "sigma"]
    with pytest.raises(InputError, match=r"'tau', 'sigma'.*'u\[0\]'"):
        match({"mu": "alpha"}, parameters_of(["g"]), {}, present)


@pytest.mark.parametrize("x", "xX")
def test_an_interaction_of_numbered_covariates_is_no_chain(x):
    terms = [f"{x}1", f"{x}2", f"{x}1:{x}2"]
    parameters = parameters_of(["g"], [f"beta[{term}]" for term in terms])
    frame = pd.DataFrame(TRUE[0, :, :5], columns=["g", "units", *terms])
    assert read_draws(frame, parameters).parameters == pytest.approx(TRUE[:1, :, :5])


@pytest.mark.parametrize(
    ("given", "present", "has_labels", "effects"),
    [
        ({}, ["effect[q]", "effect[p]"], True, ["effect[p]", "effect[q]"]),
        ({}, ["effect[q]", "effect[p]"], False, None),
        ({"effect": ""}, ["effect[q]", "effect[p]"], True, None),
        ({}, ["effect[p]"], True, None),
        ({}, ["effect[p]", "effect.Q", "effect_q"], True, None),
    ],
)
def test_effects_are_found_unasked_only_if_each_has_its_label(given, present, has_labels, effects):
    found = match(given, parameters_of(["g"]), {"g": ["p", "q"]}, present, has_labels)
    assert found.effects.get("g") == effects


def test_no_variable_stands_for_two_things():
    one = parameters_of(["g"])
    assert not match({}, one, {"g": ["p", "P"]}, ["effect[p]"]).effects
    assert match({"within_sd": "mu"}, one, {}, ["mu"]).parameters == {"within_sd": "mu"}
    assert "two parameters" in refusal(match, {"within_sd": "s", "mu": "S"}, one, {}, ["s"])
    assert "two parameters" in refusal(checked_names, {"effect": "s", "mu": "s"}, one, ["g"])


def test_roles_are_checked_and_may_name_a_lone_factor():
    one = parameters_of(["g"], within=False)
    given = {"between_sd[g]": "s", "mu": "", "effect[g]": ""}
    assert checked_names(given, one, ["g"]) == {"between_sd": "s", "mu": "", "effect": ""}
    for given, cause in [
        (["mu"], "dictionary"),
        ({"effect[h]": "u"}, "'effect[h]'"),
        ({"between_sd": "s", "between_variance": "v"}, "twice"),
        ({"effect": "u", "effect[g]": "v"}, "twice"),
    ]:
        assert cause in refusal(checked_names, given, one, ["g"])
    assert "is not a parameter" in refusal(checked_names, {"mu[a]": "m"}, PARAMETERS, list(LEVELS))


def test_an_exact_name_is_found_among_others_like_it():
    assert match({"mu": "m.1"}, PARAMETERS, {}, ["m[1]", "m.1"]).parameters == {"mu": "m.1"}
    brms = ["b_Intercept", "sd_g__Intercept", "between_variance"]
    assert match({}, parameters_of(["g"]), {}, brms).variables == brms[1::-1]


def test_a_variance_left_out_on_one_scale_is_not_sought_on_another():
    assert not match({"between_sd": ""}, parameters_of(["g"]), {}, ["between_variance"]).variables
