"""What `burnin` returns."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vcgibbs.analysis.burnin.advice import Advice
from vcgibbs.analysis.burnin.cases import Cases
from vcgibbs.analysis.burnin.effort import Case, Settings
from vcgibbs.analysis.burnin.jags.chains import Recipe
from vcgibbs.analysis.burnin.jags.files import JagsRun, write_files
from vcgibbs.analysis.burnin.jags.forms import FORMS, can_be_conjugate, orders
from vcgibbs.analysis.burnin.text import burnin_text
from vcgibbs.diagnostics.precision import Precision
from vcgibbs.distance.bracket import ALPHA, Bracket, distance_bounds, unmet, worst
from vcgibbs.distance.estimate import estimate_separation
from vcgibbs.distance.measure import Evidence
from vcgibbs.errors import InputError
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.description import describe
from vcgibbs.problem.record import Problem
from vcgibbs.streams import stream
from vcgibbs.wording import to_within

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

ESTIMATE_PAIRS = 1024


def _in_any_order(by_order: dict[Case, Bracket]) -> dict[str, Any] | None:
    """The bracket that holds the time of every order of a JAGS model's lines."""
    if not by_order:
        return None
    lower = min(ends.lower for ends in by_order.values())
    each = {steps: ends._asdict() for (steps, _), ends in by_order.items()}
    return {"lower": lower, "upper": worst(by_order.values()).upper, "orders": each}


