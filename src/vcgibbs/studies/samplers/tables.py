from vcgibbs.studies.columns import bracket, exact, interval, key
from vcgibbs.studies.declare import Table

RATIO = "The data's ANOVA estimate of σθ² / σe², which is below 0 if u > 1"
LINE = {
    "prior": key("Of σθ²: inverse gamma (2, 1), or flat in σθ. The rest is (2, 1, 0, 100)"),
    "case": key("The collapsed start at a variance ratio of 1, or the dispersed start at this u"),
    "sampler": key(),
    "derived, log_factor": exact(
        "The derived order is K to this power, times log K if there is a factor"
    ),
}
TABLES = {
    "sampler_map": Table(
        "Iterations to a distance of 0.01 for each sampler, cell and start, under the config's "
        "prior. Starts that cannot run under it are left out.",
        {
            "sampler, K, J, start": key(),
            "ratio": key(RATIO),
            "v1, v2, u": exact(),
            "lower, upper": bracket(),
            "predicted": exact(
                "The closed form: the later of the times to arrive and to spread. Blank past "
                "map.max_iterations"
            ),
            "path_alone": exact("The time to arrive, from the noise-free path"),
            "rho": exact(
                "ρ, the rate of this sampler's slowest direction at the posterior's centre"
            ),
            "status": exact("measured; censored (no upper end); or not run, as too slow (no ends)"),
            "logarithmic": exact("Whether the derived order is at most log K"),
            "near_normal": exact(
                "Whether the posterior tends to a normal law, as the closed form needs"
            ),
            "passes": exact(
                "The work of an iteration for a sampler that stores its effects: one pass over "
                "them for each step, and one to draw them"
            ),
        },
    ),
    "growth_times": Table(
        "Iterations to a distance of 0.01 where the three-block sampler needs a power of K. A "
        "line stops where it would pass map.max_iterations.",
        {
            **LINE,
            "K": key(),
            "J, v1, v2, u, start": exact(),
            "ratio": exact(RATIO),
            "lower, upper": bracket(),
        },
    ),
    "exponents": Table(
        "The power of K at which each line of growth_times grows, derived and measured.",
        {
            **LINE,
            "exponent, low, high": interval(
                "The slope of log time on log K, with any derived factor of log K taken out, and "
                "its range over all times in the brackets",
                slack=0.02,
            ),
            "from_K, to_K": exact("The K over which it is fitted"),
        },
        summary=True,
        headings={"log_factor": "× log K", "exponent": "measured"},
    ),
    "sensitivity": Table(
        "The three-block sampler at a variance ratio of 1, as one number of the prior "
        "(2, 1, 2, 1, 0, 100) changes.",
        {
            "family, value": key("The number that is changed, and its value"),
            "K": key(),
            "J, start": exact(),
            "lower, upper": bracket(),
        },
    ),
}
