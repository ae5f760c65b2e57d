"""Reading draws. Each file is built here, in the layout that its program writes."""

import gzip

import numpy as np
import pandas as pd
import pytest
import rdata
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st

from vcgibbs import InputError
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.reading.draws import read as module

TRUE = np.random.default_rng(0).lognormal(size=(3, 12, 3)) - [0, 0, 1]
VARIABLES = {"sigma.b": TRUE[..., 0] ** 0.5, "tau": 1 / TRUE[..., 1], "theta": TRUE[..., 2]}
NAMES = {"between_sd": "sigma.b", "within_precision": "tau", "mu": "theta"}
DATASET = xarray.Dataset({name: (("chain", "draw"), x) for name, x in VARIABLES.items()})


def read_draws(samples, names=None, **options):
    return module.read_draws(samples, ONE_WAY, names, **options)


def coda(folder):
    paths = [folder / "CODAindex.txt", *(folder / f"CODAchain{i}.txt" for i in (1, 2, 3))]
    index = [f"{name} {12 * i + 1} {12 * i + 12}\n" for i, name in enumerate(["mu[1]", *VARIABLES])]
    paths[0].write_text("".join(index))
    for chain, path in enumerate(paths[1:]):
        series = [TRUE[chain, :, 0], *(x[chain] for x in VARIABLES.values())]
        path.write_text("".join(f"{1001 + k}  {x}\n" for xs in series for k, x in enumerate(xs)))
    return paths


def cmdstan(folder):
    paths = [folder / f"output_{i}.csv" for i in (1, 2, 3)]
    settings = "method = sample (Default)", "num_samples = 24", "num_warmup = 3", "thin = 2"
    top = ["stan_version_major = 2", *settings, "save_warmup = true"]
    for chain, path in enumerate(paths):
        rows = [f"-7,{a},{b},{c}" for a, b, c in np.array([*VARIABLES.values()])[:, chain].T]
        warmup = ["lp__,sigma.b,tau,theta", "-9,1,1,1", "-8,2,2,2", "# Adaptation terminated"]
        lines = [*(f"# {x}" for x in top), *warmup, "# 1, 1, 1", *rows, "# "]
        path.write_text("\n".join([*lines, "#  Elapsed Time: 0.1 seconds\n"]))
    return paths


def netcdf(folder):
    DATASET.transpose("draw", "chain").to_netcdf(folder / "a.nc", group="posterior")
    return [folder / "a.nc"]


def table(folder):
    DATASET.to_dataframe().to_csv(folder / "a.csv")
    return [folder / "a.csv"]


def european(folder):
    rows = (
        DATASET.to_dataframe().rename_axis([".chain", ".iteration"]).sample(frac=1, random_state=0)
    )
    text = rows.sort_index(level=0, sort_remaining=False).to_csv(sep=";", decimal=",")
    (folder / "a.csv").write_text(f"My draws\n\n{text}", "utf-16")
    return [folder / "a.csv"]


def a_table_a_chain(folder):
    for i in range(3):
        DATASET.isel(chain=i).to_dataframe().to_csv(folder / f"{i}.tsv", sep="\t", index=False)
    return sorted(folder.iterdir())


def _saved(folder, frame, **options):
    frame.to_csv(folder / "a.csv", **options)
    return [folder / "a.csv"]


def long(folder):
    stacked = DATASET.to_dataframe().rename_axis(columns="Parameter").stack().rename("value")
    return _saved(folder, stacked.sample(frac=1, random_state=0))


def chain_in_name(folder):
    columns = {f"chain:{i + 1}.{name}": x[i] for name, x in VARIABLES.items() for i in range(3)}
    return _saved(folder, pd.DataFrame(columns), index=False)


def a_row_a_group(folder):
    return _saved(folder, DATASET.assign(b=("lot", [0.5, 1.5])).to_dataframe())


def upper_case(folder):
    return _saved(folder, DATASET.to_dataframe().rename(columns=str.upper))


def gzipped_cmdstan(folder):
    for path in cmdstan(folder):
        path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes()))
    return sorted(folder.glob("*.gz"))


def in_parts(folder):
    for i in range(3):
        chain = DATASET.isel(chain=i).to_dataframe()
        chain[["theta"]].to_csv(folder / f"Sol{i}.csv", index=False)
        chain[["sigma.b", "tau"]].to_csv(folder / f"VCV{i}.csv", index=False)
    return sorted(folder.iterdir())


def r_matrix(chain):
    """In R's ASCII format: a real vector with the attributes dim and dimnames."""
    values = [repr(float(x)) for each in VARIABLES.values() for x in each[chain]]
    names = [f"262153 {len(name)} {name}" for name in VARIABLES]
    dim, dimnames = "1026 1 262153 3 dim 13 2 12 3", "1026 1 262153 8 dimnames 19 2 254 16 3"
    return " ".join(["526 36", *values, dim, dimnames, *names, "254"])


def r_file(folder, content):
    (folder / "a.rds").write_text(f"A 2 262912 131840 {content} ".replace(" ", "\n"))
    return [folder / "a.rds"]


def mcmc_list(folder):
    return r_file(folder, "19 3 " + " ".join(map(r_matrix, range(3))))


WRITERS = [coda, cmdstan, netcdf, table, european, a_table_a_chain, long, chain_in_name]
WRITERS += [a_row_a_group, upper_case, gzipped_cmdstan, in_parts, mcmc_list]


