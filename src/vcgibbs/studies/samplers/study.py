from vcgibbs.studies.declare import Study

STUDY = Study(
    title="Which sampler, and where the logarithm stops",
    position=30,
    method="Each named sampler is run, where feasible, from three starts, on balanced data whose "
    "sums of squares "
    "have their expected values. What matters most is u, the share of the spread between group "
    "means that noise explains: about 1 / (1 + J × variance ratio). It is 1 if the groups do not "
    "differ, and above 1 if their means are closer than chance would have them. A far start is "
    "any but the warm one. Times are 99% brackets on the iterations to a distance of 0.01. With "
    "one factor, work is counted in passes over the effects: four an iteration, or six with "
    "interweaving. The powers of K are derived by approximation, not proved.",
    references=(
        "Ascolani, F. and Zanella, G. (2024). Dimension-free mixing times of Gibbs samplers for "
        "Bayesian hierarchical models. arXiv:2304.06993. We have read a transcription of its "
        "theorems, on warm starts.",
        "Yu, Y. and Meng, X.-L. (2010). To center or not to center: that is not the question. The "
        "source of interweaving; we have read the preprint's abstract.",
    ),
)
