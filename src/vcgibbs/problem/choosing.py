"""The one place that chooses how a posterior is computed, and how its samplers are run.

One factor with a normal or flat mean has a tuned path of its own: quadrature on a mesh, and chains
of nine numbers. It needs only the groups' sizes and means. Every other model takes the general one.
Each is imported only when it is needed, which saves a second or more.
"""

import math
from typing import TYPE_CHECKING

from vcgibbs.formulas.design import as_design
from vcgibbs.model.data import Data, Groups, pool
from vcgibbs.model.design import CoefficientLaw, Design, Laws
from vcgibbs.model.interface import ExactPosterior
from vcgibbs.model.laws import as_one_way
from vcgibbs.model.one_way.posterior import FACTOR, OneWay
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.parameters import INTERCEPT, ONE_WAY
from vcgibbs.problem.default_prior import between_scale
from vcgibbs.problem.record import Problem

if TYPE_CHECKING:
    from vcgibbs.samplers.interface import Engine


def as_source(groups: Groups, laws: Laws) -> Design | Data:
    """One factor's groups, in the form that the posterior under these laws needs."""
    law = laws.get(INTERCEPT)
    if isinstance(law, CoefficientLaw) and law.freedom < math.inf:
        return as_design(groups, FACTOR)
    return pool(groups)


def posterior_of(source: Design | Data, laws: Laws, groups: Groups | None = None) -> ExactPosterior:
    """Pooled data have effects only if their `groups` are given."""
    if isinstance(source, Design):
        from vcgibbs.model.mixed.posterior import mixed_posterior

        return mixed_posterior(source, laws)
    # Working in the data's own scale makes every result free of their units.
    prior = as_one_way(*(laws[each.name] for each in ONE_WAY))
    model = make_model(source, prior, unit=math.sqrt(between_scale(source)))
    return OneWay(exact_posterior(model), groups)


def engine_of(problem: Problem, laws: Laws | None = None) -> "Engine":
    """The samplers on a problem. With other `laws`, their steps use those in place of its prior."""
    laws = laws or problem.laws
    # A one-way model's factor is called `group`, but steps may name it by its column too.
    column = ":".join(problem.columns.group) if len(problem.levels) == 1 else ""
    if isinstance(problem.posterior, OneWay):
        from vcgibbs.samplers.one_way.engine import OneWayEngine

        return OneWayEngine(problem.posterior, laws, column)
    from vcgibbs.samplers.general.engine import GeneralEngine

    assert problem.design
    return GeneralEngine(problem.design, laws, problem.posterior, column)
