"""The files for JAGS. tests/opt_in runs them in the real program."""

import json
import re
import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from support import LEVEL, ROOT, dyestuff_groups, same_law

import vcgibbs
from vcgibbs.cli.main import main

PASTES = {"source": ROOT / "config/data/pastes.csv", "formula": "strength ~ (1|batch/cask)"}
SLEEP = {
    "source": ROOT / "config/data/sleepstudy.csv",
    "formula": "Reaction ~ Days + (Days|Subject)",
}
CHAINS = 1000


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def write(folder, chains=4, **model):
    result = vcgibbs.burnin(**{"sampler": "three_block", "starts": "stationary"} | model)
    return result.problem, result.write_jags(folder, chains)


def undump(path):
    found = re.findall(r'"(\w+)" <- (?:structure\()?c\((.*?)\)', path.read_text())
    return {name: np.array(numbers.split(","), float) for name, numbers in found}


def starts_in(folder):
    """By node, with a row a chain."""
    each = list(map(undump, folder.glob("initial*.R")))
    return {node: np.array([values[node] for values in each]) for node in each[0]}


def by_hand(text, data, state, rng):
    """An iteration of the one-way file in JAGS's order, with the numbers read from its text."""
    numbers = dict(re.findall(r"(\w+) ~ d\w+\(([-\d][^)]*)\)", text))
    shape, freedom = map(float, re.match(r"(\S+), (\S+) \*", numbers["between_precision"]).groups())
    (half, rate), (a2, b2), (mu0, tau0) = (
        map(float, numbers[node].split(","))
        for node in ("between_auxiliary", "within_precision", "mu")
    )
    y, n, (between, auxiliary, within, mu) = data["y"], data["size"], state
    precision = between + n * within
    theta = rng.normal((between * mu + n * within * y) / precision, precision**-0.5)
    squares = np.square(theta - mu).sum(axis=1, keepdims=True)
    between = rng.gamma(shape + len(y) / 2, 1 / (freedom * auxiliary + squares / 2))
    auxiliary = rng.gamma(half + shape, 1 / (rate + freedom * between))
    squares = data["ss_within"] + (n * (y - theta) ** 2).sum(axis=1, keepdims=True)
    within = rng.gamma(a2 + n.sum() / 2, 1 / (b2 + squares / 2))
    precision = tau0 + len(y) * between
    centre = (tau0 * mu0 + between * theta.sum(axis=1, keepdims=True)) / precision
    return between, auxiliary, within, rng.normal(centre, precision**-0.5)


def test_the_chain_that_the_files_describe_is_stationary_from_their_starts(tmp_path, rng):
    problem, _ = write(tmp_path, CHAINS, source=dyestuff_groups(), between="sd ~ half-t(3, 20)")
    text, data = (tmp_path / "model.bug").read_text(), undump(tmp_path / "data.R")
    starts, exact = starts_in(tmp_path), problem.posterior.draw(20 * CHAINS, rng)

    def stays(auxiliary):
        state = starts["between_precision"], auxiliary, starts["within_precision"], starts["mu"]
        path = [state]
        for _ in range(10):
            path.append(by_hand(text, data, path[-1], rng))
        draws = [np.hstack([1 / x[0], 1 / x[2], x[3]]) for x in (path[0], path[1], path[-1])]
        return all(same_law(each, exact) for each in draws)

    assert stays(starts["between_auxiliary"])
    assert not stays(np.ones((CHAINS, 1)))


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b"])
def test_the_starts_effects_fit_their_own_variances(sampler, tmp_path):
    """Given its deviations, a precision has a gamma law, by which it can be made uniform."""
    write(tmp_path, CHAINS, **PASTES, prior=(2, 3, 2, 3, 0, np.inf), sampler=sampler)
    data, starts = undump(tmp_path / "data.R"), starts_in(tmp_path)
    table = pd.read_csv(PASTES["source"])
    batch, cask = pd.factorize(table.batch)[0], pd.factorize(table.batch + table.cask)[0]
    mu, of_batch, of_cask = starts["mu"], starts["effect1"], starts["effect2"]
    if sampler == "three_block":
        parents = batch[np.unique(cask, return_index=True)[1]]
        of_batch, of_cask = of_batch - mu, of_cask - of_batch[:, parents]
    residuals = data["y"] - mu - of_batch[:, batch] - of_cask[:, cask]

    def fit(precision, deviations):
        rate = 3 + np.square(deviations).sum(axis=1) / 2
        ranks = stats.gamma.cdf(precision[:, 0] * rate, 2 + deviations.shape[1] / 2)
        return stats.kstest(ranks, "uniform").pvalue > LEVEL / 3

    by_variance = {"between1": of_batch, "between2": of_cask, "within": residuals}
    for name, deviations in by_variance.items():
        assert fit(starts[f"{name}_precision"], deviations)
        assert not fit(starts[f"{name}_precision"], deviations[::-1])


