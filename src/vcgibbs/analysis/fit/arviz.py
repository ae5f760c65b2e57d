"""The groups of draws that ArviZ needs for `loo`, `compare` and `plot_ppc`."""

import warnings
from typing import TYPE_CHECKING

import numpy as np

from vcgibbs.analysis.fit.cases import Membership, fitted_cases
from vcgibbs.analysis.fit.draws import as_dataset, make_draws, without_slashes
from vcgibbs.analysis.fit.expected import covariance_roots, parts, residual_sds
from vcgibbs.model.data import MAX_KEPT, Array
from vcgibbs.problem.record import Problem
from vcgibbs.streams import stream

if TYPE_CHECKING:
    import xarray


def _without_own_effects(
    own: Membership, roots: Array, effects: Array, residuals: Array, sds: Array
) -> tuple[Array, Array]:
    """Each row's residual and sd if one factor's effects are known only from the other rows.

    Within a level this is a ridge regression, in which leaving out a row divides its residual, and
    its variance, by 1 − leverage. Both are indexed (row, draw).
    """
    width, levels, draws = effects.shape
    targets = (residuals + np.einsum("rc,crd->rd", own.z, effects[:, own.codes])) / sds
    columns = np.einsum("rc,dck->rdk", own.z, roots) / sds[..., None]
    precisions = np.tile(np.eye(width), (levels, draws, 1, 1))
    scores = np.zeros((levels, draws, width))
    np.add.at(precisions, own.codes, columns[..., None] * columns[..., None, :])
    np.add.at(scores, own.codes, columns * targets[..., None])
    gains = np.einsum("rdk,rdkl->rdl", columns, np.linalg.inv(precisions)[own.codes])
    left = np.maximum(1 - (gains * columns).sum(2), 1e-15)
    return sds * (targets - (gains * scores[own.codes]).sum(2)) / left, sds / np.sqrt(left)


def data_tree(
    problem: Problem, length: int, chains: int, method: str | None, seed: int, integrated: bool
) -> "xarray.DataTree":
    """`Fit.to_arviz` explains the arguments."""
    import xarray

    design = problem.observed
    cases = fitted_cases(problem, design) if design else None
    drawn = make_draws(problem, length, chains, method, seed, True, cases)
    posterior = without_slashes(as_dataset(drawn._replace(rows=None)))
    if not (design and cases and drawn.rows):
        warnings.warn(
            "there is only a posterior: loo and plot_ppc need the observations, which were given "
            f"as summaries, or were reduced to them since there are over {MAX_KEPT:,}",
            stacklevel=3,
        )
        return xarray.DataTree.from_dict({"posterior": posterior})

    values, effects, means = drawn.rows
    y, sds = (
        design.origin + design.y + cases.offset,
        residual_sds(problem, cases, values, slice(None)),
    )
    assert sds is not None
    sds, log_likelihood = np.broadcast_to(sds, means.shape), np.empty_like(means)
    # A row has most influence on the effects of the level where it has fewest companions.
    crowding = [np.bincount(x.codes)[x.codes] / x.z.shape[1] for x in cases.factors.values()]
    chosen = np.array(list(cases.factors))[np.argmin(crowding, axis=0)]
    widest = max(x.z.shape[1] for x in cases.factors.values())
    for part in parts(means.shape[1], len(y) * widest**2):
        given = y[:, None] - means[:, part], sds[:, part]
        laws = np.array(given)
        for name in np.unique(chosen) if integrated else ():
            own, roots = cases.factors[name], covariance_roots(problem, name, values[:, part])
            found = _without_own_effects(own, roots, effects[name][..., part], *given)
            laws[:, chosen == name] = np.array(found)[:, chosen == name]
        residuals, scales = laws
        log_likelihood[:, part] = -((residuals / scales) ** 2 + np.log(2 * np.pi)) / 2 - np.log(
            scales
        )
    means += sds * stream(seed, "replicates").standard_normal(means.shape)

    name, *others = problem.columns.response or ["y"]
    name = "y" if others or name in ("chain", "draw", "row") else name
    coordinates = {"chain": posterior.chain, "draw": posterior.draw, "row": np.arange(len(y))}

    def group(array: Array) -> "xarray.Dataset":
        shaped = array.T.reshape(int(chains), int(length), -1) if array.ndim > 1 else array
        axes = dict(list(coordinates.items())[-shaped.ndim :])
        return without_slashes(xarray.Dataset({name: (list(axes), shaped)}, axes))

    arrays = {"log_likelihood": log_likelihood, "posterior_predictive": means, "observed_data": y}
    groups = {key: group(array) for key, array in arrays.items()}
    return xarray.DataTree.from_dict({"posterior": posterior, **groups})
