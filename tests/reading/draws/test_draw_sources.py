"""Choosing among files and objects, and joining their draws."""

import numpy as np
import pandas as pd
import pytest
import rdata
import xarray
from reading.samples import refusal

from vcgibbs import InputError
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.reading.draws import read as module

TRUE = np.random.default_rng(0).normal(size=(3, 12, 3))


def read_draws(samples, names=None, **options):
    return module.read_draws(samples, ONE_WAY, names, **options)


def test_effects_follow_their_chains_when_copies_are_left_out():
    mu, effects = TRUE[[2, 2, 0, 2], :, 2], TRUE[[2, 2, 0, 2]]
    samples = {"u": effects, "mu": mu, "tau": np.zeros_like(mu)}
    names = {"effect": "u", "within_precision": "tau"}
    draws = read_draws(samples, names, levels={"group": list("pqr")})
    assert (draws.parameters[..., 2] == mu[1:3]).all() and draws.copies == 2
    assert (draws.effects["group"] == effects[1:3]).all()
    assert np.isposinf(draws.parameters[..., 1]).all()


def test_effects_are_finite_and_no_parameters():
    samples, options = {"u": TRUE.copy(), "mu": TRUE[..., 0]}, {"levels": {"group": list("pqr")}}
    samples["u"][2, 4, 1] = np.inf
    assert "draw 5 of chain 3" in refusal(read_draws, samples, {"effect": "u"}, **options)
    assert "both" in refusal(read_draws, samples, {"effect": "u", "mu": "u[0]"}, **options)


def test_draws_can_reach_their_limit_but_not_pass_it(monkeypatch):
    monkeypatch.setattr(module, "MAX_DRAWS", 36)
    assert read_draws({"mu": TRUE[..., 0]}).parameters.shape == (3, 12, 3)
    monkeypatch.setattr(module, "MAX_DRAWS", 35)
    assert "limit of 35" in refusal(read_draws, {"mu": TRUE[..., 0]})


def test_the_file_at_fault_is_named(saved):
    good, other = saved("a,mu\n1,2\n", "good.csv"), saved("a,b\n1,2\n", "other.csv")
    index = saved("mu 1 2\n", "index.txt")
    for samples, cause in [
        ([good, other], r"other\.csv.*'mu'"),
        (other, r"other\.csv.*--name.*'a', 'b'"),
        (index, r"index\.txt.*chains"),
        ([index, index], "one index"),
        ([index, saved("", "empty.txt")], r"empty\.txt.*0 rows"),
        (saved("1,2\n", "bare.csv"), r"bare\.csv.*first row"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_draws(samples)


def test_coda_chains_are_those_given_or_else_those_beside_in_order(saved):
    index = saved("mu 1 1\n", "index_of_index.txt")
    chains = [saved(f"1 {i}\n", f"index_of_chain{i}.txt") for i in (10, 2, 9)]
    assert read_draws(index).parameters[:, 0, 2].tolist() == [2, 9, 10]
    assert read_draws([*chains[:2], index]).parameters[:, 0, 2].tolist() == [10, 2]


def test_of_several_objects_the_one_with_most_parameters_is_read(tmp_path):
    objects = {"a": {"p": [1.0], "q": [2.0], "r": [2.0]}, "b": {"mu": [3.0], "s": [4.0]}}
    objects["c"] = {"mu": [5.0]}
    rdata.write_rda(tmp_path / "a.rda", {name: pd.DataFrame(x) for name, x in objects.items()})
    assert read_draws(tmp_path / "a.rda").parameters[0, 0, 2] == 3
    assert read_draws(tmp_path / "a.rda", {"mu": "p", "within_sd": "q"}).parameters[0, 0, 2] == 1


def test_a_lone_array_and_mcmcglmms_one_chain_are_in_order():
    assert read_draws(
        xarray.DataArray(TRUE[..., 2], dims=["chain", "draw"], name="theta"), {"mu": "theta"}
    ).parameters[..., 2] == pytest.approx(TRUE[..., 2])
    assert read_draws({"units": [1, 2]}).ordered and not read_draws({"mu": [1, 2]}).ordered
    assert read_draws({"mu": [[1, 2], [3, 4]]}).ordered


class InferenceData:
    """As in ArviZ before version 1."""

    posterior = xarray.Dataset({"mu": ("draw", [5, 2])})


def test_objects_with_no_variables_or_names_of_their_own():
    unnamed = xarray.DataArray([5, 2], dims="draw")
    indexed = pd.DataFrame({"draw": [2, 1], "mu": [2, 5]}).set_index("draw", drop=False)
    for samples, name in (InferenceData(), "mu"), (unnamed, "values"), (indexed, "mu"):
        assert read_draws(samples, {"mu": name}).parameters[..., 2].tolist() == [[5, 2]]
    assert "samples" in refusal(read_draws, [])
