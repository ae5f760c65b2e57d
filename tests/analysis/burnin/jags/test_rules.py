"""Which priors JAGS treats exactly, which orders are measured, and where files may go."""

import math
import re
from types import SimpleNamespace

import numpy as np
import pytest
from support import BUGS, DYESTUFF

from vcgibbs.analysis.burnin.jags import chains, files
from vcgibbs.analysis.burnin.jags.chains import AfterFirstSweep, recipe_of
from vcgibbs.analysis.burnin.jags.forms import can_be_conjugate, is_textbook
from vcgibbs.analysis.burnin.jags.model_file import (
    _coefficient,
    _likelihood,
    _node,
    _variance,
    model_file,
)
from vcgibbs.errors import InputError
from vcgibbs.model.data import Groups
from vcgibbs.model.design import CoefficientLaw, Design, Term
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.model.prior import ON_SD, VarianceLaw, half_t
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import pose

GROUPS = Groups(list("abc"), np.array([2, 3, 5]), np.array([-1.5, 0.5, 4]), 20.0, 11.0)
PROBLEM = pose(GROUPS, (3, 7, 2, 5, 18, 4))
INITIAL = {"between_variance": 4, "within_variance": 8, "mu": 21}


@pytest.mark.parametrize(
    ("law", "conjugate", "textbook"),
    [
        (VarianceLaw(0.001, 0.002), True, True),
        (VarianceLaw(0, 3), True, False),
        (VarianceLaw(2, 0), True, False),
        (VarianceLaw(ON_SD, 0), False, False),
        (VarianceLaw(2, 3, high=9), False, False),
        (half_t(0.5, 4), True, False),
        (CoefficientLaw(3, 4), True, True),
        (CoefficientLaw(0, math.inf), True, False),
        (CoefficientLaw(3, 4, centred=True), True, False),
        (CoefficientLaw(3, 4, 5), False, False),
    ],
)
def test_one_law_can_keep_jags_from_exact_steps(law, conjugate, textbook):
    laws = {"usual": VarianceLaw(2, 3), "other": law}
    assert (can_be_conjugate(laws), is_textbook(laws)) == (conjugate, textbook)


def test_one_factor_is_written_on_its_group_means():
    file = model_file(PROBLEM, recipe_of(PROBLEM, "three_block", INITIAL, warm=True))
    assert [line.partition("#")[0].strip() for line in file.text.splitlines()] == [
        "model {",
        "",
        "for (n in 1:length(y)) { y[n] ~ dnorm(effect[level[n]], size[n] * within_precision) }",
        "ss_within ~ dgamma((sum(size) - length(size)) / 2, within_precision / 2)",
        "for (i in 1:3) { effect[i] ~ dnorm(mu, between_precision) }",
        "between_precision ~ dgamma(3, 7)",
        "between_variance <- 1 / between_precision",
        "within_precision ~ dgamma(2, 5)",
        "within_variance <- 1 / within_precision",
        "mu ~ dnorm(18, 0.25)",
        "}",
    ]
    data = {"y": [18.5, 20.5, 24], "size": [2, 3, 5], "ss_within": [11], "level": [1, 2, 3]}
    assert {name: np.ravel(x).tolist() for name, x in file.data.items()} == data
    assert file.initial == {"between_precision": 0.25, "within_precision": 0.125, "mu": 21}
    with pytest.raises(InputError, match="a design without data has no files"):
        model_file(PROBLEM._replace(groups=None), recipe_of(PROBLEM, "three_block", INITIAL, True))


def test_slopes_are_numbered_in_order_past_the_intercept():
    names = "mu", "beta[z]", "beta[x]", "beta[y]"
    design = Design(None, 0.0, None, names, (Term("a", "pq", None),))
    nodes = [_node(design, each) for each in design.parameters]
    assert nodes == ["between_variance", "within_variance", "mu", "beta1", "beta2", "beta3"]
    design = design._replace(coefficients=names[1:])
    assert [_node(design, each) for each in design.parameters][2:] == nodes[3:]


