"""Priors in words: reading them, and the default."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import BUGS, DYESTUFF

from vcgibbs.errors import InputError
from vcgibbs.model.data import balanced
from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.laws import as_one_way, coefficient_law, law_text, resolve, variance_law
from vcgibbs.model.one_way.marginals import log_marginals, probability_below
from vcgibbs.model.one_way.summaries import summarise
from vcgibbs.model.prior import as_priors, prior_centre
from vcgibbs.model.simulate import simulate
from vcgibbs.problem.description import describe
from vcgibbs.problem.posing import pose

SPELLINGS = {
    "sd ~ half-cauchy(25)": [
        "half-cauchy(25)",
        "sigma ~ HalfCauchy(beta=25)",
        "sd ~ cauchy(0, 25);",
        "SD~half_t(1, 25)",
        "sd ~ dt(0, 0.0016, 1) T(0,)",
        "sd ~ dt(0, pow(25, -2), 1) T(0,)",
        "sd ~ dt(0, 1/625, 1)T(0, )",
        "sd ~ dt(0, 1/(25^2), 1) I(0,)",
        "sd ~ dt(mu=0, tau=25^-2, k=1)",
        "sd ~ cauchy(0, sqrt(625)) T[0,];",
        "dt(0, pow(25, pow(4, 1/2) * -1), k=1)T(0,)",
    ],
    "sd ~ half-t(3, 50)": [
        "sd ~ student_t(3, 0, 50)",
        "HalfStudentT(nu=3, sigma=50)",
        " Standard  Deviation\t~ Half_Student-T(3,\nSIGMA = 50) I[0 , ]",
        "Half t(3, 50) T(0,)",
        "sd ~ t(3, 0, 50)",
        "half-t(scale=50, df=3)",
    ],
    "sd ~ half-normal(50)": [
        "sd ~ normal(0, 50)",
        "half normal(sd=50)",
        "HalfNormal(tau=1/2500)",
        "sd ~ dnorm(0, precision=4e-4) T(0,)",
    ],
    "sd ~ exponential(mean=50)": [
        "sd ~ exponential(rate=0.02)",
        "sd ~ dexp(0.02)",
        "sd ~ Exponential(lam=1/50)",
    ],
    "sd ~ uniform(2, 100)": ["sd ~ dunif(2, 100)", "sd ~ Uniform(upper=100, lower=2)"],
    "variance ~ inverse-gamma(2, 4)": [
        "precision ~ gamma(2, 4)",
        "precision ~ dgamma(2, scale=0.25)",
        "var ~ inv_gamma(2, 4)",
        "σ²~InvGamma(alpha=2,beta=4)",
    ],
    "variance ~ inverse-gamma(0, 0)": ["1/variance", "variance ~ 1/variance", "sd ~ jeffreys"],
    "sd ~ flat": [
        "variance ~ inverse-gamma(-0.5, 0)",
        "sd ~ uniform(0, inf)",
        "sd ~ dflat() T(0, );",
    ],
}


@pytest.mark.parametrize("plain", SPELLINGS)
def test_spellings(plain):
    assert {law_text(variance_law(text)) for text in [plain, *SPELLINGS[plain]]} == {plain}


def test_the_laws_of_mu():
    texts = ["normal(3, sd=2)", "mu ~ N(mean=3, variance=4)", "dnorm(3, precision=0.25)"]
    texts += ["dnorm(3, tau=1/4)"]
    assert {coefficient_law(text) for text in texts} == {CoefficientLaw(3, 4)}
    texts = ["student_t(1, 3, 2)", "cauchy(3, 2)", "dt(3, pow(2, -2), 1)"]
    assert {coefficient_law(text) for text in texts} == {CoefficientLaw(3, 4, freedom=1)}
    assert coefficient_law("flat").variance == np.inf


@pytest.mark.parametrize(
    ("part", "text", "cause"),
    [
        ("between", "sd ~ exponential(50)", r"exponential\(mean=\) or exponential\(rate=\)"),
        ("between", "uniform(0, 100)", "begin with 'sd ~'"),
        ("between", "tau ~ dgamma(1, 1)", "begin with 'sd ~'"),
        ("between", "variance ~ uniform(0, 100)", "choose from"),
        ("between", "sd ~ lognormal(0, 1)", "choose from"),
        ("between", "sd ~ dnorm(0, 0.01)", "precision="),
        ("between", "sd ~ normal(1, 2)", "location must be 0"),
        ("between", "sd ~ half-t(3)", r"half-t\(df, scale\)"),
        ("between", "half-cauchy(scale=1, scale=2)", "twice"),
        ("between", "half-cauchy(25", "write a law"),
        ("between", "a ~ b ~ half-cauchy(25)", "write a law"),
        ("between", "half-cauchy(25) x", "write a law"),
        pytest.param("between", f"half-cauchy({'1*' * 5000}1)", "write a law", id="long"),
        ("between", "half-t(3, 0, 5, 7)", r"half-t\(df, scale\)"),
        ("between", "half-t(3, df=5)", r"half-t\(df, scale\)"),
        ("between", "half-t(3, 5, rate=2)", r"half-t\(df, scale\)"),
        ("mu", "normal(sigma=1, mu=2, std=3)", "sd is given twice"),
        ("within", "half-normal(-1)", "positive"),
        ("within", "sd ~ uniform(5, 5)", "below the upper"),
        ("between", "inv_gamma(2, 1)", "on the variance. Then begin with 'variance ~'.*brms"),
        ("between", "sd ~ inv_gamma(2, 1)", "On the sd.* not covered"),
        ("between", "sd ~ normal(0, 5) T(0, 10)", "only truncation"),
        ("between", "sd ~ normal(0, 5) T(1,)", "only truncation"),
        ("between", "half-normal(9^9^9^9)", "not a number"),
        ("between", "half-normal(exit(1))", "not a number"),
        ("mu", "normal(0, sd=10) T(0,)", "truncated"),
        ("mu", "dnorm(0, tau=1) I(,5)", "truncated"),
        ("mu", "half-normal(10)", "choose from"),
        ("mu", "half-cauchy(0, 10)", "choose from"),
        ("within", 25, "write a law"),
        ("mu", "normal(0, 1e-6)", "sd=.*variance=.*precision="),
        ("mu", "gamma(1, 1)", "choose from"),
    ],
)
def test_a_doubtful_law_is_refused_by_name(part, text, cause):
    with pytest.raises(InputError, match=f"{part} prior .*{cause}"):
        pose(DYESTUFF, **{part: text})


WORDS = ["sd ~ ", "precision~", "half-t", "normal", "uniform", "gamma", "ig", "dexp", "flat", "("]
WORDS += [")", ",", "0", "-1", "2", "1e200", "inf", "sd=", "scale=", "rate=", "/", "^", "pow("]
WORDS += ["T(0,)"]


@given(st.lists(st.sampled_from(WORDS), max_size=8).map("".join) | st.text(max_size=20))
def test_any_text_is_a_law_or_an_input_error(text):
    try:
        law = variance_law(text)
    except InputError:
        return
    assert variance_law(law_text(law)) == pytest.approx(law)


def test_the_centre_is_the_median_or_where_jags_starts():
    medians = {
        "half-t(3, 2)": stats.t(3, scale=2).ppf(0.75),
        "half-normal(2)": stats.halfnorm(scale=2).median(),
        "sd ~ exponential(mean=2)": stats.expon(scale=2).median(),
        "sd ~ uniform(1, 4)": 2.5,
        "precision ~ gamma(2, 18)": 3,
    }
    for text, sd in medians.items():
        assert prior_centre(variance_law(text)) == pytest.approx(sd**2)
    assert np.isnan(prior_centre(variance_law("sd ~ flat")))


def test_words_come_before_numbers_and_numbers_before_the_default():
    def prior_of(problem):
        return as_one_way(*problem.laws.values())

    default, bugs, law = prior_of(pose(DYESTUFF)), as_priors(BUGS), variance_law("half-cauchy(25)")
    assert prior_of(pose(DYESTUFF, BUGS, between="half-cauchy(25)")) == bugs._replace(between=law)
    partly = pose(DYESTUFF, {"a2": 0.001, "b2": 0.001})
    assert prior_of(partly) == default._replace(within=bugs.within)
    assert partly.default_parts == ("between", "mu")
    for keys, cause in ({"a1": 1}, "a1 and b1"), ({"sigma": 1}, "unknown key 'sigma'"):
        with pytest.raises(InputError, match=cause):
            pose(DYESTUFF, keys)
    with pytest.raises(InputError, match="give within"):
        resolve({"between": "half-cauchy(1)"})


def test_the_json_prior_can_be_given_again():
    problem = pose(DYESTUFF, mu="flat")
    printed = describe(problem)["prior"]
    assert [printed[name] for name in ("a1", "b1", "a2", "mu_variance")] == [None, None, 0.01, None]
    assert describe(pose(DYESTUFF, printed))["prior"] == pytest.approx(printed)


def test_the_default_of_version_0_1_is_one_option_away():
    law = f"variance ~ inverse-gamma(0.01, {0.01 * 56357.5 / 30})"
    printed = describe(pose(DYESTUFF, between=law))["prior"]
    before = [0.01, 18.785833333333333, 0.01, 24.5125, 1527.5, 43298333.33333333]
    assert list(printed.values())[:6] == pytest.approx(before, rel=1e-14)


@pytest.mark.parametrize(
    ("groups", "sizes", "between", "other"),
    [
        (40, [1, 5000], 0.0002, "variance ~ inverse-gamma(0.01, 0.005)"),  # a floor
        (5000, [5], 0.0005, "variance ~ inverse-gamma(0.01, 0.002)"),
    ],
)
def test_the_default_covers_a_small_variance(groups, sizes, between, other, rng):
    def covered(runs, law):
        count = 0
        for _ in range(runs):
            posterior = pose(
                simulate(groups, sizes, between, 1, 0, rng), between=law
            ).posterior.exact
            truth = np.log(between / posterior.model.unit**2 / posterior.mesh.anchor.between)
            count += 0.025 < probability_below(log_marginals(posterior)[0], truth) < 0.975
        return count >= stats.binom.ppf(0.001, runs, 0.95)

    assert covered(25, None)
    assert not covered(6, other)


def test_the_default_does_not_trust_the_spread_of_three_groups():
    # If σθ² is large, the means' sum of squares over it is χ²(2), which gives the exact coverage.
    def coverage(law):
        summary = summarise(pose(balanced(3, 5, 1e-6, 1 / 3), between=law).posterior.exact)
        _, _, lower, _, upper, *_ = summary["between_variance"]
        return stats.chi2(2).cdf(1 / lower) - stats.chi2(2).cdf(1 / upper)

    assert coverage(f"half-t(3, {3**-0.5})") < 0.85 < 0.9 < coverage(None)
