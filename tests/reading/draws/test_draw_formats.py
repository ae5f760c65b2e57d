"""What each sampler's own format holds, beyond the usual case."""

import numpy as np
import pandas as pd
import pytest
import xarray
from reading.samples import refusal

from vcgibbs.reading.draws import formats

VALUES = np.arange(24.0).reshape(2, 4, 3)  # by chain, draw and element


def whole(source):
    draws = [each.tolist() for each in source.read(source.names)]
    return dict(zip(source.names, draws, strict=True)), source.ordered, source.has_labels


def test_coda_keeps_the_iterations_that_every_variable_has():
    index = formats.coda_index(b"a 1 3\r\n \n b[2]\t4  5 \n")
    assert index == {"a": range(3), "b[2]": range(3, 5)}
    source = formats.coda_source(b"1 5\n2 6\n3 7\n2 8\n4 9\n", index)
    assert whole(source) == ({"a": [[6]], "b[2]": [[8]]}, True, False)
    assert whole(formats.coda_source(b"1 5\n", {"a": range(1)}))[0] == {"a": [[5]]}


def test_coda_files_that_do_not_fit():
    def read(chain):
        return whole(formats.coda_source(chain, {"a": range(3)}))

    assert refusal(formats.coda_index, b"a 1 3\n\nb 4").startswith("line 3 is not a name and two")
    assert refusal(read, b"1 5\n2 6\n").startswith("it has 2 rows and the index lists 3;")
    assert refusal(read, b"1 5\n2").startswith("it is truncated or not a CODA chain: ")
    assert refusal(read, b"1 5\n2 6\n2 7\n").startswith("its iterations are out of order")
    one_of_two = formats.coda_source(b"1 5\n3 6\n2 7\n", {"a": range(1), "b": range(1, 3)})
    assert refusal(whole, one_of_two).startswith("its iterations are out of order")


def stan(settings):
    comments = "".join(f"# {each}\n" for each in settings.split())
    return whole(formats.cmdstan_source(f"{comments}lp__,mu\n0,5\n0,6\n0,7\n".encode()))


@pytest.mark.parametrize(
    ("settings", "draws"),
    [
        ("", [5, 6, 7]),
        ("num_warmup=2 save_warmup=0 num_samples=3", [5, 6, 7]),
        ("num_warmup=2 warmup=1 save_warmup=1 thin=0", [7]),
        ("method=sampling warmup=4 save_warmup=1 thin=3", [7]),
        ("num_warmup=2 save_warmup=true", [7]),
        ("save_warmup=1", [5, 6, 7]),
        ("save_warmup=1 warmup=1 num_warmup=x", [6, 7]),
    ],
)
def test_stans_warm_up_is_dropped_if_it_was_saved(settings, draws):
    found, *rest = stan(settings)
    assert (found["mu"], rest) == ([draws], [True, False])


def test_stan_files_that_are_not_whole_chains():
    assert (
        refusal(stan, "num_samples=7 thin=2")
        == "it is truncated: it has 3 of the 4 draws it promises"
    )
    assert refusal(stan, "method=optimize") == "it is from Stan's method 'optimize', not MCMC"


@pytest.mark.parametrize(("labels", "names"), [("pqr", "pqr012"), ("p7r", "p7r")])
def test_an_arrays_elements_have_positions_too_unless_a_label_is_a_number(labels, names):
    variables = {"b": (("g", "draw", "chain"), VALUES.T), "size": ("g", [3, 4, 5])}
    found = whole(formats.xarray_source(xarray.Dataset(variables, {"g": list(labels)})))
    assert found == (
        {f"b[{x}]": VALUES[..., i % 3].tolist() for i, x in enumerate(names)},
        True,
        True,
    )


def test_a_dataset_needs_draws_but_no_chains():
    assert whole(formats.xarray_source(xarray.Dataset({"mu": ("draw", [5])})))[0] == {"mu": [[5]]}
    message = refusal(formats.xarray_source, xarray.Dataset({"mu": ("sample", [1])}))
    assert message == "it has no posterior with the dimensions chain and draw"


def test_a_dictionary_of_arrays():
    vector = {f"b[{i}]": VALUES[..., i].tolist() for i in range(3)}
    for arrays, expected in [
        ({"a": [5, 6], "c": np.ones(1), 3: [7]}, ({"a": [[5, 6]], "c": [[1]]}, False, True)),
        ({"a": [5, 6], "c": np.ones((1, 1))}, ({"a": [[5, 6]], "c": [[1]]}, True, True)),
        ({"a": [5, 6], "b": VALUES}, ({"a": [[5, 6]]} | vector, True, False)),
    ]:
        assert whole(formats.mapping_source(arrays)) == expected
    message = refusal(whole, formats.mapping_source({"b": VALUES.tolist()}))
    assert message == "'b' must be indexed (chain, draw), and is (2, 4, 3)"


def test_the_draws_in_rs_objects():
    array = xarray.DataArray(VALUES.swapaxes(0, 1), {"v": list("abc")}, ["i", "j", "v"])
    both = {name: VALUES[..., i].tolist() for i, name in enumerate("abc")}
    first = {name: chains[:1] for name, chains in both.items()}
    for found, expected in [
        (array, [(both, True, True)]),
        (array[:, 0], [(first, False, True)]),
        ({"X": array, "Sol": array[:, 0], "VCV": array}, [(first, True, True), (both, True, True)]),
        ({"n": 3, "run": [array[:, 0]]}, [(first, True, True)]),
        (pd.DataFrame({"a": [5.0, 6]}), [({"a": [[5, 6]]}, False, True)]),
        ([array.drop_vars("v"), array[0, 0]], []),
    ]:
        assert list(map(whole, formats.r_sources(found))) == expected
    (repeated,) = formats.r_sources(array.assign_coords(v=list("abb")))
    assert refusal(whole, repeated) == "several columns are named 'b'"
