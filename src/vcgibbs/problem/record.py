"""What every command starts from."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vcgibbs.errors import InputError
from vcgibbs.formulas.predictors import Predictors
from vcgibbs.formulas.variables import Variable
from vcgibbs.model.coding import Coding
from vcgibbs.model.data import Array, Columns, Data, Groups
from vcgibbs.model.design import Design, Laws
from vcgibbs.model.interface import ExactPosterior, Summary
from vcgibbs.problem.given_prior import PARTS, part_of

Initial = Mapping[str, Any] | Sequence[float]  # by name, or in the order of the parameters


class Problem(NamedTuple):
    """Data and prior, with their exact posterior. Everything is in the data's units.

    Attributes:
        laws: The prior.
        source: The rows; or for one factor and a normal or flat mean, the groups pooled by size.
        groups: In that case each group's label, size and mean, unless the design has no data.
        levels: The labels of each factor's effects, by factor, as the user's table has them.
        defaults: The names of the laws that are the default.
        reference: The default prior, as far as there is one.
        alone: The summaries under those laws, if they were needed to check the prior.
        warnings: Sentences on where the prior is far from the data.
        formula: The model, unless `group` and `response` would say the same.
        columns: Those that were read, and the row filter.
        dropped: The rows left out for a gap.
        notes: Sentences on how the data were read.
        predictors: With a formula, what each coefficient stands for, and how to make its column.
        observed: The rows as they were read, unless only their groups' summaries are known.
        offset: What the formula's offsets add in each of them.
        errors: If the standard errors are known, how to find a row's.
    """

    posterior: ExactPosterior
    laws: Laws
    source: Design | Data
    groups: Groups | None
    levels: Mapping[str, Sequence[str]]
    defaults: tuple[str, ...]
    reference: Laws
    alone: dict[str, Summary] | None
    warnings: list[str]
    formula: str | None = None
    columns: Columns = Columns()
    dropped: int = 0
    notes: tuple[str, ...] = ()
    predictors: Predictors | None = None
    observed: Design | None = None
    offset: Array | float = 0.0
    errors: Variable | None = None

    @property
    def coding(self) -> Coding | None:
        return self.predictors.coding if self.predictors else None

    @property
    def default_parts(self) -> tuple[str, ...]:
        """Those of between, within, mu, beta and covariance in which some law is the default."""
        found = {
            part_of(each)
            for each in self.posterior.parameters
            if (each.covariance if each.kind == "correlation" else each.name) in self.defaults
        }
        return tuple(part for part in PARTS if part in found)

    @property
    def observations(self) -> float:
        return self.source.observations

    @property
    def first_levels(self) -> float:
        """How many levels the first factor has."""
        return self.data.groups if self.data else len(next(iter(self.levels.values())))

    @property
    def design(self) -> Design | None:
        """The rows, unless the data are held by group."""
        return self.source if isinstance(self.source, Design) else None

    @property
    def data(self) -> Data | None:
        """The groups pooled by size, if that is how the data are held."""
        return self.source if isinstance(self.source, Data) else None

    @property
    def effect_sets(self) -> dict[str, Sequence[str]]:
        """The labels of each set of effects: a factor's intercepts `g`, or its slopes `x|g`."""
        if not self.design:
            return dict(self.levels)
        between = (each for each in self.posterior.parameters if each.kind == "between")
        return {each.term: self.levels[each.factor] for each in between}

    def effect_labels(self, name: str) -> Sequence[str]:
        """What stands in the brackets of each effect's name, for one of the `effect_sets`.

        That is `A`; with several factors `a=A`; and for a slope `x|a=A`.
        """
        labels = self.effect_sets[name]
        return labels if list(self.levels) == [name] else [f"{name}={x}" for x in labels]


def named_initial(problem: Problem, initial: Initial) -> Mapping[str, Any]:
    """A user's initial values, as an engine takes them."""
    names = [each.name for each in problem.posterior.parameters]
    if isinstance(initial, Mapping):
        return initial
    if len(initial) != len(names):
        raise InputError(f"the initial values are {len(names)} numbers: {', '.join(names)}")
    return dict(zip(names, initial, strict=True))
