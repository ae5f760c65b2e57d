"""The command, on folders that hold some of the committed tables."""

import shutil

import pandas as pd
import pytest
from click.testing import CliRunner
from support import ROOT

from vcgibbs.cli.main import main
from vcgibbs.pipeline import catalog, outputs
from vcgibbs.pipeline.compare import Agreement, compare_folders
from vcgibbs.store import load, save
from vcgibbs.studies.columns import exact, key, share
from vcgibbs.studies.declare import Table

CASE = {"J": 10, "ratio": 1, "replicate": 1, "sampler": "a", "start": "data", "epsilon": 0.01}
TIMES = pd.DataFrame({"K": [10, 10**18], "lower": [5, 100_000], "upper": [6, 100_000]} | CASE)
TIMES["u"] = [0.15625, 0.09]


def committed(name):
    return load(ROOT / f"results/{name}.csv")


@pytest.fixture
def run(tmp_path):
    """Add a table to both folders, and compare them. The reference's seed is 1."""

    def compared(fresh, reference=TIMES, name="mixing_times", seed=1, options=()):
        for folder, table, its_seed in ("fresh", fresh, seed), ("reference", reference, 1):
            (tmp_path / folder).mkdir(exist_ok=True)
            (tmp_path / folder / "run.csv").write_text(f"seed\n{its_seed}\n")
            save(table, tmp_path / folder / f"{name}.csv")
        return CliRunner().invoke(
            main, ["compare", f"{tmp_path}/fresh", f"{tmp_path}/reference", *options]
        )

    return compared


def fails(result, *words):
    assert result.exit_code == 1 and "agree" not in result.output, result.output
    assert "Error: " in result.output, result.exception
    return all(word in result.output for word in words)


def not_judged(result):
    assert result.exit_code == 0, result.output
    return result.output.partition("Not judged:")[2]


@pytest.mark.parametrize(
    ("changes", "words", "strictly"),
    [
        ({}, "identical", 0),
        ({"u": [0.156251, 0.09]}, "up to rounding", 0),
        ({"u": [0.15626, 0.09]}, "up to rounding", 0),  # the column has five places
        ({"upper": [6, 100_001]}, "Monte Carlo", 1),  # a count has no rounding
    ],
)
def test_the_command_says_how_closely_two_runs_agree(run, changes, words, strictly):
    for options in [], ["--monte-carlo"]:
        result = run(TIMES.assign(**changes), options=options)
        assert result.exit_code == 0 and words in result.output.splitlines()[-1]
    assert run(TIMES.assign(**changes), options=["--strict"]).exit_code == strictly


@pytest.mark.parametrize(
    ("fresh", "words"),
    [
        (TIMES.assign(lower=[5, 9], upper=[6, 9]), ["lower and upper", f"K {10**18}", "9, 9"]),
        (TIMES.assign(u=[0.15627, 0.09]), [" u,", "K 10,", "0.15627 against 0.15625"]),
        (TIMES.assign(upper=[None, 100_000]), ["5, blank against 5, 6"]),
        (TIMES.head(1), ["only the reference has 1 row"]),
        (TIMES.head(0), ["only the reference has 2 rows"]),
        (pd.concat([TIMES, TIMES.head(1)]), ["only the fresh run has 1 row"]),
        (TIMES.assign(lower="many"), ["cannot be compared"]),
        (TIMES.drop(columns="u").assign(lower=1), ["has the columns u", "lower and upper"]),
        (TIMES.drop(columns="upper").assign(lower=1), ["has the columns upper"]),
        (TIMES[["u"]] + 1, ["has the columns K"]),
        (TIMES.assign(u=[0.15625, "n/a"]), ["1 row out", "n/a against 0.09"]),
    ],
)
def test_what_differs_is_named(run, fresh, words):
    assert fails(run(fresh), "mixing_times.csv", *words)


def test_a_column_or_table_that_is_not_declared_is_an_error_even_if_it_is_the_same(run):
    assert fails(run(TIMES.assign(more=1), TIMES.assign(more=1)), "more")
    run(TIMES)
    assert fails(run(TIMES, name="mine"), "mine.csv")


def test_rows_are_never_matched_by_their_place_alone(run):
    assert fails(run(*(pd.DataFrame({"eps1": [x]}) for x in (0.5, 0.51)), "two_steps"), "key")


def test_a_missing_table_differs(run, tmp_path):
    run(TIMES)
    save(committed("fits"), tmp_path / "reference/fits.csv")
    assert fails(run(TIMES), "fits.csv: missing")


def test_the_word_NA_is_not_a_blank(run):
    assert fails(run(TIMES.assign(outside_because="NA"), TIMES.assign(outside_because="")))


