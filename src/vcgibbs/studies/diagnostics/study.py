from vcgibbs.studies.declare import Study

STUDY = Study(
    title="Convergence diagnostics",
    position=50,
    method="Where the posterior is exact and the mixing time is bracketed, a diagnostic can be "
    "marked. Our audit compares draws with the exact posterior. The L-lag bound is from coupled "
    "chains, and scattered starts differ from chain to chain. Each run is doubled in length until "
    "the method first says that it has converged. Each method is then held to its own aim, an "
    "error that its sample size rules out with 99% confidence: in any probability, for rank R-hat "
    "with its effective sample size (ESS) of 400 and for our audit; in the mean, for nested "
    "R-hat; in total variation (0.033), for the L-lag bound. "
    "Nested R-hat is scored only from the "
    "scattered starts that it requires, on 16 superchains of 128 chains, with its authors' "
    "threshold of 1.0039. Separately, the audit is given stationary chains, on posteriors that it "
    "was not tuned on.",
    story=("diagnostics",),
    on_request=True,
    references=(
        "Margossian, C. C., Hoffman, M. D., Sountsov, P., Riou-Durand, L., Vehtari, A. and Gelman, "
        "A. Nested R-hat: assessing the convergence of Markov chain Monte Carlo when running many "
        "short chains. arXiv:2110.13017. We use ArviZ's implementation.",
        "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021). "
        "Rank-normalization, folding, and localization: an improved R-hat for assessing "
        "convergence of MCMC. arXiv:1903.08008. We use ArviZ's implementation.",
    ),
)
