"""How many iterations each Gibbs sampler needs on a user's data."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Unpack

from vcgibbs.analysis.burnin.advice import advise, best_sampler
from vcgibbs.analysis.burnin.budget import Settings, Task
from vcgibbs.analysis.burnin.cases import (
    Cases,
    Starts,
    check_epsilon,
    in_jags,
    starts_by_name,
    table_of,
    without_chains,
)
from vcgibbs.analysis.burnin.causes import slow_causes
from vcgibbs.analysis.burnin.measuring import Case, Needed, measure_all, needed
from vcgibbs.analysis.burnin.result import Burnin
from vcgibbs.compiled import cores
from vcgibbs.diagnostics.precision import check_request, draws_needed
from vcgibbs.distance.bracket import Bracket
from vcgibbs.distance.measure import Evidence
from vcgibbs.errors import InputError
from vcgibbs.problem.choosing import engine_of
from vcgibbs.problem.posing import LawChoice, PriorChoice, pose, read_problem
from vcgibbs.problem.record import Initial, Problem, named_initial
from vcgibbs.problem.without_data import design_data
from vcgibbs.reading.options import ReadingOptions, with_reading_arguments
from vcgibbs.samplers.closed_form import predicted_time
from vcgibbs.samplers.named import check_name
from vcgibbs.streams import stream

MAX_ITERATIONS = 10**6
NO_BURNIN = Needed(Bracket(0, 0))  # from the start stationary


def _check(epsilon: float, cap: float, effort: float, threads: int) -> None:
    if not 1e-4 <= epsilon < 1:
        raise InputError(f"epsilon must be at least 0.0001 and below 1, not {epsilon:g}")
    if not 1 <= cap <= MAX_ITERATIONS:
        raise InputError(f"the cap on iterations must be from 1 to {MAX_ITERATIONS:,}")
    if not 0.25 <= effort <= 1000:
        raise InputError(f"effort must be from 0.25 to 1000, not {effort:g}")
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")


def _together(
    evidence: Mapping[Case, Evidence], cases: Collection[Case], settings: Settings
) -> dict[Case, Needed]:
    """An answer takes the largest of each end, so its cases share the chance of error."""
    return {
        case: needed(evidence[case], settings, len(cases)) if case in evidence else NO_BURNIN
        for case in cases
    }


def _result(
    problem: Problem,
    icc: float | None,
    settings: Settings,
    table: Cases,
    orders: Mapping[Case, Mapping[Case, Task]],
) -> Burnin:
    """Measure the table's cases and JAGS's `orders` of them, and advise."""
    of_orders = {case: task for tasks in orders.values() for case, task in tasks.items()}
    evidence = measure_all(table.tasks | of_orders, settings)
    needs: dict[Case, Needed] = {}
    for name in table.written:
        needs |= _together(evidence, table.of(name), settings)
    jags = {case: _together(evidence, tasks, settings) for case, tasks in orders.items()}
    best = best_sampler(table, evidence)
    predicted = {
        case: predicted_time(table.chains[case], settings.epsilon, settings.cap)
        for case in (table.tasks if icc is not None else ())
    }
    return Burnin(
        problem=problem,
        icc=icc,
        settings=settings,
        table=table,
        needs=needs,
        predicted=predicted,
        causes=[],
        precision={},
        recommendation=advise(table, best, needs, jags),
        best_sampler=best,
        jags={name: found for (name, start), found in jags.items() if start == "prior"},
        evidence=evidence,
    )


@with_reading_arguments
def burnin(
    source: Any = None,
    group: Any = None,
    response: Any = None,
    *,
    formula: str | None = None,
    groups: int | float | str | None = None,
    icc: float | None = None,
    prior: PriorChoice = None,
    between: LawChoice = None,
    within: str | None = None,
    mu: str | None = None,
    beta: LawChoice = None,
    covariance: LawChoice = None,
    sampler: str | Sequence[str] = (),
    starts: Starts = (),
    initial: Initial | None = None,
    epsilon: float = 0.01,
    max_iterations: int = 50_000,
    effort: float = 1,
    ess: float | None = None,
    se: Mapping[str, float] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Burnin:
    """Bracket, with 99% confidence, the iterations until a chain is within `epsilon` of the
    posterior in total variation. Recommend exact starts, which need none, unless others are named.

    The model and its prior are given as to `fit`.

    Args:
        groups: In place of data, with `sizes` and `icc`: a design with this many groups.
        icc: The share of that design's variance that lies between groups.
        sampler: One or several, each a name or steps joined by +. By default all the named ones.
            Naming one buys it far more work.
        starts: One or several names. By default all but `stationary`, unless `initial` is given.
        initial: A start of your own: each parameter's value, by name; or `effects` and `mu`.
        epsilon: The distance to reach.
        max_iterations: Pairs of chains that have not met by then are censored.
        effort: Multiplies the budget of work. More gives narrower brackets.
        ess: Also give the first sampler's draws, after burn-in, for this effective sample size.
        se: The same for these standard errors, by parameter.
        seed: The same seed gives the same result, on any number of cores.
        threads: The most cores to use.
        progress: Show a bar, if standard error is a terminal.
    """
    several = isinstance(sampler, Iterable) and not isinstance(sampler, str)
    asked = list(dict.fromkeys(map(check_name, sampler if several else filter(None, [sampler]))))
    threads = cores() if threads is None else threads
    _check(epsilon, max_iterations, effort, threads)
    settings = Settings(epsilon, int(max_iterations), effort, seed, threads, progress)
    laws: dict[str, Any] = {"between": between, "within": within, "mu": mu, "beta": beta}
    laws["covariance"] = covariance
    if groups is None and icc is None:
        problem = read_problem(
            source, group, response, formula=formula, prior=prior, **laws, **reading
        )
    else:
        others = {"source": source, "group": group, "response": response, **reading}
        others |= {
            "formula": formula,
            "beta": laws.pop("beta"),
            "covariance": laws.pop("covariance"),
        }
        problem = pose(design_data(groups, others.pop("sizes", None), icc, others), prior, **laws)
    check_request(problem.posterior, ess, se or {})
    chosen = starts_by_name(starts, None if initial is None else named_initial(problem, initial))
    try:
        engine = engine_of(problem)
    except InputError as error:
        if ess is not None or se:
            raise InputError(f"{error}; so ess and se cannot be estimated") from None
        return _result(problem, icc, settings, without_chains(str(error), asked, chosen), {})
    check_epsilon(epsilon, problem.posterior.error)
    table = table_of(engine, asked, chosen, settings)
    result = _result(problem, icc, settings, table, in_jags(problem.laws, engine, table))
    if ess is not None or se:
        rng, chain = stream(seed, "precision"), engine.chain(result.sampler)
        precision = draws_needed(problem.posterior, problem.laws, chain, ess, se or {}, rng)
        result = result._replace(precision=precision)
    return result._replace(causes=slow_causes(problem, engine, table, result.needs, settings))