def test_known_errors_take_the_place_of_the_within_variance():
    design = Design(np.array([1.0, 4]), 20.0, None, (), (), np.array([2.0, 3]))
    lines, data = _likelihood(SimpleNamespace(design=design, groups=None), design, "M")
    assert lines == ["for (n in 1:length(y)) { y[n] ~ dnorm(M, pow(se[n], -2)) }"]
    assert {name: x.tolist() for name, x in data.items()} == {"y": [21, 24], "se": [2, 3]}


@pytest.mark.parametrize(
    ("law", "lines", "initial"),
    [
        (VarianceLaw(0, 0), ["b_precision ~ dgamma(1e-300, 1e-300)"], {"b_precision": 1 / 9}),
        (
            VarianceLaw(ON_SD, 0),
            ["b_sd ~ dunif(0, 3000000)", "b_precision <- pow(b_sd, -2)"],
            {"b_sd": 3},
        ),
        (
            VarianceLaw(-1, 0, low=2, high=70),
            ["b_flat ~ dunif(2, 70)", "b_precision <- pow(b_flat, -1)"],
            {"b_flat": 9},
        ),
    ],
)
def test_improper_and_flat_laws_get_the_nearest_that_jags_has(law, lines, initial):
    assert _variance("b", law, 9) == ([*lines, "b_variance <- 1 / b_precision"], initial)


def test_other_laws_are_written_with_precisions_or_refused():
    assert _coefficient("m", CoefficientLaw(3, 4, 5)) == "m ~ dt(3, 0.25, 5)"
    assert _coefficient("m", CoefficientLaw(0, math.inf)) == "m ~ dnorm(0, 1e-300)"
    with pytest.raises(InputError, match=r"no inverse gamma law with a shape of -0\.25"):
        _variance("b", VarianceLaw(-0.25, 0.5), 9)


def test_from_a_warm_start_a_formulas_effects_are_the_mean_of_some_draws():
    def draw_effects(draws, rng):
        return {"a": draws[:, 1:] + np.linspace(-1, 1, len(draws))[:, None]}

    design = Design(None, 0.0, None, ("mu",), (Term("a", "pq", np.arange(2)),))
    posterior = SimpleNamespace(parameters=ONE_WAY, draw_effects=draw_effects)
    recipe = recipe_of(
        SimpleNamespace(design=design, posterior=posterior), "mu_plus_b", INITIAL, True
    )
    assert recipe.effects["a"] == pytest.approx([8, 21])
    assert recipe.start == INITIAL | {"effects": recipe.effects}


@pytest.mark.parametrize(
    ("most", "measured"), [(2, ["between+within+mu", "mu+between+within"]), (1, [])]
)
def test_jags_own_start_is_measured_in_every_order_or_in_none(most, measured, monkeypatch):
    monkeypatch.setattr(chains, "MOST_ORDERS", most)
    engine = SimpleNamespace(chain=lambda _, start: SimpleNamespace(initial=INITIAL, start=start))
    found = chains.from_own_start(PROBLEM, engine, "three_block")
    assert list(found) == measured and all(x.start == INITIAL for x in found.values())


def test_a_half_ts_first_sweep_has_no_auxiliary_step_and_an_inverse_gamma_law(monkeypatch):
    def engine(_, laws=None):
        return SimpleNamespace(chain=lambda steps, start: (steps, laws))

    monkeypatch.setattr(chains, "engine_of", engine)
    problem = PROBLEM._replace(laws=PROBLEM.laws | {"between_variance": half_t(3, 16)})
    recipe = recipe_of(problem, "three_block", INITIAL, warm=True)
    found = chains.in_our_files(problem, engine(None), recipe)
    (steps, laws), rest = found["between_auxiliary+within+mu"]
    assert (steps, rest, len(found)) == (
        "between+within+mu",
        ("between_auxiliary+within+mu", None),
        2,
    )
    # The auxiliary variable's mean is (3 + 1) / 2 / (1 / 16 + 3 / 4).
    assert laws.pop("between_variance")[:2] == pytest.approx((1.5, 3 * 32 / 13))
    assert laws == {name: PROBLEM.laws[name] for name in ("within_variance", "mu")}


