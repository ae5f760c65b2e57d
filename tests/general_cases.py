"""Small mixed designs with simulated rows, and what both engines' tests do with them."""

import itertools
from functools import cache

import numpy as np
from general_literal import Point, matrix_of

from vcgibbs.model.covariance import CovarianceLaw, pairs
from vcgibbs.model.design import CoefficientLaw, Design, Term
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import VarianceLaw, half_t
from vcgibbs.samplers.general.engine import GeneralEngine
from vcgibbs.samplers.general.model import scaled_model
from vcgibbs.samplers.general.system import Systems

PROPER = VarianceLaw(2.0, 1.0)


def simulated(shape, factors, covariates=(), keep=1.0, errors=False, intercept=True):
    """Rows on a grid with the axes a, b, ...; a factor or a covariate is named by its axes."""
    rng = np.random.default_rng(7)
    grid = np.array(list(itertools.product(*map(range, shape))))
    grid = grid[rng.random(len(grid)) < keep]

    def codes(name):
        columns = grid[:, ["abcd".index(axis) for axis in name.split(":")]]
        return np.unique(columns, axis=0, return_inverse=True)[1].ravel()

    def effects(name):
        return rng.normal(size=len(grid))[codes(name)]

    x = np.column_stack([np.ones(len(grid)), *(2 + effects(name) for name in covariates)])
    names = ("mu", *(f"beta[x{i}]" for i in range(len(covariates))))
    y = x.sum(axis=1) + sum(map(effects, factors)) + rng.normal(size=len(grid))
    found = tuple(
        Term(name, list(map(str, range(codes(name).max() + 1))), codes(name)) for name in factors
    )
    origin, first = (3.0, 0) if intercept else (0.0, 1)
    known = rng.uniform(0.5, 2, len(y)) if errors else None
    return Design(y - origin, origin, x[:, first:], names[first:], found, known)


def sloped(design, *terms):
    """With these terms, each a factor's position and columns of X, and effects to go with them."""
    rng, found, y = np.random.default_rng(8), [], design.y
    for f, columns in terms:
        names = tuple(f"x{j - 1}" if j else "1" for j in columns)
        values = None if names == ("1",) else design.x[:, columns]
        found.append(term := design.terms[f]._replace(columns=names, values=values))
        y = y + matrix_of(term) @ rng.normal(0, 0.7, len(columns) * len(term.levels))
    return design._replace(y=y, terms=tuple(found))


def laws_for(design, between=PROPER, within=PROPER, covariance="huang-wand", **others):
    usual = {"between": between, "within": within, "coefficient": CoefficientLaw(1.0, 9.0)}
    found = {}
    for each in design.parameters:
        if each.covariance:
            scales = (2.0, 0.6, 1.0)[: len(each.siblings)]
            found[each.covariance] = CovarianceLaw(
                covariance, 4.0, scales, covariance == "huang-wand"
            )
        else:
            found[each.name] = others.get(each.name, usual[each.kind])
    return found


def held_at(variance):
    """A prior that all but fixes a variance."""
    return VarianceLaw(1e10, 1e10 * variance)


def engine_for(design, laws=None):
    laws = laws or laws_for(design)
    return GeneralEngine(design, laws, mixed_posterior(design, laws))


def system_for(design, laws=None, steps=(), noise_free=False):
    return Systems(scaled_model(design, laws or laws_for(design)), design).for_steps(
        steps, noise_free
    )


# Each has enough levels for some stratum to keep a remainder, unless it has no strata.
CASES = {
    "nested": (simulated((12, 2, 2), ["a", "a:b"], ["a"]), {}),
    "crossed": (
        simulated((9, 3), ["a", "b"], ["a:b"]),
        {"mu": CoefficientLaw(0.0, 1.0, 3.0, True)},
    ),
    "interaction": (simulated((12, 2, 2), ["a", "b", "a:b"]), {}),
    "nested, unbalanced": (simulated((4, 3, 3), ["a", "a:b"], keep=0.7), {}),
    "mixed, unbalanced": (simulated((3, 2, 4, 2), ["a", "a:b", "c"], ["a:c"], 0.6), {}),
    "one factor": (simulated((30, 2), ["a"], ["a", "a:b"], 0.8), {"between": half_t(3.0, 1.0)}),
    "known errors": (simulated((8,), ["a"], errors=True), {"between": half_t(1.0, 1.0)}),
    "no intercept": (simulated((5, 4), ["a", "b"], ["a:b"], 0.8, intercept=False), {}),
}


