"""What `burnin` returns."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vcgibbs.analysis.burnin.advice import Advice
from vcgibbs.analysis.burnin.budget import Settings
from vcgibbs.analysis.burnin.cases import Cases
from vcgibbs.analysis.burnin.jags.files import CHAINS, JagsRun, write_files
from vcgibbs.analysis.burnin.jags.form import FORMS
from vcgibbs.analysis.burnin.jags.priors import is_conjugate
from vcgibbs.analysis.burnin.measuring import Case, Needed, slowest
from vcgibbs.analysis.burnin.text import burnin_text
from vcgibbs.diagnostics.precision import Precision
from vcgibbs.distance.bracket import ALPHA, Bracket, distance_bounds, unmet, upper_bounds
from vcgibbs.distance.estimate import estimate_separation
from vcgibbs.distance.measure import Evidence
from vcgibbs.errors import InputError
from vcgibbs.problem.description import describe
from vcgibbs.problem.record import Problem
from vcgibbs.samplers.starts import STATIONARY
from vcgibbs.streams import stream
from vcgibbs.wording import to_within

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

ESTIMATE_PAIRS = 1024
LATER_POINTS = 20  # of a curve, past its last checkpoint


def _row(need: Needed) -> dict[str, Any]:
    return need.bracket._asdict() | {"about": need.about, "out_of_work": need.out_of_work}


def _in_any_order(by_order: dict[Case, Needed]) -> dict[str, Any] | None:
    """The bracket that holds the time of every order of a JAGS model's lines."""
    if not by_order:
        return None
    lower = min(need.bracket.lower for need in by_order.values())
    each = {steps: _row(need) for (steps, _), need in by_order.items()}
    return _row(slowest(by_order.values())) | {"lower": lower, "orders": each}


def _at_checkpoints(evidence: Evidence, alpha: float, estimate: bool) -> dict[str, Any]:
    lower, upper = distance_bounds(evidence, alpha)
    k, meetings = np.array(evidence.iterations), evidence.counts.meetings
    columns = {"k": k, "lower": lower[:, 0], "upper": upper}
    if estimate:
        given_unmet = estimate_separation(evidence.plan, min(ESTIMATE_PAIRS, meetings.total()))
        found = given_unmet.T * unmet(meetings, k - 1) / meetings.total()
        columns |= {"estimate": found[0], "estimate_se": found[1]}
    return columns


def _afterwards(evidence: Evidence, alpha: float) -> dict[str, Any]:
    """From the last checkpoint until the last pair has met, there is only an upper bound."""
    first, last = evidence.iterations[-1], min(max(evidence.counts.meetings), evidence.plan.cap)
    k = np.unique(np.geomspace(first, max(first, last), LATER_POINTS).round().astype(int))[1:]
    return {"k": k, "lower": np.zeros(len(k)), "upper": upper_bounds(evidence, k, alpha / 2)}