class Burnin(NamedTuple):
    """The iterations that each sampler needs, and what to run.

    `burnin`, `lower` and `starts` are the first sampler's.

    Attributes:
        icc: That of a design without data.
        samplers: The brackets, by sampler and start.
        predicted: The closed form's times, for a design without data.
        causes: Why the first sampler is slow, if it is.
        precision: On request, the draws that it needs after burn-in, by parameter.
        recommendation: None if no sampler was seen to arrive.
        jags: By sampler and order of steps, the brackets from JAGS's own initial values.
    """

    problem: Problem
    icc: float | None
    settings: Settings
    samplers: dict[str, dict[str, Bracket]]
    table: Cases
    predicted: dict[Case, int | None]
    causes: list[str]
    precision: dict[str, Precision]
    recommendation: Advice | None
    jags: dict[str, dict[Case, Bracket]]
    recipes: dict[Case, Recipe]
    evidence: dict[Case, Evidence]

    @property
    def sampler(self) -> str:
        return next(iter(self.samplers))

    @property
    def starts(self) -> dict[str, Bracket]:
        return self.samplers[self.sampler]

    @property
    def burnin(self) -> int | None:
        """Enough iterations for every start tried; None if too few chains met."""
        return worst(self.starts.values()).upper

    @property
    def lower(self) -> int:
        """Fewer iterations than this are not enough for the worst start tried."""
        return worst(self.starts.values()).lower

    def _rows(self, sampler: str) -> dict[str, dict[str, Any]]:
        rows = {}
        for start, ends in self.samplers[sampler].items():
            # More work is no help to a chain that is known to need more than the cap.
            in_reach = ends.upper is None and ends.lower <= self.settings.cap
            short = in_reach and self.evidence[sampler, start].plan.cut_short
            rows[start] = ends._asdict() | {"out_of_work": short}
            if self.predicted:
                rows[start]["predicted"] = self.predicted[sampler, start]
        return rows

    def _for_sampler(self, sampler: str) -> dict[str, Any]:
        lower, upper = worst(self.samplers[sampler].values())
        return {
            "burnin": upper,
            "lower": lower,
            "starts": self._rows(sampler),
            "written": self.table.written[sampler],
            "left_out": {
                start: why for (name, start), why in self.table.left_out.items() if name == sampler
            },
        }

    def _start_text(self) -> dict[str, str]:
        """The recommended values, with enough digits to land well within the posterior's width."""
        if not (self.recommendation and (initial := self.recommendation.initial)):
            return {}
        draws = self.problem.posterior.draw(200, stream(0, "widths"))
        widths = np.diff(np.quantile(draws, [0.25, 0.75], axis=0), axis=0)[0]
        return {
            each.name: to_within(x, min(width, x if each.is_variance else math.inf) / 200)
            for each, width in zip(self.problem.posterior.parameters, widths, strict=True)
            for x in [initial[each.name]]
        }

    def as_dict(self) -> dict[str, Any]:
        """The JSON output of `vcgibbs burnin`."""
        advice, design = self.recommendation, None
        if self.icc is not None and self.problem.data:
            design = {"sizes": [round(n) for n in self.problem.data.sizes], "icc": float(self.icc)}
        writable = advice is not None and (advice.sampler, advice.start) in self.recipes
        return describe(self.problem) | {
            "design": design,
            "samplers": list(self.samplers),
            "asked": self.table.asked,
            "unaffordable": self.table.too_dear,
            **self._for_sampler(self.sampler),
            "epsilon": self.settings.epsilon,
            "confidence": 1 - ALPHA,
            "max_iterations": self.settings.cap,
            **{name: self._for_sampler(name) for name in self.samplers},
            "causes": self.causes,
            "precision": {name: need._asdict() for name, need in self.precision.items()} or None,
            "recommendation": advice._asdict() if advice else None,
            "start_text": self._start_text(),
            "jags": {x: _in_any_order(self.jags.get(x, {})) for x in FORMS} if self.jags else None,
            "jags_must_adapt": writable and not design and not can_be_conjugate(self.problem.laws),
            "jags_run": None,
        }

    def write_jags(self, folder: str | Path) -> JagsRun:
        """Write the recommendation as files for `jags run.jags`. No file is ever replaced."""
        advice = self.recommendation
        if advice is None or (advice.sampler, advice.start) not in self.recipes:
            raise InputError(
                "no JAGS files can be written: JAGS runs three_block or mu_plus_b, from a start "
                "that is given by parameters, such as warm, and no such chain was seen to arrive. "
                "Give --sampler three_block --start warm, and if need be a larger --effort"
            )
        if can_be_conjugate(self.problem.laws) and not advice.exact_in_jags:
            raise InputError(
                "too few of the JAGS files' chains met to give a number; raise --effort"
            )
        recipe, rng = self.recipes[advice.sampler, advice.start], stream(self.settings.seed, "jags")
        steps = next(orders(self.problem, recipe.form, ours=True))
        stationary = engine_of(self.problem).chain(steps)
        run = advice.discard, advice.exact_in_jags
        return write_files(Path(folder), self.problem, recipe, stationary, *run, rng)

    def summary(self) -> "pd.DataFrame":
        """The brackets, by sampler and start."""
        import pandas as pd

        rows = [
            {"sampler": name, "start": start, **row}
            for name in self.samplers
            for start, row in self._rows(name).items()
        ]
        table = pd.DataFrame(rows).set_index(["sampler", "start"])
        return table.astype(dict.fromkeys({"upper", "predicted"} & set(table), "Int64"))

    def curves(self, estimate: bool = True) -> "pd.DataFrame":
        """Bounds on the distance by sampler, start and iteration k, and its direct estimate.

        The estimate runs more chains. It is NaN where it cannot be trusted, and throughout unless
        the sampler's steps have a known density, which takes inverse gamma priors.
        """
        import pandas as pd

        frames = []
        for sampler, start in self.table.chains:
            evidence = self.evidence[sampler, start]
            lower, upper = distance_bounds(evidence, ALPHA / len(self.samplers[sampler]))
            k, meetings = np.array(evidence.iterations), evidence.counts.meetings
            columns = {"k": k, "lower": lower[:, 0], "upper": upper}
            if estimate:
                given_unmet = estimate_separation(
                    evidence.plan, min(ESTIMATE_PAIRS, meetings.total())
                )
                found = given_unmet.T * unmet(meetings, k - 1) / meetings.total()
                columns |= {"estimate": found[0], "estimate_se": found[1]}
            frames.append(pd.DataFrame({"sampler": sampler, "start": start, **columns}))
        return pd.concat(frames, ignore_index=True)

    def plot(self) -> "Figure":
        """The bounds against the iteration, a panel a sampler, with each answer marked."""
        from vcgibbs.analysis.burnin.plot import draw

        return draw(self.curves(estimate=False), self.as_dict())

    def text(self, all_tables: bool = False) -> str:
        """What the command prints; with `all_tables`, what it prints with --all."""
        return burnin_text(self.as_dict(), all_tables)

    def __repr__(self) -> str:
        return self.text()
