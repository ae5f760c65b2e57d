"""The likelihood of any design, against dense matrices."""

import numpy as np
import pytest
from model.mixed.cases import products, random_design
from scipy import sparse

from vcgibbs.model.mixed import elimination
from vcgibbs.model.mixed.elimination import layout_of, longest_chain


def reduced(design):
    return layout_of(design, longest_chain(design))


@pytest.mark.parametrize("method", [elimination.in_bulk, elimination.point_by_point])
@pytest.mark.parametrize(
    ("shape", "levels", "known"),
    [
        ("c", (7,), False),
        ("c", (7,), True),
        ("cn", (4, 3), True),
        ("cnnn", (3, 2, 2, 2), False),
        ("cnc", (4, 3, 5), False),
        ("ccnc", (3, 4, 3, 2), True),
        ("cc", (65, 60), False),  # sparse
        ("cnc", (32, 3, 60), True),  # sparse, with a chain of two
    ],
)
def test_both_methods_give_the_determinant_and_the_cross_products(
    method, shape, levels, known, rng
):
    design = random_design(rng, shape, 70, levels, known=known)
    layout, anchor = reduced(design), np.array([0.4, 2.5, 0.9, 6])[: len(shape)]
    basis, shifts = rng.normal(size=(3, 3)), rng.normal(size=(len(shape), 5))
    log_det, cross, squares = method(layout)(anchor, basis)(shifts)
    constant = 2 * np.log(design.errors / np.median(design.errors)).sum() if known else 0
    assert squares == 0
    assert sparse.issparse(layout.means) == (levels[-1] == 60)
    for n, shift in enumerate(shifts.T):
        expected = products(design, anchor * np.exp(shift))
        assert log_det[n] + constant == pytest.approx(expected[0])
        assert cross[..., n] == pytest.approx(basis.T @ expected[1] @ basis)


ROWS = np.arange(84)
GROUPINGS = {
    "2": ROWS // 42,
    "6": ROWS // 14,
    "12": ROWS // 7,
    "4": ROWS // 21,  # in 2, and holds 12, but is crossed with 6
    "crossed 13": ROWS % 13,
    "crossed 21": ROWS % 21,
}
