from vcgibbs.studies.columns import bracket, exact, except_in, interval, key, near, upper_end
from vcgibbs.studies.declare import Table

DESIGN = {
    "design": key("The name of the config's sweep; one that begins with fresh is drawn at random"),
    "d, correlation": key(
        "A group's effects, of which d − 1 are slopes, and the true correlation of any two"
    ),
    "variances": key("The true ones, with spaces between; the residual one is last", seeded=True),
    "seeded": exact("Whether the design or its data come from the seed: it is fresh, or thinned"),
}
TABLES = {
    "designs": Table(
        "Iterations to a distance of 0.01 for each design, sampler and start.",
        {
            **DESIGN,
            "K, M": key(
                "The levels of the two factors. If nested, M is in each group; with one factor it "
                "is 1",
                seeded=True,
            ),
            "J": key("The observations in each of the smallest groups", seeded=True),
            "sampler, start": key(),
            "lower, upper": bracket(),
            # Both are taken at a centre that is the mean of 4,000 draws.
            "predicted": near("The closed form; blank past 5,000", relative=0.02, absolute=1),
            "rho": except_in(
                near(
                    "ρ, the rate of this sampler's slowest direction at the posterior's centre",
                    absolute=0.005,
                ),
                # On a thinned design the gap's ratio has not settled by the time that it is read.
                {"seeded": near(absolute=0.1)},
            ),
            "status": exact("measured; censored (no upper end); or not run, as too slow (no ends)"),
            "order": exact(
                "1 + log(the most levels of a factor) / log(the fewest children of a level). With "
                "slopes those children are the smaller of J / d and half the least eigenvalue of "
                "Z′Z Σ / σe², and it is blank if that is below 2"
            ),
            "passes": exact(
                "Passes over the data that a sampler which stores its effects makes in one "
                "iteration"
            ),
            "work": upper_end("Those that it makes by the upper end"),
        },
        seeded="seeded",
    ),
    "design_growth": Table(
        "How the time from the dispersed start grows along each line of designs.",
        {
            **DESIGN,
            "sampler": key(seeded=True),
            "line": key("What is held fixed", seeded=True),
            "fit": key(
                "The slope of the time on the order, for K ≥ 10⁴; or the power of K or J, over all "
                "of a line's cells that were run",
                seeded=True,
            ),
            "points": exact("The sizes in the fit, which are at least four"),
            "first, last": exact("Their range"),
            "slope, low, high": interval(
                "The fit, and its range over all times in the brackets", slack=0.05
            ),
        },
        seeded="seeded",
    ),
}
