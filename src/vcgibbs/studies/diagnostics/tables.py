from vcgibbs.studies.columns import (
    bracket,
    count,
    descriptive,
    exact,
    interval,
    key,
    share,
    sometimes_blank,
)
from vcgibbs.studies.declare import Table

TABLES = {
    "diagnostics": Table(
        "When each diagnostic first says that the chains have converged, beside the iterations "
        "that they need to reach a distance of 0.01.",
        {
            "case": key("Its name, as in docs/audit.md"),
            "trap": exact("What the case has that could fool a diagnostic"),
            "sampler, start": exact(),
            "method": key("rank_rhat (with its ESS rule), nested_rhat, l_lag or audit"),
            "runs": exact("Independent uses of the method"),
            "passed": count("Those that passed by 65,536", of="runs"),
            # Of a few runs, whose lengths can be a hundredfold apart.
            "iterations, earliest, latest": descriptive(
                "The median, least and greatest length of run at the first pass; blank if none by "
                "65,536"
            ),
            # That case has barely the work for an upper end.
            "lower, upper": sometimes_blank(bracket(), "trap == 'slow effects'"),
            "false_pass": share("The share of runs that passed before the bracket", of="runs"),
            "far_pass": share(
                "The share that passed while the distance was still above 0.1", of="runs"
            ),
            "distance, aim": exact(
                "The error that the method should rule out: in a parameter's probability, in its "
                "mean (in posterior standard deviations), or in total variation"
            ),
            "missed": share("The share of runs that passed with a larger error", of="runs"),
            "low, high": interval("Exact 95% limits on that share", slack=0.15),
        },
        summary=True,
        headings={
            "false_pass": "too early",
            "far_pass": "far too early",
            "missed": "missed its aim",
        },
    ),
    "audit_calibration": Table(
        "The audit's verdicts on stationary chains, for posteriors drawn from the seed.",
        {
            "case": key("The posterior's number"),
            "design": exact(
                "One factor, with or without covariates; or two, nested or crossed, perhaps with "
                "their interaction"
            ),
            "K, J": exact("The first factor's levels, and the observations in a cell"),
            "ratio, prior": exact(
                "That factor's true variance over the residual one, and the prior"
            ),
            "parameters": exact("The number of variances and coefficients"),
            "sampler": key("The sampler's name, or exact for 4 × 2,000 independent draws"),
            "audits": exact(
                "For a sampler, one each of 1 × 2,000, 4 × 250, 4 × 2,000, 32 × 100 and 500 × 20 "
                "draws"
            ),
            "consistent, inconclusive, inconsistent": count(
                "The audits with that verdict", of="audits"
            ),
        },
        seeded="case.notna()",
    ),
}
