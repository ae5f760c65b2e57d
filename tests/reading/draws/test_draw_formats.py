"""What each sampler's own format holds, beyond the usual case."""

import numpy as np
import pytest
import xarray
from reading.samples import refusal

from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.reading.draws import formats
from vcgibbs.reading.draws.read import read_draws

VALUES = np.arange(24.0).reshape(2, 4, 3)  # by chain, draw and element


def mu_of(samples, name="mu"):
    return read_draws(samples, ONE_WAY, {"mu": name}).parameters[..., 2].tolist()


def test_coda_keeps_the_iterations_that_every_variable_has(saved):
    saved("1 5\n2 6\n3 7\n2 8\n4 9\n", "chain1.txt")
    index = saved("mu 1 3\r\n \n b[2]\t4  5 \n", "index.txt")
    found = read_draws(index, ONE_WAY, {"within_variance": "b[2]"})
    assert found.parameters[..., 1:].tolist() == [[[8, 6]]]


@pytest.mark.parametrize(
    ("index", "chain", "cause"),
    [
        ("mu 1 3\n\nb 4", "1 5\n2 6\n3 7\n", "line 3"),
        ("mu 1 3\n", "1 5\n2 6\n", "2 rows"),
        ("mu 1 3\n", "1 5\n2", "truncated"),
        ("mu 1 3\n", "1 5\n2 6\n2 7\n", "out of order"),
    ],
)
def test_coda_files_that_do_not_fit(index, chain, cause, saved):
    assert cause in refusal(mu_of, [saved(index, "index.txt"), saved(chain, "chain1.txt")])


def stan(settings, saved):
    comments = "".join(f"# {each}\n" for each in ["stan_version_major=2", *settings.split()])
    return mu_of(saved(f"{comments}lp__,mu\n0,5\n0,6\n0,7\n", "a.csv"))


@pytest.mark.parametrize(
    ("settings", "draws"),
    [
        ("", [5, 6, 7]),
        ("num_warmup=2 save_warmup=0 num_samples=3", [5, 6, 7]),
        ("num_warmup=2 warmup=1 save_warmup=1 thin=0", [7]),
        ("method=sampling warmup=4 save_warmup=1 thin=3", [7]),
        ("num_warmup=2 save_warmup=true", [7]),
        ("save_warmup=1", [5, 6, 7]),
    ],
)
def test_stans_warm_up_is_dropped_if_it_was_saved(settings, draws, saved):
    assert stan(settings, saved) == [draws]


def test_stan_files_that_are_not_whole_chains(saved):
    assert "truncated" in refusal(stan, "num_samples=7 thin=2", saved)
    assert "'optimize'" in refusal(stan, "method=optimize", saved)


def test_an_arrays_elements_have_positions_too_unless_a_label_is_a_number():
    array = xarray.Dataset({"b": (("g", "draw", "chain"), VALUES.T), "size": ("g", [3, 4, 5])})
    words, mixed = (array.assign_coords(g=list(labels)) for labels in ("pqr", "p7r"))
    second = VALUES[..., 1].tolist()
    assert mu_of(words, "b[q]") == mu_of(words, "b[1]") == mu_of(mixed, "b[7]") == second
    assert mu_of({"b": VALUES}, "b[1]") == second
    assert "'b[1]'" in refusal(mu_of, mixed, "b[1]")


def test_arrays_need_draws_but_no_chains():
    assert mu_of(xarray.Dataset({"mu": ("draw", [5])})) == [[5]]
    assert "chain and draw" in refusal(mu_of, xarray.Dataset({"mu": ("sample", [1])}))
    assert "(chain, draw)" in refusal(mu_of, {"mu": VALUES.tolist()})


def test_the_draws_in_rs_arrays_and_fitted_models():
    def read(found):
        return [source.read(["b"])[0].tolist() for source in formats.r_sources(found)]

    array = xarray.DataArray(VALUES.swapaxes(0, 1), {"v": list("abc")}, ["i", "j", "v"])
    both = VALUES[..., 1].tolist()
    assert read(array) == [both]
    assert read({"X": array, "Sol": array[:, 0], "VCV": array}) == [both[:1], both]
    assert read({"n": 3, "run": [array[:, 0]]}) == [both[:1]]
    assert "named 'b'" in refusal(read, array.assign_coords(v=list("abb")))
