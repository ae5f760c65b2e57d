"""Coverage and leave-one-out, in full, for each kind of model."""

import numpy as np
import pytest
from prediction_cases import MODELS, check_coverage, coverages, loo_scores


@pytest.mark.parametrize("formula", MODELS)
def test_intervals_cover_on_fresh_data(formula):
    shares = coverages(formula, 30, 0.9, np.random.default_rng(2))
    print(formula, shares.agg(["mean", "sem"]).round(3).to_string(), sep="\n")
    check_coverage(shares, 0.9)


@pytest.mark.parametrize("formula", MODELS)
def test_loo_agrees_with_refitting_without_each_row(formula):
    scores, in_sample = loo_scores(formula, list(range(25)))
    print(formula, np.abs(scores).max().round(1), np.abs(in_sample).max().round(1))
    assert np.abs(scores).max() < 4.5 < np.abs(in_sample).max()