def test_rows_from_the_seed_are_judged_under_one_seed_and_named_under_two(run, tmp_path):
    other_data = TIMES.assign(u=[0.3, 0.0901], lower=[50, 100_000], upper=[60, 100_000])
    assert fails(run(other_data), "K 10,")
    named = not_judged(run(other_data, seed=2))
    assert "1 row" in named and "seed" in named and " u\n" in named
    (tmp_path / "reference/run.csv").unlink()
    assert compare_folders(tmp_path / "fresh", tmp_path / "reference").agreement is Agreement.NONE
    assert fails(run(other_data.assign(lower=9), seed=2), f"K {10**18}")
    assert fails(run(other_data.tail(1), seed=2), "K 10,")


@pytest.mark.parametrize("seed", ["", "many", "1\n2"])
def test_a_seed_that_cannot_be_read_is_an_error(run, seed):
    assert fails(run(TIMES, seed=seed), "run.csv")


def test_a_curve_may_end_sooner_but_may_not_lose_its_middle_or_its_end(run):
    curve = committed("tv_curves").query("K == 1e8 and J == 2 and replicate == 1")
    curve = curve[curve.start == "data"]
    sooner = curve.iloc[:-2].copy()
    sooner.loc[sooner.index[-1], ["lower", "lower_learned"]] = 0
    assert "3 rows" in not_judged(run(sooner, curve, "tv_curves"))
    assert fails(run(curve[curve.k != 5], curve, "tv_curves"), "k 5")
    assert fails(run(curve[curve.k < 20], curve, "tv_curves"), "k 20")
    withheld = curve.assign(estimate=curve.estimate.mask(curve.k == 25))
    assert "estimate" in not_judged(run(withheld, curve, "tv_curves"))


def test_a_declaration_that_names_a_missing_column_is_an_error(run, monkeypatch):
    rest = {"J, ratio, replicate, sampler, start, epsilon, lower, upper": exact(), "K": key()}
    for misspelt in (
        Table("", rest | {"u": share(of="uper")}),
        Table("", rest | {"u": exact(seeded=True)}, seeded="k < 100"),
    ):
        monkeypatch.setattr(catalog, "all_tables", lambda table=misspelt: {"mixing_times": table})
        assert fails(run(TIMES.assign(u=0.5), seed=2), "cannot be compared")


def test_a_verdict_that_its_tables_do_not_give_differs_even_if_it_is_open(run, tmp_path):
    for folder in "fresh", "reference":
        shutil.copytree(ROOT / "results", tmp_path / folder)
    claims = committed("claims")
    turned = claims.verdict.map({"holds": "unclear", "fails": "unclear", "unclear": "holds"})
    assert fails(run(claims.assign(verdict=turned), claims, "claims"), f"{len(claims)} rows")


def coverage_of_fresh_data(share):
    rows = committed("coverage")
    for name, value in {"coverage": share, "low": share - 0.01, "high": share + 0.01}.items():
        rows[name] = rows[name].mask(rows.fresh, value)
    return {"coverage": rows}


def fresh_designs_predicted(count, of):
    """In so many of these cases, the closed form is right."""
    rows = committed("designs")
    case = rows[rows.design.str.startswith("fresh") & (rows.start == "dispersed")].head(1)
    cases = pd.concat([case] * of).assign(lower=10, upper=10, K=range(100, 100 + of))
    cases["predicted"] = [10] * count + [99] * (of - count)
    return {"designs": pd.concat([rows[~rows.design.str.startswith("fresh")], cases])}


def powers_off_by(gap, error):
    rows = committed("exponents")
    exponent = rows.derived + gap
    return {
        "exponents": rows.assign(exponent=exponent, low=exponent - error, high=exponent + error)
    }


@pytest.mark.parametrize(
    ("study", "claim", "make", "reference", "fresh", "is_open"),
    [
        ("clt", "coverage", coverage_of_fresh_data, [0.95], [0.935], True),
        ("clt", "coverage", coverage_of_fresh_data, [0.95], [0.5], False),
        ("samplers", "powers", powers_off_by, [0.07, 0.05], [0.09, 0.05], True),
        ("samplers", "powers", powers_off_by, [0.08, 0.002], [0.09, 0.002], False),
        ("designs", "closed-form-designs", fresh_designs_predicted, [16, 20], [19, 20], True),
        ("designs", "closed-form-designs", fresh_designs_predicted, [2, 200], [200, 200], False),
    ],
)
def test_a_verdict_may_turn_only_if_it_is_open_though_its_tables_pass(
    run, study, claim, make, reference, fresh, is_open
):
    usual = {name: committed(name) for name in catalog.tables_of(study)}
    runs = usual | make(*fresh), usual | make(*reference)
    for name in usual:
        not_judged(run(runs[0][name], runs[1][name], name, seed=2))
    verdicts = [outputs.verdicts(study, **tables) for tables in runs]
    result = run(*verdicts, "claims", seed=2)
    if is_open:
        assert f"the verdict on {claim}" in not_judged(result)
    else:
        assert fails(result, f"id {claim}")
