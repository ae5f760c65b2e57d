"""The audit as a user meets it: from files, with a formula, and in words."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from support import ROOT

import vcgibbs
from vcgibbs.cli.main import main
from vcgibbs.diagnostics.audit import judge_draws
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import read_problem
from vcgibbs.streams import stream

FILE = ROOT / "config/data/dyestuff.csv"
DYESTUFF, DATA = (FILE, "batch", "yield"), [FILE, "--group", "batch", "--response", "yield"]
VAGUE = "precision ~ gamma(0.001, 0.001)"
BUGS = {"between": VAGUE, "within": VAGUE, "mu": "normal(0, sd=1e5)"}
MODELS = {
    "penicillin": "diameter ~ (1|plate) + (1|sample)",
    "pastes": "strength ~ (1|batch/cask)",
    "dyestuff": "yield ~ (1|batch)",
}


def model(name, **changes):
    return {"source": ROOT / f"config/data/{name}.csv", "formula": MODELS[name]} | BUGS | changes


@cache
def problem(name, **changes):
    return read_problem(**model(name, **changes))


def named(posterior, draws):
    return {each.name: draws[..., i] for i, each in enumerate(posterior.parameters)}


def exact(posed, chains=4, length=2000):
    draws = posed.posterior.draw(chains * length, stream(1)).reshape(chains, length, -1)
    return named(posed.posterior, draws)


def words(result):
    return " ".join(repr(result).split())


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_command_reads_what_fit_writes_and_agrees_with_the_library(tmp_path):
    paths = [tmp_path / "a.nc", tmp_path / "b.csv"]
    for seed, path in enumerate(paths):
        run("fit", *DATA, "--draws", path, "--seed", seed, "--chains", 10, "--length", 300)
    printed = run("audit", *DATA, "--samples", *paths, "--json", "--plot", tmp_path / "a.png")
    result = vcgibbs.audit(*DYESTUFF, samples=paths)
    assert json.loads(printed.stdout) == json.loads(json.dumps(result.as_dict()))
    assert run("audit", *DATA, "--samples", *paths).stdout == f"{result!r}\n"
    assert (result.verdict, result.discard, len(result.distance_lower)) == ("consistent", 0, 300)
    assert {"variance_ratio", "mu_given_variances"} < set(result.summary().index)
    assert (tmp_path / "a.png").exists()

    mistaken = ["--name", "within_sd=within_variance", "--name", "between_sd=", "--name", "mu="]
    text = " ".join(run("audit", *DATA, "--samples", paths[0], *mistaken).stdout.split())
    for said in "'within_variance' as within_sd", "inconsistent", "too high", "another model":
        assert said in text


def test_the_mean_alone_is_not_called_consistent():
    result = vcgibbs.audit(**model("dyestuff"), samples={"mu": exact(problem("dyestuff"))["mu"]})
    assert (result.verdict, result.cause, result.discard) == ("inconclusive", "incomplete", None)
    assert result.as_dict()["missing"] == ["between_variance", "within_variance"]
    assert "between-group variance" in words(result).partition("Verdict")[2]
    assert result.distance_lower is None


def test_draws_that_are_transposed_are_shown_to_be():
    result = vcgibbs.audit(*DYESTUFF, samples=exact(read_problem(*DYESTUFF), 1000, 4))
    assert "1,000 chains of 4 draws" in words(result) and result.cause == "too_short"


def test_only_what_is_wrong_is_said_to_be():
    draws = exact(read_problem(*DYESTUFF))
    centre = np.median(draws["mu"])
    text = words(vcgibbs.audit(*DYESTUFF, samples=draws | {"mu": 2 * draws["mu"] - centre}))
    assert "spread is 2 times" in text and "too high" not in text and "too low" not in text


@pytest.mark.parametrize("chains", [1, 4])
def test_a_stuck_chain_is_not_asked_about_its_prior(chains):
    draws = exact(read_problem(*DYESTUFF), chains, 4000)
    draws["mu"][0] = 1527.5 + (draws["mu"][0] - 1527.5) / 7
    result = vcgibbs.audit(*DYESTUFF, samples=draws)
    assert result.cause in ("stuck", "not_arrived")
    assert "prior" not in words(result).partition("Verdict")[2]


def test_impossible_draws_and_a_wrong_dependence_are_named():
    draws = exact(problem("dyestuff"))
    wild = np.where(np.arange(2000) % 250 == 0, 1e6, draws["mu"])
    result = vcgibbs.audit(**model("dyestuff"), samples=draws | {"mu": wild})
    assert result.cause == "impossible_draws" and "0.4%" in words(result)
    order = draws["within_variance"].argsort(axis=1).argsort(axis=1)
    tied = np.take_along_axis(np.sort(draws["mu"]), order, axis=1)
    result = vcgibbs.audit(**model("dyestuff"), samples=draws | {"mu": tied})
    assert result.as_dict()["dependences"][0]["parameters"] == ("within_variance", "mu")
    pair = result.as_dict()["dependences"][0]
    assert pair["frequency"] > 0.9 and pair["probability"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("arrange", ["shuffled", "interleaved"])
def test_a_table_with_no_order_is_not_blamed_on_the_model(arrange, tmp_path, rng):
    # Right, but slow: each of two chains has mu near one value, and fresh variances.
    draws = pd.DataFrame({x: v[0] for x, v in exact(read_problem(*DYESTUFF), 1).items()})
    draws = draws.sort_values("mu").iloc[np.r_[300:600, 1300:1600].reshape(2, -1).T.ravel()]
    rows = draws.sample(frac=1, random_state=rng) if arrange == "shuffled" else draws
    rows.to_csv(tmp_path / "draws.csv", index=False)
    result = vcgibbs.audit(*DYESTUFF, samples=tmp_path / "draws.csv")
    assert (result.verdict, result.cause) == ("inconclusive", "unordered")
    assert "R2jags" in words(result) and "another model" not in words(result)


@pytest.mark.parametrize(
    ("name", "shape"), [("pastes", (1, 8000)), ("penicillin", (4, 2000)), ("pastes", (200, 40))]
)
def test_a_formulas_exact_draws_pass_and_two_swapped_variances_do_not(name, shape):
    draws = exact(problem(name), *shape)
    # One first draw in a hundred is far enough out to be taken for a start.
    assert vcgibbs.audit(**model(name), samples=draws).discard < 10
    first, second, *_ = draws
    result = vcgibbs.audit(**model(name), samples=draws, names={first: second, second: first})
    assert result.verdict == "inconsistent"
    assert result.findings[first].off and result.findings[second].off


@pytest.mark.parametrize("chains", [1, 4])
def test_a_left_out_factor_is_caught(chains):
    draws = exact(problem("pastes", formula="strength ~ (1|batch)"), chains)
    names = {"between_variance[batch]": "between_variance"}
    result = vcgibbs.audit(**model("pastes"), samples=draws, names=names)
    assert result.verdict == "inconsistent" and result.findings["within_variance"].shift > 5
    assert result.as_dict()["missing"] == ["between_variance[batch:cask]"]


@pytest.mark.parametrize(("name", "part"), [("penicillin", "within"), ("pastes", "between")])
def test_a_prior_shape_that_is_off_by_one_is_caught(name, part):
    draws = exact(problem(name, **{part: "precision ~ gamma(1.001, 0.001)"}), 4, 5000)
    result = vcgibbs.audit(**model(name), samples=draws)
    assert (result.verdict, result.cause) == ("inconsistent", "other_model")


@pytest.mark.parametrize("name", ["dyestuff", "penicillin"])
def test_effects_are_judged_singly_and_with_the_parameters(name, rng):
    posed = problem(name)
    draws = posed.posterior.draw(4000, rng).reshape(2, 2000, -1)
    effects = posed.posterior.draw_effects(draws, rng)
    factor = list(effects)[-1]
    role = "effect" if len(effects) == 1 else f"effect[{factor}]"

    def audited(values):
        samples = named(posed.posterior, draws) | {"b": values}
        return vcgibbs.audit(**model(name), samples=samples, names={role: "b"})

    right = effects[factor]
    assert audited(right).verdict == "consistent"
    if name == "dyestuff":  # as deviations from the mean
        assert audited(right - draws[..., -1:]).verdict == "consistent"
    assert audited(np.roll(right, 1, axis=1)).verdict == "inconsistent"
    one, wild = right.copy(), right.copy()
    one[..., 3] += 0.5 * right[..., 3].std()
    found = audited(one)
    assert found.verdict == "inconsistent"
    assert f"{posed.levels[factor][3]} is off" in words(found)
    wild[0, -1, 0] = 1e6
    assert audited(wild).cause == "impossible_draws"


def test_many_coefficients_are_judged_to_the_last(rng):
    frame = pd.DataFrame(rng.normal(size=(400, 31)), columns=["y", *(f"x{i}" for i in range(30))])
    frame["g"] = np.arange(400) % 20
    given = {"source": frame, "formula": f"y ~ {' + '.join(frame.columns[1:-1])} + (1|g)"}
    draws = exact(read_problem(**given), 4, 1000)
    right = vcgibbs.audit(**given, samples=draws)
    assert right.verdict == "consistent"
    assert len(repr(right).partition("Verdict")[2].splitlines()) < 40

    shifted, tied = right.draws.parameters.copy(), right.draws.parameters.copy()
    last, other = draws["beta[x29]"], draws["beta[x25]"]
    shifted[..., -1] += 0.4 * last.std()
    order = (other + other.std() * rng.normal(size=other.shape)).argsort().argsort()
    tied[..., -1] = np.take_along_axis(np.sort(last), order, axis=1)
    for wrong, subject in (shifted, ("beta[x29]",)), (tied, ("beta[x25]", "beta[x29]")):
        found = judge_draws(right.reference, wrong)
        assert found.verdict == "inconsistent" and subject in found.off


def test_a_slow_crossed_run_has_not_arrived(rng):
    posed = problem("penicillin")
    draws = engine_of(posed).chain("mu_plus_b", "usual").draws(4, 500, rng)
    result = vcgibbs.audit(**model("penicillin"), samples=named(posed.posterior, draws))
    assert (result.verdict, result.cause) == ("inconsistent", "not_arrived")
    assert result.findings["mu"].off and result.findings["mu"].shift < -5


def test_a_variance_that_sinks_to_nothing_is_put_down_to_an_improper_prior(rng):
    draws = exact(problem("pastes"), 1, 1000)
    assert "no posterior" not in words(vcgibbs.audit(**model("pastes"), samples=draws))
    draws["between_variance[batch]"] = np.exp(-np.abs(rng.normal(size=(1, 1000)).cumsum(axis=1)))
    result = vcgibbs.audit(**model("pastes"), samples=draws)
    assert result.as_dict()["collapsed"] == ["between_variance[batch]"]
    assert "no posterior" in words(result) and "MCMCglmm" in words(result)


@pytest.mark.parametrize("mu", ["normal(1500, sd=50)", "student-t(3, 1500, 50)"])
def test_brms_names_one_factor_by_its_column_under_any_prior(mu):
    between, within, mean = exact(problem("dyestuff", mu=mu)).values()
    samples = {"sd_batch__Intercept": between**0.5, "sigma": within**0.5, "b_Intercept": mean}
    assert vcgibbs.audit(**model("dyestuff", mu=mu), samples=samples).verdict == "consistent"


def test_the_plot_shows_the_draws_against_their_exact_law():
    draws = exact(problem("dyestuff"), 40, 60)
    result = vcgibbs.audit(**model("dyestuff"), samples=draws)
    lines = [line for axes in result.plot().axes for line in axes.lines]

    def is_drawn(values):
        return any(
            np.shape(y := x.get_ydata()) == values.shape and np.allclose(y, values) for x in lines
        )

    assert all(is_drawn(chains[0]) for chains in draws.values()) and is_drawn(result.distance_lower)
    # Two curves over the probabilities have each median: the exact law's, and the draws' own.
    curves = [line.get_data() for line in lines if 0 < line.get_xdata()[0] < 0.1]
    medians = np.array([np.interp(0.5, *curve) for curve in curves]).reshape(3, 2)
    summaries = problem("dyestuff").posterior.summaries()
    for (name, chains), shown in zip(draws.items(), medians, strict=True):
        own = np.median(chains[:, result.first_judged :])
        assert shown == pytest.approx([summaries[name].median, own], rel=0.02)


def test_an_audit_that_judged_nothing_can_be_printed_and_plotted():
    result = vcgibbs.audit(*DYESTUFF, samples={"mu": np.resize([1500.0, 1600], (4, 100))})
    assert result.cause == "rounded" and "digits" in words(result) and result.plot().axes
