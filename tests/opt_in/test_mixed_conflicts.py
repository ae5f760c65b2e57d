"""Two hundred conflicts between prior and data, against brute force. It takes a quarter hour."""

from model.mixed.brute_force import brute_force
from model.mixed.conflicts import agrees, conflict

from vcgibbs.errors import InputError
from vcgibbs.model.mixed.posterior import mixed_posterior


def test_none_is_wrong_and_few_are_refused():
    wrong, refused = [], []
    for seed in range(200, 400):
        design, laws = conflict(seed)
        try:
            posterior = mixed_posterior(design, laws)
        except InputError:
            refused.append(seed)
            continue
        # The coarser grid can cut off the end of a thin ridge, so the finer one has the last word.
        grids = (brute_force(design, laws, spacing=spacing) for spacing in (1.0, 0.5))
        if not any(agrees(posterior, laws, grid) for grid in grids):
            wrong.append(seed)
    print(f"wrong: {wrong}; refused: {refused}")
    assert not wrong
    assert len(refused) <= 10
