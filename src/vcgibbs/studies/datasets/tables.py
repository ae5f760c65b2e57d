from vcgibbs.samplers.one_way.names import ONE_WAY_SAMPLERS
from vcgibbs.studies.columns import bracket, exact, key, near, upper_end
from vcgibbs.studies.declare import Table

PAPERS = "three_block"
OTHERS = [*(name for name in ONE_WAY_SAMPLERS if name != PAPERS), "by_factor"]
NAMES = {"dataset, prior": key("Their names in the config")}
PRIOR = {"a1, b1, a2, b2, mu0, mu_variance": exact("The prior's six numbers, where it has them")}
TABLES = {
    "datasets": Table(
        "Iterations to a distance of 0.01 for each data set and prior, from the slowest start.",
        {
            **NAMES,
            "groups, observations, dropped": exact(
                "The first factor's levels, the rows used, and those left out for a gap"
            ),
            "lower, upper": bracket(),
            ", ".join(OTHERS): upper_end(
                "The upper end for that sampler; blank if it was too slow, or for by_factor if "
                "there is one factor"
            ),
            "only_starts": exact("The starts tried, unless they were all that the prior allows"),
            "formula": exact("The model, unless it has one factor alone"),
            "published": exact("Iterations that Cowles and Rosenthal's bound asks for"),
            "upper_from_published_start": upper_end("The upper end from the start of that bound"),
            "theorem": near("Iterations that Rosenthal's theorem asks for", relative=0.25),
            "theorem_status": exact("Whether it gives a number, or why not"),
        },
        summary=True,
        headings={
            "dataset": "data set",
            "lower": "three-block, at least",
            "upper": "three-block, at most",
            "two_block": "two-block, at most",
            "mu_plus_b": "mu + b[g], at most",
            "non_centred": "non-centred, at most",
            "interweaved": "interweaved, at most",
            "by_factor": "by factor, at most",
            "published": "published bound",
            "upper_from_published_start": "ours from its start, at most",
        },
    ),
    "published_bounds": Table(
        "Published burn-ins for Dyestuff, to a distance of 0.01, beside our bracket for the same "
        "sampler, prior and start.",
        {
            **PRIOR,
            "dataset": key("Its name in the config"),
            "source, method": key("Whose bound, and of what kind"),
            "iterations": exact(
                "What it asks for. Those of Cowles and Rosenthal's bound are our solutions of its "
                "two forms"
            ),
            "lower, upper": bracket(),
        },
        summary=True,
        headings={"dataset": "data set", "iterations": "asks for"},
    ),
    "dataset_starts": Table(
        "The three-block sampler's iterations to a distance of 0.01, from each start.",
        {
            **NAMES,
            "start": key(),
            **PRIOR,
            "between, within, mu, beta, covariance": exact("The laws of the prior, as text"),
            "lower, upper": bracket(),
        },
    ),
}
