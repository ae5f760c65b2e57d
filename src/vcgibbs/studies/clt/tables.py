from vcgibbs.studies.columns import count, estimate, exact, interval, key, near, share
from vcgibbs.studies.declare import FEW_GROUPS, Table

TABLES = {
    "coverage": Table(
        "How often an error bar holds the exact posterior mean.",
        {
            "case, parameter": key("The data and prior, and what is estimated"),
            "recommended": key("Whether the run is as long as we recommend", seeded=True),
            "fresh": exact(
                "Whether the data were drawn from the seed, after the length's rule was fixed"
            ),
            "K, J": exact(),
            "draws": near("The length of a run", relative=1),
            "runs": exact("The number of runs"),
            "nominal": exact("The share of intervals that should cover"),
            "coverage": share("The share that did", of="runs"),
            "low, high": interval("95% limits on the coverage", slack=0.05),
            "clt_applies": exact("Whether the parameter's posterior variance is finite"),
            "no_error_bar": count("Runs that gave none, which count as misses", of="runs"),
        },
        seeded="fresh",
    ),
    "eigenvalues": Table(
        "The sampler's leading eigenvalue, for each cell's first data set.",
        {
            "K, J, ratio": key(),
            # The error is itself an estimate, from eight batches.
            "eigenvalue, se": estimate(
                "On linear functions of the two log variances and μ, and its standard error",
                relative=0.01,
                absolute=2e-7,
            ),
            "rho": exact(seeded=True),
        },
        seeded=FEW_GROUPS,
    ),
    "finite_spectra": Table(
        "Chains whose transition operators are known.",
        {
            "chain": key("Its name"),
            "reversible": exact("Whether it is reversible"),
            "radius, norm": exact("The operator's spectral radius and norm"),
            "condition_10": exact("The infimum in Chan and Geyer's condition (10)"),
        },
    ),
}