def _binary(design):
    """Some levels then have only one value of the covariate, and cannot tell their slope."""
    return design._replace(x=np.column_stack([design.x[:, 0], design.x[:, 1] > 2.2]))


WISHART = {"covariance": "inverse-wishart"}
SLOPES = {
    "a slope": (sloped(simulated((14, 4), ["a"], ["b", "a"]), (0, [0, 1])), {}),
    "two slopes": (sloped(simulated((14, 5), ["a"], ["b", "b"]), (0, [0, 1, 2])), WISHART),
    "a slope that some levels lack": (
        sloped(_binary(simulated((30, 3), ["a"], ["a:b"], 0.9)), (0, [0, 1])),
        {"mu": CoefficientLaw(0.0, 1.0, 3.0, True)},
    ),
    "an uncorrelated slope": (sloped(simulated((12, 4), ["a"], ["b"]), (0, [0]), (0, [1])), {}),
    "nested and crossed slopes": (
        sloped(
            simulated((3, 2, 5), ["a", "a:b", "c"], ["a:b:c"], 0.9), (0, [0]), (1, [0, 1]), (2, [1])
        ),
        WISHART,
    ),
    "a slope and known errors": (
        sloped(simulated((6, 3), ["a"], ["a:b"], errors=True), (0, [0, 1])),
        {},
    ),
}


@cache
def case(name):
    """A design, its laws and its engine."""
    design, choices = (CASES | SLOPES)[name]
    laws = laws_for(design, **choices)
    return design, laws, engine_for(design, laws)


def of_states(chain, states):
    """The parameters, and the products of the factors' fitted values and the residuals."""
    system = chain.sampler.system
    model, data = system.model, system.data
    parts = [states[:, each] @ data[:, each].T for each in system.effects] + [-states @ data.T]
    unit = 1.0 if model.known_errors else model.unit
    return np.column_stack([chain.values(states), _products(parts) * unit**2])


def of_point(design, point):
    """The same for the literal sampler."""
    errors = 1.0 if design.errors is None else design.errors
    parts = [b @ matrix_of(term).T for b, term in zip(point.effects, design.terms, strict=True)]
    parts.append(design.y + design.origin - point.beta @ design.x.T - sum(parts))
    variances, correlations = list(point.variances.T[:, :, None]), []
    for f, matrix in (point.covariances or {}).items():
        variances[f] = own = np.einsum("nkk->nk", matrix)
        correlations += [
            matrix[:, j, k] / (own[:, j] * own[:, k]) ** 0.5 for j, k in pairs(own.shape[1])
        ]
    variances = variances if design.errors is None else variances[:-1]
    products = _products([each / errors for each in parts])
    return np.column_stack([*variances, *correlations, point.beta, products])


def point_at(design, values, effects):
    """For rows of parameters, and effects by the name of their column."""
    by_name = dict(zip(design.parameters, values.T, strict=True))
    variances, by_term, covariances = np.ones((len(values), len(design.terms) + 1)), [], {}
    for f, term in enumerate(design.terms):
        own = [x for x in by_name if (x.factor, x.siblings) == (term.name, term.columns)]
        width, matrix = len(term.columns), np.tile(np.eye(len(term.columns)), (len(values), 1, 1))
        by_term.append(np.hstack([effects[each.term] for each in own[:width]]))
        variances[:, f], sds = by_name[own[0]], np.sqrt([by_name[x] for x in own[:width]]).T
        for (j, k), each in zip(pairs(width), own[width:], strict=True):
            matrix[:, j, k] = matrix[:, k, j] = by_name[each]
            covariances[f] = matrix * sds[:, None] * sds[..., None]
    variances[:, -1] = next((x for each, x in by_name.items() if each.kind == "within"), 1)
    return Point(variances, values[:, -len(design.coefficients) :], tuple(by_term), covariances)


def _products(parts):
    pairs = itertools.combinations_with_replacement(parts, 2)
    return np.column_stack([(first * second).sum(axis=1) for first, second in pairs])
