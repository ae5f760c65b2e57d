from vcgibbs.studies.declare import Study

STUDY = Study(
    title="After burn-in",
    position=60,
    method="Chan and Geyer say when an average over a chain has a normal limit, and what its "
    "variance is. The test suite holds their statements against known answers. Here we count "
    "how often a 95% error bar from the Gibbs sampler holds the exact posterior mean.",
)