def test_other_laws_change_an_engines_steps_and_not_its_posterior():
    problem = pose(DYESTUFF, BUGS)
    laws = problem.laws | {"between_variance": VarianceLaw(1e6, 7e6)}
    engine = engine_of(problem, laws)
    assert engine.posterior is problem.posterior
    draws = engine.chain("three_block", "data").draws(2, 1, np.random.default_rng(0))
    assert draws[..., 0] == pytest.approx(7, rel=0.01)


@pytest.mark.parametrize(("width", "expected"), [(2, [13, 200]), (3, [113, 200, 313])])
def test_only_the_chain_and_its_twin_take_the_first_sweep(width, expected):
    first = SimpleNamespace(
        start=lambda count, rng: np.full(count, 10),
        advance=lambda states, iterations, rng: states + 3 * iterations,
        start_pairs=lambda count, rng: np.tile([110, 210, 310], (count, 1)),
        advance_pairs=lambda pairs, iterations, rng: (None, pairs + 3 * iterations),
        other_couplings=lambda: ["x"],
    )
    rest = SimpleNamespace(
        start_pairs=lambda count, rng: np.tile([100, 200, 300][:width], (count, 1)),
        other_couplings=lambda: ["y"],
    )
    kernel = AfterFirstSweep(first, rest)
    assert kernel.start_pairs(2, None).tolist() == [expected] * 2
    assert kernel.other_couplings() == [("x", "y")]


def test_no_file_or_link_is_ever_replaced(tmp_path):
    files.check_folder(tmp_path / "new")
    (tmp_path / "notes.txt").touch()
    files.check_folder(tmp_path)
    with pytest.raises(InputError, match=r"notes\.txt is a file"):
        files.check_folder(tmp_path / "notes.txt")
    for name in "initial4.R", "CODAchain1.txt", "samplers.txt":
        (tmp_path / name).touch()
        with pytest.raises(InputError, match=f"{name} exists and would be replaced"):
            files.check_folder(tmp_path)
        (tmp_path / name).unlink()
    (tmp_path / "data.R").symlink_to(tmp_path / "nothing")
    with pytest.raises(InputError, match="would be replaced"):
        files.check_folder(tmp_path)


def test_six_digits_must_give_ten_steps_between_the_quartiles():
    # The sixth digit is 0.01 in the first two, and 0.001 in the last.
    draws = np.linspace(-1, 1, 401)[:, None] * [0.095, 0.105, 0.0095] + [8000, 1200, -300]
    posterior = SimpleNamespace(parameters=ONE_WAY, draw=lambda *_: draws)
    assert files._too_fine(SimpleNamespace(posterior=posterior), None) == ["between_variance", "mu"]


def test_each_chain_is_loaded_with_its_own_generator(tmp_path, rng, monkeypatch):
    monkeypatch.setattr(files, "_thinning", lambda *_: 3)
    recipe, folder = recipe_of(PROBLEM, "mu_plus_b", INITIAL, warm=True), tmp_path / "a" / "b"
    run = files.write_files(folder, PROBLEM, recipe, None, 17, True, rng)
    assert run[:3] == (folder, folder / "CODAindex.txt", {name: name for name in INITIAL})
    lines = (folder / "run.jags").read_text().splitlines()
    assert [*lines[:9], *lines[-2:]] == [
        *('model in "model.bug"', 'data in "data.R"', "compile, nchains(4)"),
        *(f'parameters in "initial{i}.R", chain({i})' for i in "1234"),
        *("initialize", 'samplers to "samplers.txt"', "coda *", "exit"),
    ]
    ending = r'c\(21\)\n".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- (\d+)\n$'
    seeds = [int(re.search(ending, (folder / f"initial{i}.R").read_text())[1]) for i in "1234"]
    assert all(10**4 < seed < 2**31 for seed in seeds)
    assert '"ss_within" <- c(11)' in (folder / "data.R").read_text()