class Burnin(NamedTuple):
    """The iterations that each sampler needs, and what to run.

    `burnin`, `lower`, `about` and `starts` are the first sampler's.

    Attributes:
        icc: That of a design without data.
        needs: By sampler and start.
        predicted: The closed form's times, for a design without data.
        causes: Why the first sampler is slow, if it is.
        precision: On request, the draws that it needs after burn-in, by parameter.
        recommendation: None if starts were named, and no sampler was seen to arrive from them.
        best_sampler: The one to run from exact starts.
        jags: By sampler and order of steps, what is needed from JAGS's own initial values.
    """

    problem: Problem
    icc: float | None
    settings: Settings
    table: Cases
    needs: dict[Case, Needed]
    predicted: dict[Case, int | None]
    causes: list[str]
    precision: dict[str, Precision]
    recommendation: Advice | None
    best_sampler: str
    jags: dict[str, dict[Case, Needed]]
    evidence: dict[Case, Evidence]

    def _by_start(self, sampler: str) -> dict[str, Needed]:
        return {start: need for (name, start), need in self.needs.items() if name == sampler}

    @property
    def samplers(self) -> dict[str, dict[str, Bracket]]:
        """The brackets, by sampler and start."""
        return {
            sampler: {start: need.bracket for start, need in self._by_start(sampler).items()}
            for sampler in self.table.written
        }

    @property
    def sampler(self) -> str:
        return next(iter(self.table.written))

    @property
    def starts(self) -> dict[str, Bracket]:
        return self.samplers[self.sampler]

    @property
    def burnin(self) -> int | None:
        """Enough iterations for every start tried; None if too few chains met."""
        return self._for_sampler(self.sampler)["burnin"]

    @property
    def lower(self) -> int:
        """Fewer iterations than this are not enough for the worst start tried."""
        return self._for_sampler(self.sampler)["lower"]

    @property
    def about(self) -> int | None:
        """If there is no `burnin`, an estimate of it from a few chains."""
        return self._for_sampler(self.sampler)["about"]

    def _rows(self, sampler: str) -> dict[str, dict[str, Any]]:
        rows = {start: _row(need) for start, need in self._by_start(sampler).items()}
        for start in rows if self.predicted else ():
            rows[start]["predicted"] = self.predicted.get((sampler, start))
        return rows

    def _for_sampler(self, sampler: str) -> dict[str, Any]:
        need = slowest(self._by_start(sampler).values())
        return {
            "burnin": need.bracket.upper,
            "lower": need.bracket.lower,
            "about": need.about,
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
        by_slices = not all(map(is_conjugate, self.problem.laws.values()))
        return describe(self.problem) | {
            "design": design,
            "samplers": list(self.samplers),
            "asked": self.table.asked,
            "unaffordable": self.table.unaffordable,
            "unmeasured": self.table.unmeasured,
            **self._for_sampler(self.sampler),
            "epsilon": self.settings.epsilon,
            "confidence": 1 - ALPHA,
            "max_iterations": self.settings.cap,
            **{name: self._for_sampler(name) for name in self.samplers},
            "causes": self.causes,
            "precision": {name: need._asdict() for name, need in self.precision.items()} or None,
            "recommendation": advice._asdict() if advice else None,
            "best_sampler": self.best_sampler,
            "start_text": self._start_text(),
            "jags": {x: _in_any_order(self.jags.get(x, {})) for x in FORMS} if self.jags else None,
            "jags_must_adapt": by_slices and not (advice and advice.start == STATIONARY),
            "jags_run": None,
        }

    def write_jags(self, folder: str | Path, chains: int = CHAINS) -> JagsRun:
        """Write files for `jags run.jags`, in which each chain starts at its own exact draw.

        No file is ever replaced.
        """
        if self.best_sampler not in FORMS:
            raise InputError(
                f"no JAGS files can be written: JAGS runs {' or '.join(FORMS)}, so name one of "
                "those as a sampler, or name none"
            )
        rng = stream(self.settings.seed, "jags")
        return write_files(Path(folder), self.problem, self.best_sampler, chains, rng)

    def summary(self) -> "pd.DataFrame":
        """The brackets, by sampler and start."""
        import pandas as pd

        rows = [
            {"sampler": name, "start": start, **row}
            for name in self.samplers
            for start, row in self._rows(name).items()
        ]
        table = pd.DataFrame(rows).set_index(["sampler", "start"])
        return table.astype(dict.fromkeys({"upper", "about", "predicted"} & set(table), "Int64"))

    def curves(self, estimate: bool = True) -> "pd.DataFrame":
        """Bounds on the distance by sampler, start and iteration k, and its direct estimate.

        The estimate runs more chains. It is NaN where it cannot be trusted, and throughout unless
        the sampler's steps have a known density, which takes inverse gamma priors.
        """
        import pandas as pd

        if not self.table.tasks:
            raise InputError("no chain was measured, so there are no bounds to draw")
        frames = []
        for sampler, start in self.table.tasks:
            evidence = self.evidence[sampler, start]
            alpha = ALPHA / len(self._by_start(sampler))
            curve = pd.DataFrame(_at_checkpoints(evidence, alpha, estimate))
            curve = pd.concat([curve, pd.DataFrame(_afterwards(evidence, alpha))])
            frames.append(curve.assign(sampler=sampler, start=start)[["sampler", "start", *curve]])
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
