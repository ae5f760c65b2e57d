"""Two chains run together so that they meet soon, each keeping its own law.

The last step to draw each parameter tries to make the two draws equal; other steps and θ share
their noise. Equal parameters then mean met for good.

A pair may carry a *twin* pair, driven by mirrored noise, and the two swap stationary partners
whenever that brings them closer. Otherwise a chain that starts at the centre would wait for its
partner to cross over, though its own law is symmetric all along. docs/method.md has the argument.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcgibbs.compiled import formula, jit
from vcgibbs.model.data import Array
from vcgibbs.samplers.interface import CHAIN, PARTNER, TWIN, TWIN_PARTNER
from vcgibbs.samplers.one_way.effects import (
    OneSize,
    StratumNoise,
    add_stratum,
    draw_noise,
    load_stratum,
)
from vcgibbs.samplers.one_way.state import load, load_parameters, load_sums, store, store_sums
from vcgibbs.samplers.one_way.sweep import (
    AUXILIARY,
    KINDS,
    LOCATION,
    SCALING,
    Sweep,
    after_step,
    current_variance,
    mu_law,
    plain_step,
    variance_law,
)
from vcgibbs.samplers.variances.coupling import (
    REACH,
    UniformPoint,
    couple_inverse_gamma,
    couple_normal,
    couple_scale,
    couple_tapered,
    mirrored_gamma,
)
from vcgibbs.samplers.variances.laws import given_auxiliary, is_inverse_gamma


class Coupling(NamedTuple):
    """Choices that change how soon chains meet, and never their laws."""

    twins: bool = False  # which mirror the noise in μ's direction
    mirror_variances: bool = False  # and all other noise too


@formula
def _apart(chains: Array, i: int) -> bool:
    return load(chains, i) != load(chains, i + 1)


@formula
def _slow(chains: Array, i: int, coupling: Coupling) -> float:
    """The parameter that the twins are there to mirror."""
    parameters = load_parameters(chains, i)
    return parameters.between if coupling.mirror_variances else parameters.mu


@formula
def _swap_partners(chains: Array, coupling: Coupling) -> None:
    """Put the chain and its partner on the same side of their twins, in the slow direction."""
    own = _slow(chains, CHAIN, coupling) - _slow(chains, TWIN, coupling)
    partners = _slow(chains, PARTNER, coupling) - _slow(chains, TWIN_PARTNER, coupling)
    if own * partners < 0:
        partner = load(chains, PARTNER)
        store(chains, PARTNER, load(chains, TWIN_PARTNER))
        store(chains, TWIN_PARTNER, partner)


@formula
def _effects(sweep: Sweep, coupling: Coupling, chains: Array, count: int, rng: Generator) -> None:
    for i in range(len(sweep.strata)):
        stratum = load_stratum(sweep.strata, i)
        noise = draw_noise(stratum, rng)
        for chain in range(count):
            if chain == TWIN:
                noise = _mirrored_noise(stratum, coupling, noise, rng)
            parameters, before = load_parameters(chains, chain), load_sums(chains, chain)
            store_sums(chains, chain, add_stratum(stratum, parameters, noise, before))


@formula
def _mirrored_noise(
    stratum: OneSize, coupling: Coupling, noise: StratumNoise, rng: Generator
) -> StratumNoise:
    if not coupling.mirror_variances:
        return StratumNoise(-noise.mean, noise.along_data, noise.rest)
    rest = noise.rest
    if rest > 0:
        point = UniformPoint(rest / 2, rng.standard_exponential())
        rest = 2 * mirrored_gamma(stratum.groups / 2 - 1, point).variate
    return StratumNoise(-noise.mean, -noise.along_data, rest)


@formula
def _step(
    sweep: Sweep,
    step: int,
    coupling: Coupling,
    chains: Array,
    i: int,
    reach: float,
    point: UniformPoint,
    auxiliary: float,
    rng: Generator,
) -> tuple[bool, UniformPoint]:
    """One step of the pair in rows i and i + 1. Returns whether it failed to meet, and the point.

    The first pair draws the point, and the twins take it or its mirror image. Unless it is NaN,
    `auxiliary` is the gamma variate through which all four draw a half-t's variance.
    """
    x, y, kind, could_meet = load(chains, i), load(chains, i + 1), KINDS[step], True
    if kind in (LOCATION, SCALING):
        if i == CHAIN:
            point = UniformPoint(rng.standard_normal(), rng.standard_exponential())
        elif kind == LOCATION or coupling.mirror_variances:
            point = UniformPoint(-point.variate, point.depth)
    if kind == LOCATION:
        normal_x, normal_y = mu_law(sweep, step, x), mu_law(sweep, step, y)
        draws = couple_normal(normal_x, normal_y, reach, point)
        # μ cannot meet before the variance that it reads, so it must not hold that one back.
        could_meet = normal_x.variance == normal_y.variance
    else:
        law_x, law_y = variance_law(sweep, step, x), variance_law(sweep, step, y)
        if not math.isnan(auxiliary):
            law_x = given_auxiliary(law_x, current_variance(step, x), auxiliary)
            law_y = given_auxiliary(law_y, current_variance(step, y), auxiliary)
        if kind == SCALING:
            draws = couple_scale(law_x, law_y, reach, point, rng)
        else:
            if i == CHAIN:
                point = UniformPoint(rng.standard_gamma(law_x.shape), rng.standard_exponential())
            elif coupling.mirror_variances:
                point = mirrored_gamma(law_x.shape, point)
            if is_inverse_gamma(law_x):
                draws = couple_inverse_gamma(law_x.shape, law_x.scale, law_y.scale, reach, point)
            else:
                draws = couple_tapered(law_x, law_y, reach, point, rng)
    store(chains, i, after_step(step, x, draws[0]))
    store(chains, i + 1, after_step(step, y, draws[1]))
    return could_meet and draws[0] != draws[1], point


@formula
def _iterate(sweep: Sweep, coupling: Coupling, chains: Array, rng: Generator) -> None:
    count = 2  # once either pair has met there are no more swaps, and no use for the twins
    if len(chains) > TWIN and _apart(chains, CHAIN) and _apart(chains, TWIN):
        count = 4
        _swap_partners(chains, coupling)
    failed = twins_failed = False  # has some parameter of that pair failed to meet?
    for position in range(len(sweep.steps)):
        step, final = sweep.steps[position], sweep.final[position]
        point, auxiliary = UniformPoint(math.nan, math.nan), math.nan
        if KINDS[step] == AUXILIARY:
            step = plain_step(step)
            auxiliary = rng.standard_gamma(variance_law(sweep, step, load(chains, CHAIN)).power)
        for i in range(0, count, 2):
            in_vain = failed if i == CHAIN else twins_failed
            reach = REACH if final and not in_vain else 0.0
            missed, point = _step(sweep, step, coupling, chains, i, reach, point, auxiliary, rng)
            if final and missed and i == CHAIN:
                failed = True
            elif final and missed:
                twins_failed = True
    if sweep.effects:
        _effects(sweep, coupling, chains, count, rng)


@jit
def advance_pairs(
    sweep: Sweep, coupling: Coupling, pairs: Array, iterations: int, rng: Generator
) -> NDArray[np.int64]:
    """Run each pair, in place, until it meets or `iterations` have passed.

    `pairs` is indexed (pair, chain, component). Returns the iteration at which each met, or one
    more than `iterations` if it did not.
    """
    times = np.empty(len(pairs), np.int64)
    for i in range(len(pairs)):
        chains, k = pairs[i], 1
        while k <= iterations:
            _iterate(sweep, coupling, chains, rng)
            if load_parameters(chains, CHAIN) == load_parameters(chains, PARTNER):
                break
            k += 1
        times[i] = k
    return times
