"""Mark a diagnostic against the truth: the mixing time of each case, and its exact posterior.

Only the L-lag bound speaks of total variation. The others vouch for the draws that they keep, so
each is also marked on those, against the error that its own sample size would allow.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from vcgibbs.diagnostics.audit import LARGEST_HIDDEN
from vcgibbs.diagnostics.faults import kolmogorov
from vcgibbs.diagnostics.reference import Reference, make_reference
from vcgibbs.distance.bracket import Bracket, bracket
from vcgibbs.distance.budget import Budget
from vcgibbs.distance.confidence import lower_limit, upper_limit
from vcgibbs.distance.measure import measure
from vcgibbs.errors import InputError
from vcgibbs.streams import stream
from vcgibbs.studies.diagnostics import methods
from vcgibbs.studies.diagnostics.cases import CASES, SeveralStarts, kernel_of
from vcgibbs.studies.diagnostics.methods import EPSILON, LENGTHS, Diagnostic, Pass

FAR = 0.1  # a distance that would matter to anyone
BUDGET = Budget(pairs=20_000, pilot_pairs=4000, iterations=LENGTHS[-1], work=1e9)
RISK = 0.01
# The most that the distance can be, with 99% confidence, if a share EPSILON of pairs has not met.
LAG_AIM = float(upper_limit(EPSILON * methods.LAGGED_PAIRS, methods.LAGGED_PAIRS, RISK))


class Truth(NamedTuple):
    case: str
    kernel: SeveralStarts
    reference: Reference
    ends: Bracket  # on the time to reach EPSILON
    far_until: int  # before this iteration the distance is above FAR
    above_aim_until: int  # and before this one, above LAG_AIM


def truth_of(case: str, seed: int) -> Truth:
    kernel = kernel_of(case)
    evidence = measure(kernel, EPSILON, BUDGET, seed, "diagnostics", case)
    reference = make_reference(kernel.posterior, stream(seed, "reference", case))
    untils = (bracket(evidence, distance).lower for distance in (FAR, LAG_AIM))
    return Truth(case, kernel, reference, bracket(evidence, EPSILON), *untils)


class Aim(NamedTuple):
    """What a method should rule out: an error above `size` in a `distance`.

    That is `probability`, the Kolmogorov distance of a parameter's kept draws from the posterior;
    `mean`, the error of their mean in posterior standard deviations; or `total variation`.
    """

    distance: str
    size: float


def _aims(truth: Truth) -> dict[str, Aim]:
    """Those of R-hat are what as many independent draws as it asks for meet, but for RISK."""
    parameters = truth.kernel.posterior.parameters
    exact, tail = len(truth.reference.laws[parameters[0].name].ordered), RISK / 2 / len(parameters)
    # Dvoretzky, Kiefer and Wolfowitz's limit, and a normal one with the bias that is tolerated.
    of_ranks = math.sqrt(-(1 / methods.ESS + 1 / exact) * math.log(tail) / 2)
    of_means = -ndtri(tail) * math.sqrt(1 / (methods.SUPERCHAINS * methods.SUBCHAINS) + 1 / exact)
    return {
        "rank_rhat": Aim("probability", of_ranks),
        "nested_rhat": Aim("mean", of_means + math.sqrt(methods.TOLERANCE)),
        "l_lag": Aim("total variation", LAG_AIM),
        "audit": Aim("probability", LARGEST_HIDDEN),
    }


def _misses(truth: Truth, found: Pass, aim: Aim) -> bool:
    if found.kept is None:
        return found.length < truth.above_aim_until
    errors = []
    for each, kept in zip(truth.kernel.posterior.parameters, np.sort(found.kept.T), strict=True):
        law, values = truth.reference.laws[each.name], np.log(kept) if each.is_variance else kept
        of_mean = abs(values.mean() - law.ordered.mean()) / law.ordered.std()
        errors.append(of_mean if aim.distance == "mean" else kolmogorov(law.below(values)))
    return max(errors) > aim.size


def marks(truth: Truth, name: str, aim: Aim, found: Sequence[Pass | None]) -> dict[str, Any]:
    """A row of the table `diagnostics`, from the passes of several runs."""
    passes = np.array([each.length if each else np.inf for each in found])
    quantiles = np.quantile(passes, [0.5, 0, 1], method="higher")
    median, earliest, latest = np.where(np.isinf(quantiles), np.nan, quantiles)
    case, missed = CASES[truth.case], sum(_misses(truth, each, aim) for each in found if each)
    return {
        "case": truth.case,
        "trap": case.trap,
        "sampler": case.sampler,
        "start": case.start,
        "method": name,
        "runs": len(found),
        "passed": sum(map(bool, found)),
        "iterations": median,
        "earliest": earliest,
        "latest": latest,
        "lower": truth.ends.lower,
        "upper": truth.ends.upper,
        "false_pass": (passes < truth.ends.lower).mean(),
        "far_pass": (passes < truth.far_until).mean(),
        "distance": aim.distance,
        "aim": round(aim.size, 3),
        "missed": missed / len(found),
        "low": round(float(lower_limit(missed, len(found), 0.025)), 3),
        "high": round(float(upper_limit(missed, len(found), 0.025)), 3),
    }


def score(
    diagnostic: Diagnostic,
    cases: Iterable[str] = tuple(CASES),
    runs: int = 20,
    chains: int = 4,
    seed: int = 0,
    aim: float = LARGEST_HIDDEN,
) -> pd.DataFrame:
    """Rows like those of the table `diagnostics`, for a diagnostic of your own.

    Args:
        diagnostic: Given draws indexed (chain, draw, parameter), it says if they have converged.
        cases: Their names are in docs/audit.md.
        runs: Independent uses of the diagnostic, each on `chains` chains that double in length.
        aim: The error in a probability that it should rule out, in the second half of a run.
    """
    if min(runs, chains) < 1:
        raise InputError("there must be at least one run, and one chain")
    name, rows = getattr(diagnostic, "__name__", "yours"), []
    for truth in (truth_of(case, seed) for case in cases):
        made = (methods.growing_run(truth.kernel, chains, seed, truth.case, i) for i in range(runs))
        found = [methods.first_pass(diagnostic, run) for run in made]
        rows.append(marks(truth, name, Aim("probability", aim), found))
    return pd.DataFrame(rows)


def score_case(case: str, runs: int, seed: int) -> pd.DataFrame:
    """This case's rows of the table `diagnostics`: one for each method."""
    truth = truth_of(case, seed)
    kernel, aims = truth.kernel, _aims(truth)
    found: dict[str, list[Pass | None]] = {name: [] for name in aims}
    for i in range(runs):
        run = methods.growing_run(kernel, 4, seed, case, i)
        found["rank_rhat"].append(methods.first_pass(methods.rank_rhat, run))
        found["audit"].append(methods.audit(truth.reference, run))
        if i % 2 or CASES[case].few_chains:  # hundreds of chains cost more, so get fewer runs
            continue
        found["l_lag"].append(methods.l_lag(kernel, stream(seed, "l_lag", case, i)))
        if CASES[case].start == "scattered":  # as nested R-hat requires
            rng = stream(seed, "nested", case, i)
            found["nested_rhat"].append(methods.nested_rhat(kernel, rng))
    return pd.DataFrame([marks(truth, x, aims[x], each) for x, each in found.items() if each])
