from vcgibbs.studies.declare import Study

STUDY = Study(
    title="The law of the mixing time",
    position=10,
    method="An iteration reads the K group effects only through a few sums whose law is known, so "
    "we can run it at the same cost for any K. Each chain runs beside a partner drawn from the "
    "exact posterior. The share of pairs that have not met bounds the distance from above, and a "
    "set learned on other chains bounds it from below. The two bounds bracket the mixing time in "
    "each cell of a grid of K and J. The closed form treats the chain as a normal cloud about the "
    "sampler's noise-free path. It is the later of two times: for that path to reach the "
    "posterior's centre, which is log K / (2 log(1/ρ)) plus a term that depends on the start and "
    "the distance; and for the cloud to spread to the "
    "posterior's width, which for a distance of 0.01 is 1.59 / log(1/ρ).",
)