@pytest.mark.parametrize("write", WRITERS)
def test_each_format_gives_the_same_parameters(write, tmp_path):
    draws = read_draws(write(tmp_path), NAMES)
    assert draws.parameters == pytest.approx(TRUE)
    assert (draws.ordered, draws.program, draws.effects) == (True, None, {})


def test_rows_that_nothing_numbers_may_be_in_any_order(tmp_path):
    matrix = read_draws(r_file(tmp_path, r_matrix(0)), NAMES)
    assert matrix.parameters == pytest.approx(TRUE[:1]) and not matrix.ordered
    rows = DATASET.to_dataframe().reset_index(drop=True)
    assert not read_draws(_saved(tmp_path, rows), NAMES).ordered
    assert read_draws(rows.rename_axis("draw"), NAMES).ordered


def test_an_r_object_that_cannot_be_opened_gets_the_line_that_saves_its_draws(tmp_path):
    with pytest.raises(InputError, match=r"saveRDS\(cbind\(m\$Sol, m\$VCV\)"):
        read_draws(r_file(tmp_path, "19 1 252"))
    rdata.write_rds(tmp_path / "b.rds", {"n": 3})
    with pytest.raises(InputError, match=r"no table or matrix.*saveRDS"):
        read_draws(tmp_path / "b.rds")


@pytest.mark.parametrize("decimal", [None, "."])
def test_three_decimals_between_semicolons(decimal, tmp_path):
    path = _saved(tmp_path, pd.DataFrame({"mu": [9.838, 10.219]}), sep=";")
    assert read_draws(path, decimal=decimal).parameters[0, :, 2].tolist() == [9.838, 10.219]


def test_files_must_agree_on_their_variables_and_chains(tmp_path):
    paths = in_parts(tmp_path)
    with pytest.raises(InputError, match=r"has 3 chains and 'theta' has 2"):
        read_draws(paths[1:], NAMES)
    with pytest.raises(InputError, match="some of the variables of another"):
        read_draws([paths[0], *table(tmp_path)], NAMES)


def test_a_coda_index_finds_its_chains(tmp_path):
    assert read_draws(coda(tmp_path)[0], NAMES).parameters == pytest.approx(TRUE)


@pytest.mark.parametrize(
    "samples",
    [VARIABLES, DATASET, xarray.DataTree.from_dict({"posterior": DATASET}), DATASET.to_dataframe()],
    ids=lambda samples: type(samples).__name__,
)
def test_objects_in_memory(samples):
    assert read_draws(samples, NAMES).parameters == pytest.approx(TRUE)


def test_a_role_is_found_under_its_own_name_unless_left_out():
    samples = {"Mu": TRUE[..., 2], "s": TRUE[..., 0]}
    both = read_draws(samples, {"between_variance": "s"})
    assert both.names == {"between_variance": "s", "mu": "Mu"}
    assert np.isnan(both.parameters).all(axis=(0, 1)).tolist() == [False, True, False]
    assert read_draws(samples, {"between_variance": "s", "mu": ""}).names.keys() == {
        "between_variance"
    }


def test_a_role_may_be_written_in_words():
    assert read_draws({"Between Variance": [1], "within.sd": [2]}).parameters[0, 0, 1] == 4


def test_chains_from_one_seed_count_once():
    draws = read_draws({"mu": TRUE[[0, 1, 0], :, 2]})
    assert (len(draws.parameters), draws.copies) == (2, 1)


@pytest.mark.parametrize("write", [coda, cmdstan, netcdf, table, a_table_a_chain])
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(share=st.floats(0.7, 0.88))
def test_a_truncated_file_is_named(write, tmp_path_factory, share):
    paths = write(tmp_path_factory.mktemp("draws"))
    content = paths[-1].read_bytes()
    paths[-1].write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="truncated") as error:
        read_draws(paths, NAMES)
    assert paths[-1].name in str(error.value)


@pytest.mark.parametrize(
    ("samples", "names", "message"),
    [
        (VARIABLES, {"mu": "alpha"}, "no variable 'alpha'.*'sigma.b', 'tau', 'theta'"),
        (VARIABLES, None, "which variable is which.*'sigma.b'"),
        (VARIABLES, {"sigma": "tau"}, "not a parameter.*between_sd"),
        (VARIABLES, {"within_sd": "tau", "within_precision": "theta"}, "named twice"),
        (VARIABLES, {"within_sd": "theta"}, "'theta' is -.*which within_sd cannot be"),
        ({"mu": [1, np.nan]}, None, "nan at draw 2 of chain 1"),
        ({"mu": [[1, 2], [1]]}, None, "chains of one length"),
        ({"mu": []}, None, "no draws"),
        ({"mu": [1, 2], "within_sd": [1]}, None, "differ in shape"),
        ({"chain": [1, 1, 2], "mu": [1, 2, 3]}, None, "chain '2' has 1 draws and chain '1' has 2"),
        (pd.DataFrame({"iter": [1, 2, 1], "mu": [1, 2, 3]}), None, "name the column of chains"),
        ("absent.csv", None, "cannot open absent.csv"),
    ],
)
def test_bad_draws_are_refused(samples, names, message):
    with pytest.raises(InputError, match=message):
        read_draws(samples, names)


def test_coda_chains_need_their_index(tmp_path):
    with pytest.raises(InputError, match="need one index"):
        read_draws(coda(tmp_path)[1:], NAMES)
