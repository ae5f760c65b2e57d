"""The transition operators of known chains, and the Gibbs sampler's leading eigenvalue."""

from collections.abc import Iterable

import pandas as pd

from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.prior import Prior
from vcgibbs.papers.chan_geyer import operators
from vcgibbs.papers.chan_geyer.chains import known_chains
from vcgibbs.papers.chan_geyer.gibbs import gibbs_operator
from vcgibbs.papers.rosenthal.recursion import design_of, rate
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
from vcgibbs.streams import stream
from vcgibbs.studies.grid import Cell

BATCHES, PAIRS = 8, 1500  # independent estimates of an eigenvalue, and the pairs in each


def finite_spectra() -> pd.DataFrame:
    """Each known chain's spectral radius and norm, and the infimum in Chan and Geyer's (10)."""
    rows = []
    for name, chain in known_chains().items():
        operator = operators.finite_operator(chain.kernel, chain.law)
        found = {
            "radius": operators.spectral_radius(operator),
            "norm": operators.norm(operator),
            "condition_10": operators.invertibility(operator),
        }
        rows.append({"chain": name, "reversible": operator.reversible} | found)
    return pd.DataFrame(rows).round(6)  # a radius of 0 would otherwise print its rounding error


def eigenvalues(cells: Iterable[Cell], prior: dict[str, float], seed: int) -> pd.DataFrame:
    """The paper's sampler's leading eigenvalue at each cell's first data set, beside its rate."""
    rows = []
    for K, J, replicate, data, ratio in cells:
        if replicate > 1 or len(data.sizes) > 1:  # the paper's rate is for equal groups
            continue
        posterior = exact_posterior(make_model(data, Prior(**prior)))
        kernel, rng = gibbs_kernel(posterior), stream(seed, "eigenvalue", K, J)
        radii = pd.Series(
            operators.spectral_radius(gibbs_operator(kernel, PAIRS, 1, rng)) for _ in range(BATCHES)
        )
        rho = rate(design_of(posterior.model))
        # With very many groups, the digits after these are rounding error.
        rows.append((K, J, ratio, round(radii.mean(), 7), round(radii.sem(), 7), rho))
    return pd.DataFrame(rows, columns=["K", "J", "ratio", "eigenvalue", "se", "rho"])


def tables(
    batches: Iterable[list[Cell]], prior: dict[str, float], seed: int
) -> dict[str, pd.DataFrame]:
    """Both tables, from the grid's data sets."""
    cells = (cell for batch in batches for cell in batch)
    return {"finite_spectra": finite_spectra(), "eigenvalues": eigenvalues(cells, prior, seed)}
