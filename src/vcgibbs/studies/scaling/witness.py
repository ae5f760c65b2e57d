"""The literal sampler, with all K effects, beside the reduced chain on one small data set."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from vcgibbs.model.data import Array, Groups, pool
from vcgibbs.model.laws import resolve
from vcgibbs.model.one_way.scaled import Model, group_means, make_model
from vcgibbs.papers.rosenthal.chain import reduced
from vcgibbs.samplers.one_way.chains import advance, run_states
from vcgibbs.samplers.one_way.literal import FullState, GroupSummaries, literal_step, run_literal
from vcgibbs.samplers.one_way.names import one_way_sampler, short_forms
from vcgibbs.samplers.one_way.origins import from_spread
from vcgibbs.samplers.one_way.sweep import make_sweep
from vcgibbs.samplers.starts import SPREAD_STARTS
from vcgibbs.streams import stream

K, J, START, ITERATIONS = 100, 5, "dispersed", 16
QUANTITIES = ["between_variance", "within_variance", "mu", "Q", "E", "t"]
VARIANCES = ("between", "within")  # drawn first, for the samplers that read them


def _literal(
    model: Model, groups: Groups, steps: tuple[str, ...], chains: int, rng: np.random.Generator
) -> Array:
    data = GroupSummaries(groups.sizes, group_means(model, groups), model.ss_within)
    (spread, shift), ones = SPREAD_STARTS[START], np.ones((chains, 1))
    mu = shift * data.means.std() * ones
    start = FullState(ones, ones, mu, mu + spread * data.means)
    for step in VARIANCES:
        start = literal_step(step, data, model.prior, start, rng)
    draws = []
    for x in run_literal(steps, data, model.prior, start, ITERATIONS, rng):
        q = np.square(x.effects - x.mu).sum(axis=1)
        e = data.ss_within + np.square(data.means - x.effects) @ data.sizes
        draws.append(np.column_stack([x.between, x.within, x.mu, q, e, x.effects.mean(axis=1)]))
    return np.stack(draws, axis=1)


def _reduced(model: Model, steps: tuple[str, ...], chains: int, rng: np.random.Generator) -> Array:
    spread, shift = SPREAD_STARTS[START]
    starts = np.tile(from_spread(model, spread, shift * np.sqrt(model.v2)).state, (chains, 1))
    starts = advance(make_sweep(model, VARIANCES, effects=False), starts, 1, rng)
    states = run_states(make_sweep(model, steps), starts, ITERATIONS, rng)
    return np.dstack([states[..., :3], reduced(model, states)])


def compare(chains: int, prior: dict[str, Any], samplers: list[str], seed: int) -> pd.DataFrame:
    """Two-sample tests of the laws at each early iteration, for this run's prior and samplers."""
    rng = stream(seed, "witness")
    y = rng.standard_normal((K, 1)) + rng.standard_normal((K, J))
    groups = Groups((), np.full(K, J), y.mean(axis=1), 0.0, float(J * y.var(axis=1).sum()))
    model, rows = make_model(pool(groups), resolve(prior)), []
    for sampler in map(one_way_sampler, samplers):
        rng, steps = stream(seed, "witness", sampler.name), short_forms(sampler.steps)
        runs = {
            "literal": _literal(model, groups, steps, chains, rng),
            "reduced": _reduced(model, steps, chains, rng),
        }
        for k, i in np.ndindex(ITERATIONS, len(QUANTITIES)):
            draws = {name: values[:, k, i] for name, values in runs.items()}
            row = {"K": K, "J": J, "sampler": sampler.name, "start": START, "k": k + 1}
            row |= {"quantity": QUANTITIES[i], "p_value": ks_2samp(*draws.values()).pvalue}
            rows.append(row | {f"{name}_median": np.median(x) for name, x in draws.items()})
    return pd.DataFrame(rows)
