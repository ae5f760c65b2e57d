from vcgibbs.studies.declare import Study

STUDY = Study(
    title="A second factor, a covariate, or random slopes",
    position=35,
    method="Rosenthal warns against expecting his order for models with more complicated "
    "dependence. A balanced design splits into the lines of its analysis of variance, so an "
    "iteration again costs the same for any number of levels. A nested design has K groups of M "
    "subgroups of J observations, so that a group has M children and a subgroup J. A crossed one "
    "has K × M cells of J. Their sums of squares "
    "have the expected values, and every variance is sampled. The by-factor sampler, of "
    "Papaspiliopoulos, Roberts and Zanella, draws the coefficients as a block with each factor in "
    "turn. They, and Zanella and Roberts, gave the rates for known variances.",
    references=(
        "Papaspiliopoulos, O., Roberts, G. O. and Zanella, G. (2020). Scalable inference for "
        "crossed random effects models. arXiv:1803.09460. The source of the by-factor sampler, and "
        "of rates for crossed factors with known variances; we have read its abstract and opening.",
        "Zanella, G. and Roberts, G. O. (2021). Multilevel linear models, Gibbs samplers and "
        "multigrid decompositions. arXiv:1703.06098. Rates for nested factors with known "
        "variances; we have read its abstract.",
    ),
)
