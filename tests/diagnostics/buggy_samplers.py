"""A Gibbs sampler as a user would write it, for random intercepts, with bugs to switch on.

It takes nothing from the package but its exact starts. Each variance has an inverse-gamma prior,
and the coefficients a flat one.
"""

import numpy as np
import pandas as pd

from vcgibbs.problem.posing import read_problem

BUGS = (
    "stale variance",  # the coefficients are drawn with the last iteration's variances
    "wrong shape",  # a factor's variance loses a degree of freedom
    "residual shape",  # the residual variance loses one for each level of a factor
    "no prior scale",
    "stale effects",  # the intercept is drawn from the last iteration's effects
    "all at once",  # every step reads the last iteration's state
    "mean for draw",  # the intercept is set to its conditional mean
    "no shrinkage",  # the effects' mean ignores their prior
    "narrow effects",  # their standard deviation is a tenth too small
    "centred squares",  # a variance is drawn from its effects' squares about their own mean
    "shared noise",  # two effects share a normal draw
    "last row lost",
)
DESIGNS = {
    "one-way": "y ~ (1|a)",
    "covariates": "y ~ x0 + x1 + (1|a)",
    "nested": "y ~ (1|a/b)",
    "crossed": "y ~ (1|a) + (1|b)",
}


def run(y, x, factors, prior, state, iterations, rng, bug=None, frozen=()):
    """The states, from the start on. Each is (variances, coefficients, effects by factor).

    Args:
        x: By (row, coefficient), with the intercept first.
        factors: Each factor's level in each row.
        prior: The shape and scale of every variance.
        frozen: Of "within", "coefficients" and the first "effect", those that are never drawn.
    """
    if bug == "last row lost":
        y, x, factors = y[:-1], x[:-1], [codes[:-1] for codes in factors]
    shape, scale = prior[0], 0 if bug == "no prior scale" else prior[1]
    members = [np.eye(b.shape[1])[codes] for codes, b in zip(factors, state[2], strict=True)]
    root = np.linalg.cholesky(np.linalg.inv(x.T @ x))

    def residuals(beta, effects):
        return y - beta @ x.T - sum(b @ z.T for b, z in zip(effects, members, strict=True))

    def variance(deviations, lost):
        rate = scale + np.square(deviations).sum(axis=1) / 2
        return rate / rng.gamma(shape + (deviations.shape[1] - lost) / 2, size=len(rate))

    def draw_effects(variances, beta, effects):
        effects, within = list(effects), variances[:, -1:]
        for f, z in enumerate(members):
            totals, sizes = residuals(beta, effects) @ z + effects[f] * z.sum(axis=0), z.sum(axis=0)
            spread = 1 / (1 / variances[:, [f]] + sizes / within)
            mean = totals / sizes if bug == "no shrinkage" else spread * totals / within
            noise = rng.normal(size=mean.shape) * (0.9 if bug == "narrow effects" else 1)
            if bug == "shared noise":
                noise[:, 1] = noise[:, 0]
            effects[f] = mean + np.sqrt(spread) * noise
        return effects

    def draw_variances(beta, effects):
        if bug == "centred squares":
            own = [b - b.mean(axis=1, keepdims=True) for b in effects]
        else:
            own = effects
        between = [variance(b, bug == "wrong shape") for b in own]
        lost = effects[0].shape[1] if bug == "residual shape" else 0
        return np.column_stack([*between, variance(residuals(beta, effects), lost)])

    def draw_coefficients(variances, beta, effects):
        """Given the effects; and then the intercept, given its sums with the first factor's."""
        if x.shape[1] > 1:
            noise = np.sqrt(variances[:, -1:]) * rng.normal(size=beta.shape) @ root.T
            beta = beta + residuals(beta, effects) @ x @ root @ root.T + noise
        means = beta[:, :1] + effects[0]
        sd = np.sqrt(variances[:, 0] / means.shape[1]) * (bug != "mean for draw")
        mu = rng.normal(means.mean(axis=1), sd)[:, None]
        return np.hstack([mu, beta[:, 1:]]), [means - mu, *effects[1:]]

    states = [state]
    for _ in range(iterations):
        old_variances, beta, old_effects = states[-1]
        effects = draw_effects(old_variances, beta, old_effects)
        if "effect" in frozen:
            effects[0][:, 0] = old_effects[0][:, 0]
        variances = draw_variances(beta, old_effects if bug == "all at once" else effects)
        if "within" in frozen:
            variances[:, -1] = old_variances[:, -1]
        if "coefficients" not in frozen:
            given = old_variances if bug in ("stale variance", "all at once") else variances
            if bug in ("stale effects", "all at once"):
                new, _ = draw_coefficients(given, beta, old_effects)
                beta, effects = new, [effects[0] + beta[:, :1] - new[:, :1], *effects[1:]]
            else:
                beta, effects = draw_coefficients(given, beta, effects)
        states.append((variances, beta, effects))
    return states


def simulated(design, rng):
    """A model as `audit` takes it, its problem, and the rows and prior as `run` takes them."""
    K, M, J = rng.integers([5, 3, 2], [13, 6, 5])
    a, b, _ = np.indices((K, M, J)).reshape(3, -1)
    factors = {"nested": [a, a * M + b], "crossed": [a, b]}.get(design, [a])
    covariates = rng.normal(rng.choice([0, 3]), size=(len(a), 2 * (design == "covariates")))
    y = 10 + covariates.sum(axis=1) + rng.normal(size=len(a))
    for codes in factors:
        y += rng.choice([0.3, 1, 2]) * rng.normal(size=codes.max() + 1)[codes]
    frame = pd.DataFrame(covariates).add_prefix("x").assign(y=y, a=a, b=b)
    prior = float(rng.choice([1.5, 3])), float(rng.choice([0.5, 2]))
    model = {"source": frame, "formula": DESIGNS[design], "prior": (*prior, *prior, 0, np.inf)}
    rows = y, np.column_stack([np.ones(len(y)), covariates]), factors
    return model, read_problem(**model), rows, prior


def from_exact_starts(problem, rows, prior, chains, iterations, rng, **options):
    """Draws by (chain, draw, parameter), and effects by factor as the posterior has them."""
    posterior, count = problem.posterior, len(rows[2]) + 1
    start = posterior.draw(chains, rng)
    effects = list(posterior.draw_effects(start, rng).values())
    are_means = start.shape[1] == 3 and count == 2
    if are_means:
        effects = [effects[0] - start[:, 2:]]
    state = start[:, :count], start[:, count:], effects
    states = run(*rows, prior, state, iterations, rng, **options)
    draws = np.stack([np.hstack(each[:2]) for each in states], axis=1)
    saved = {
        factor: np.stack([each[2][f] for each in states], axis=1) + are_means * draws[..., -1:]
        for f, factor in enumerate(problem.levels)
    }
    return draws, saved
