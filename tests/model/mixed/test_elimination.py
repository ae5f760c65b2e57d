"""The likelihood of any design, against dense matrices."""

import numpy as np
import pytest
from model.mixed import slopes

from vcgibbs.model.mixed.elimination import in_bulk, patterns_of, point_by_point
from vcgibbs.model.mixed.layout import layout_of
from vcgibbs.model.mixed.structure import Structure


@pytest.mark.parametrize(
    ("written", "levels", "known"),
    [
        ("1|a", (7, 2, 2), False),
        ("1|a", (7, 2, 2), True),
        ("1|a 1|b", (4, 3, 2), True),
        ("1|a 1|b 1|c", (4, 3, 5), False),
        ("1|a 1|c", (65, 2, 60), False),
        ("1|a 1|b 1|c", (32, 3, 60), True),
        ("1xz|a", (30, 2, 2), False),  # some levels have fewer rows than columns
        ("1x|a 1|b", (5, 3, 2), False),
        ("1|a 1z|b", (5, 3, 2), True),
        ("x|a 1|a 1x|b", (12, 2, 2), False),
        ("1x|a 1z|c w|c", (9, 2, 3), False),
        ("1z|a 1x|b 1x|c", (30, 2, 20), True),
        ("1x|a 1z|b 1w|d", (6, 2, 2), False),
    ],
)
def test_both_methods_give_the_determinant_and_the_cross_products(written, levels, known, rng):
    design = slopes.with_slopes(rng, written, 70, levels, known)
    layout, widths = layout_of(design), tuple(len(term.columns) for term in design.terms)
    structure = Structure(widths, (None,) * len(widths), tuple(map(np.eye, widths)))
    anchor = rng.uniform(0.3, 3, structure.columns + structure.correlations)
    basis, shifts = rng.normal(size=(3, 3)), rng.normal(size=(len(anchor), 5))
    roots = [root.transpose(2, 0, 1) for root in structure.roots(anchor[:, None] * np.exp(shifts))]
    if known:  # a row of the median error has a variance of 1
        design = design._replace(errors=design.errors / np.median(design.errors))
    v = slopes.covariance(design, [root @ root.mT for root in roots], np.ones(5))
    columns = np.column_stack([design.x, design.y]) @ basis
    for likelihood in (
        in_bulk(layout, patterns_of(layout), structure),
        point_by_point(layout, structure),
    ):
        log_det, cross, _ = likelihood(anchor, basis)(shifts)
        assert np.ptp(log_det - np.linalg.slogdet(v)[1]) < 1e-9
        assert cross.transpose(2, 0, 1) == pytest.approx(columns.T @ np.linalg.solve(v, columns))