@pytest.mark.parametrize("covariance", [None, "inverse-wishart(3, 600, 35)"])
def test_the_starts_slopes_fit_their_own_precision_and_the_rows(covariance, tmp_path):
    """Given the rest, the trace of a Wishart precision times its scale is chi-squared."""
    problem, _ = write(tmp_path, CHAINS, **SLEEP, covariance=covariance)
    text, data = (tmp_path / "model.bug").read_text(), undump(tmp_path / "data.R")
    starts, within = starts_in(tmp_path), problem.laws["within_variance"]
    effects, precision = starts["effect"].reshape(-1, 2, 18), starts["term_precision"]
    intercept = starts["mu" if covariance else "mu_centred"]
    deviations = effects - np.stack([intercept, starts["coefficient1"]], axis=1)
    scale = deviations @ deviations.swapaxes(1, 2)
    for j, (size, node) in enumerate(
        re.findall(r"\[(?:1, 1|2, 2)\] <- ([\d.]+)(?: \* (\w+))?", text)
    ):
        scale[:, j, j] += float(size) * (starts[node][:, 0] if node else 1)
    freedom = 18 + float(re.search(r"dwish\(\w+, (.*)\)", text)[1])
    own = effects[:, :, data["level"].astype(int) - 1]
    squares = np.square(data["y"] - own[:, 0] - own[:, 1] * data["x1"]).sum(axis=1)

    def fits(statistics, freedom):
        return stats.kstest(statistics, stats.chi2(freedom).cdf).pvalue > LEVEL / 2

    assert fits((precision * scale.reshape(-1, 4)).sum(axis=1), 2 * freedom)
    assert not fits((precision[::-1] * scale.reshape(-1, 4)).sum(axis=1), 2 * freedom)
    scaled = starts["within_precision"][:, 0] * (squares + 2 * within.scale)
    assert fits(scaled, 180 + 2 * within.shape)


def test_the_starts_under_lkj_have_the_posteriors_law(tmp_path, rng):
    problem, _ = write(tmp_path, CHAINS, **SLEEP, covariance="lkj(2)")
    text, starts = (tmp_path / "model.bug").read_text(), starts_in(tmp_path)
    units = np.array(re.findall(r"column\d_precision <- pow\((\S+) ", text), float)
    sds = units * np.hstack([starts[f"term_column{j}_scaled"] for j in (1, 2)])
    found = np.hstack([sds**2, 1 / starts["within_precision"], 2 * starts["term_partial1_2"] - 1])
    exact = problem.posterior.draw(20 * CHAINS, rng)[:, :4]
    assert same_law(found, exact) and not same_law(found * [1, 1, 1, -1], exact)


def test_nothing_is_discarded_or_adapted_and_each_chain_has_its_own_seed(tmp_path):
    write(tmp_path, source=dyestuff_groups(), between="sd ~ half-normal(50)")
    commands = [line.split()[0] for line in (tmp_path / "run.jags").read_text().splitlines()]
    assert "adapt" not in commands and "monitor" not in commands[commands.index("update") :]
    seeds = {path.read_text().partition(".RNG.seed")[2] for path in tmp_path.glob("initial*.R")}
    assert len(seeds) == 4


@pytest.mark.parametrize("scale", [1e-4, 1e4])
@pytest.mark.parametrize("law", ["sd ~ half-normal({})", "sd ~ uniform(0, {})", "variance ~ flat"])
def test_a_node_that_takes_slice_steps_has_a_spread_near_1(law, scale, tmp_path):
    table = pd.read_csv(ROOT / "config/data/dyestuff.csv")
    data = {"group": table.batch, "response": scale * table["yield"]}
    write(tmp_path, 100, **data, between=law.format(90 * scale))
    assert 0.3 < stats.iqr(starts_in(tmp_path)["between_scaled"]) < 3


