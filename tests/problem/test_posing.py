"""Which laws, warnings and second posterior a problem gets, with the posterior made up."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import BUGS, groups_of

from vcgibbs.errors import InputError
from vcgibbs.model.data import Columns
from vcgibbs.model.design import CoefficientLaw, Design, Factor
from vcgibbs.model.interface import Summary
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.problem import posing
from vcgibbs.problem.default_prior import default_prior

ROWS = np.arange(12)
A, B, C = (
    Factor(x, list(map(str, np.unique(v))), v)
    for x, v in zip("abc", (ROWS // 6, ROWS // 3, ROWS % 3), strict=True)
)
X = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 4.0])
Y = np.array([3, 7, 7, 3, 3, 7, 3, 3, 7, 7, 7, 3.0])  # with the mean 5 and the sd 2
DESIGN = Design(Y, 100.0, np.c_[np.ones(12), X], ("mu", "beta[x]"), (B,))
GAMMA = VarianceLaw(3, 7)


@pytest.fixture
def posed(monkeypatch):
    """The laws of each posterior that was asked for. The data put everything at 2 to 4."""
    laws_seen = []

    def posterior(source, laws, groups=None):
        laws_seen.append(laws)
        seen = dict.fromkeys([*laws, "between_sd", "within_sd"], Summary(3, 1, 2, 3, 4, 2, 4))
        return SimpleNamespace(reml=lambda: dict.fromkeys(laws, 3.0), summaries=lambda level: seen)

    monkeypatch.setattr(posing, "_posterior", posterior)
    return laws_seen


def test_the_data_alone_are_consulted_only_for_a_prior_in_doubt(posed):
    given = {"within_variance": GAMMA, "beta[x]": CoefficientLaw(5, 1)}
    near = posing.pose_design(DESIGN, given)
    assert posed == [near.laws] == [near.reference | given] and near.reference != near.laws
    assert (near.alone, near.warnings, near.defaults) == (None, [], ("between_variance", "mu"))
    assert near.levels == {"b": B.levels}
    with pytest.raises(InputError, match="this needs one factor, no covariate"):
        _ = near.prior
    assert posing.data_alone(near)["mu"].median == 3 and posed[1:] == [near.reference]
    far = posing.pose_design(DESIGN, given | {"beta[x]": CoefficientLaw(8, 1)})
    (warning,) = far.warnings
    assert "put beta[x] at 3, 5 such sd away" in warning
    assert posing.data_alone(far) is far.alone and posed[2:] == [far.laws, far.reference]


@pytest.mark.parametrize(
    ("centre", "posteriors", "warnings"),
    [(3, 2, 1), (95.6, 2, 1), (95.8, 2, 0), (105, 1, 0), (114.2, 2, 0), (114.4, 2, 1)],
)
def test_a_centred_prior_must_reach_within_three_sds_of_the_responses_mean(
    centre, posteriors, warnings, posed
):
    # The prior itself reaches 3.29 from its centre.
    found = posing.pose_design(DESIGN, {"mu": CoefficientLaw(centre, 1, centred=True)})
    assert len(posed) == posteriors
    assert ["put mu at 105," in each for each in found.warnings] == [True] * warnings


def test_an_exact_fit_borrows_the_given_law_for_its_reference_and_warns(posed):
    exact = DESIGN._replace(y=B.codes**2 + 0.5 * X, x=X[:, None], coefficients=("beta[x]",))
    found = posing.pose_design(exact, {"within_variance": GAMMA})
    assert found.reference == found.laws and found.laws["within_variance"] == GAMMA
    assert [x[:32] for x in found.warnings] == ["Nothing varies within any group,"]
    with pytest.raises(InputError, match="default prior has no scale"):
        posing.pose_design(exact, {"beta[x]": CoefficientLaw(3, 1)})
    with pytest.raises(InputError, match="must keep its variance from 0"):
        posing.pose_design(exact, {"within_variance": VarianceLaw(3, 0)})
    assert posing.pose_design(exact._replace(errors=X), {}).warnings == []


def test_a_fit_that_is_exact_for_want_of_rows_is_not_called_constant(posed):
    full = DESIGN._replace(factors=(Factor("row", list(map(str, ROWS)), ROWS),))
    assert posing.pose_design(full, {}).warnings == []
    with pytest.raises(InputError, match="near a within-group variance of 0"):
        posing.pose_design(full, {"within_variance": VarianceLaw(0, 0)})


def test_one_factor_keeps_its_labels_columns_and_defaults(posed):
    read = {"columns": Columns(("lot",), ("y",)), "dropped": 7, "notes": ("Noted.",)}
    groups = groups_of(Y.reshape(4, 3) + X[:4, None])._replace(**read)
    found = posing.pose(groups)
    assert (found.columns, found.dropped, found.notes) == tuple(read.values())
    assert (found.levels, found.alone, len(posed)) == ({"group": groups.labels}, None, 1)
    between, within, mu0, mu_variance = default_prior(found.data)
    assert list(found.laws.values()) == [between, within, CoefficientLaw(mu0, mu_variance)]
    padded = groups._replace(written=[" a", "b", "c", "d"], ss_within=0.0)
    found = posing.pose(padded, between=[], within="variance ~ inverse-gamma(3, 7)")
    assert (found.levels, found.defaults) == ({"group": padded.written}, ("between_variance", "mu"))
    assert found.reference["within_variance"] == GAMMA and found.alone
    assert [x[:14] for x in found.warnings] == ["Nothing varies"]
    assert posing.pose(found.data, BUGS, mu="normal(3, sd=2)").laws["mu"] == CoefficientLaw(3, 4)
    with pytest.raises(InputError, match="six numbers: a1, b1, a2, b2, mu0, mu_variance; a law"):
        posing.pose(groups, [1, 2])


def test_a_posterior_that_fails_is_explained_by_the_first_conflict(posed, monkeypatch):
    alone = posing._posterior

    def posterior(source, laws, groups=None):
        if groups:
            raise InputError("too far")
        return alone(source, laws)

    monkeypatch.setattr(posing, "_posterior", posterior)
    with pytest.raises(InputError, match=r"^too far\. The prior of the within.* a scale\.$"):
        posing.pose(groups_of(Y.reshape(4, 3) + X[:4, None]), (3, 7, 3, 1e6, 1e3, 1))


def test_each_factor_is_described_against_the_others():
    found = posing._factors(DESIGN._replace(factors=(A, B, C)))
    assert {x: tuple(each.values()) for x, each in found.items()} == {
        "a": (2, ["0", "1"], [], ["c"]),
        "b": (4, list("0123"), ["a"], ["c"]),
        "c": (3, list("012"), [], ["a", "b"]),
    }
    assert posing._some([" a", *"bcdef"]) == list("abcdef")
    assert posing._some(list("abcdefghi")) == list("abcdfghi")
