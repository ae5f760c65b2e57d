from vcgibbs.studies.declare import Study

STUDY = Study(
    title="Published data sets",
    position=40,
    method="The same measurement on each data set that the config names, by the code that the "
    "command vcgibbs burnin runs, with every sampler named. "
    "The prior named default is that command's, with half-t laws on the standard deviations and "
    "scales from the data. Under it a chain never leaves equal effects, so the starts collapsed "
    "and zeros, which can be the slowest, are not tried. The references credit the bundled data; "
    "dyestuff2 is constructed, not observed. "
    "We know Cowles and Rosenthal's bound as a formula, from others' code, and solve it "
    "ourselves for the iterations.",
    references=(
        "Belenky, G. and others (2003). Journal of Sleep Research 12. The source of the bundled "
        "sleepstudy, which we took from the R package lme4.",
        "Box, G. E. P. and Tiao, G. C. (1973). Bayesian Inference in Statistical Analysis. The "
        "source of the bundled dyestuff, which is Davies's yields, and of dyestuff2, which they "
        "constructed.",
        "Davies, O. L. and Goldsmith, P. L. (1972). Statistical Methods in Research and "
        "Production. The source of the bundled penicillin and pastes, which we took from the R "
        "package lme4.",
        "Jones, G. L. and Hobert, J. P. (2004). Sufficient burn-in for Gibbs samplers for a "
        "hierarchical random effects model. Annals of Statistics 32, 784–817. The source of the "
        "bundled jones_hobert and its prior.",
        "Lyles, R. H., Kupper, L. L. and Rappaport, S. M. (1997). The source of the exposure data "
        "that the bundled styrene summarises.",
        "Cowles, M. K. and Rosenthal, J. S. (1998). A simulation approach to convergence rates for "
        "Markov chain Monte Carlo algorithms. Statistics and Computing 8, 115–124. We know its "
        "bound only from the code of Sixta, Rosenthal and Brown.",
        "Sixta, S., Rosenthal, J. S. and Brown, A. Estimating MCMC convergence rates using common "
        "random number simulations. arXiv:2309.15735, with code at sixter/CommonRandomNumber.",
    ),
)