@pytest.mark.parametrize("sampler", ["three_block", "mu_plus_b"])
def test_the_run_is_thinned_by_about_the_chains_memory(sampler, tmp_path):
    _, files = write(tmp_path, **PASTES, sampler=sampler)
    fit = vcgibbs.fit(**PASTES)

    def memory(iterations):
        chains = fit.draws(length=1 + iterations, chains=CHAINS, sampler=sampler)
        each = [chains[name].values for name in files.names]
        return max(stats.spearmanr(x[:, 0], x[:, -1])[0] for x in each)

    assert memory(files.thin // 2) > 0.2 > memory(10 * files.thin)


def as_jags_would_save(folder, problem, rng):
    """Exact draws, under the names of the script's monitors."""
    nodes = re.findall(r"monitor (\w+),", (folder / "run.jags").read_text())
    draws = problem.posterior.draw(2000, rng)
    columns = dict(zip(nodes, draws.T, strict=False))
    effects = problem.posterior.draw_effects(draws, rng).values()
    for node, values in zip(nodes[len(columns) :], effects, strict=True):
        columns |= {f"{node}[{i}]": each for i, each in enumerate(values.T, 1)}
    pd.DataFrame(columns).to_csv(folder / "draws.csv", index=False)
    return folder / "draws.csv"


def test_the_printed_audit_has_the_same_data_and_prior_and_needs_no_names(tmp_path, rng):
    source, folder = tmp_path / "it's $HOME.csv", tmp_path / "a b"
    source.write_text(PASTES["source"].read_text())
    data = [source, "--formula", PASTES["formula"], "--within", "sd ~ half-t(4, 9)"]
    options = ["--start", "stationary", "--json", "--write-jags", folder]
    result = json.loads(run("burnin", *data, *options).stdout)
    assert shlex.split(result["jags_run"]["run"])[1] == str(folder)
    *words, samples = shlex.split(result["jags_run"]["audit"])
    assert samples == str(folder / "CODAindex.txt") and "--name" not in words
    draws = as_jags_would_save(folder, vcgibbs.fit(**PASTES, within=data[-1]).problem, rng)
    audit = json.loads(run(*words[1:], draws, "--json").stdout)
    assert (audit["prior"], audit["verdict"]) == (result["prior"], "consistent")
    assert {"effect[batch]", "effect[batch:cask]"} < set(audit["names"])


def test_the_printed_audit_works_in_a_shell_whatever_the_labels_hold(tmp_path, rng):
    labels = ["a", "b\nc", "d's \x1b[31m!x", 'e]=f "$(x)" `y` \\n 5%s é\tz']
    table = pd.DataFrame({"g": np.arange(48) // 8, "arm": labels * 12, "y": rng.normal(size=48)})
    source, folder = tmp_path / "da\rta.csv", tmp_path / "run\n"
    table.to_csv(source, index=False)
    data = [source, "--formula", "y ~ arm +\n (1|g)\n"]
    printed = run("burnin", *data, "--start", "stationary", "--write-jags", folder).stdout
    commands = printed[printed.index("(cd ") :].partition("\n\n")[0]
    assert commands.replace("\n", "").isprintable()
    # In place of the two programs: JAGS leaves a mark, and the audit's arguments are handed back.
    script = f"jags() {{ : > ran; }}; vcgibbs() {{ printf '%s\\0' \"$@\"; }}\n{commands}"
    words = subprocess.check_output(["sh", "-c", script]).decode().split("\0")[:-1]
    assert (folder / "ran").exists() and words[-1] == str(folder / "CODAindex.txt")
    draws = as_jags_would_save(folder, vcgibbs.fit(source, formula=data[-1]).problem, rng)
    audit = json.loads(run(*words[:-1], draws, "--json").stdout)
    assert audit["verdict"] == "consistent"
    assert {f"beta[arm={label}]" for label in labels[1:]} < set(audit["names"])


def test_names_stand_only_in_comments(tmp_path, rng):
    odd = 'x\n} system("rm") é'
    table = pd.DataFrame({"g": [odd + str(i % 4) for i in range(40)], "y": rng.normal(size=40)})
    write(tmp_path, source=table.assign(h=[odd, "b"] * 10 + ["b"] * 20), formula="y ~ h + (1|g)")
    texts = [path.read_text() for path in tmp_path.iterdir()]
    assert all(text.isascii() for text in texts) and any("system" in text for text in texts)
    assert not any("system" in re.sub("#.*", "", text) for text in texts)


def test_many_effects_are_not_saved(tmp_path, rng):
    write(tmp_path, sizes=3, means=rng.normal(size=5000), ss_within=10_000)
    assert "effect" not in (tmp_path / "run.jags").read_text()


def test_no_file_or_link_is_ever_replaced(tmp_path):
    result = vcgibbs.burnin(dyestuff_groups(), starts="stationary")
    (tmp_path / "notes.txt").touch()
    with pytest.raises(vcgibbs.InputError, match=r"notes\.txt is a file"):
        result.write_jags(tmp_path / "notes.txt")
    for name in "initial4.R", "CODAchain12.txt", "samplers.txt":
        (tmp_path / name).touch()
        with pytest.raises(vcgibbs.InputError, match=f"{name} exists and would be replaced"):
            result.write_jags(tmp_path)
        (tmp_path / name).unlink()
    (tmp_path / "data.R").symlink_to(tmp_path / "nothing")
    with pytest.raises(vcgibbs.InputError, match="would be replaced"):
        result.write_jags(tmp_path)
    (tmp_path / "data.R").unlink()
    assert result.write_jags(tmp_path).samples.parent == tmp_path


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"source": dyestuff_groups(), "sampler": "interweaved"}, "JAGS runs three_block"),
        ({"groups": 10, "sizes": 4, "icc": 0.5}, "without data"),
        (SLEEP | {"covariance": "inverse-wishart(1.5, 600, 35)"}, "at least 2"),
        *(({"source": dyestuff_groups(), "chains": x}, "chains") for x in (0, 2.5, 10**6)),
    ],
)
def test_what_jags_cannot_run_gets_no_files(options, cause, tmp_path):
    with pytest.raises(vcgibbs.InputError, match=cause):
        write(tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("origin", "too_fine"), [(1e5, ["mu"]), (10, [])])
def test_a_posterior_too_narrow_for_six_digits_is_named(origin, too_fine, tmp_path):
    _, files = write(tmp_path, sizes=9, means=origin + np.arange(9) / 9, ss_within=9)
    assert files.too_fine == too_fine
