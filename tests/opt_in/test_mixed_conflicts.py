"""Two hundred conflicts between prior and data, against brute force. It takes a quarter hour."""

from model.mixed.brute_force import brute_force
from model.mixed.conflicts import agrees, conflict

from vcgibbs.errors import InputError
from vcgibbs.model.mixed.posterior import mixed_posterior


def test_none_is_wrong_and_few_are_refused():
    wrong, refused = [], []
    for seed in range(200):
        design, laws = conflict(seed)
        try:
            posterior = mixed_posterior(design, laws)
        except InputError:
            refused.append(seed)
            continue
        if not agrees(posterior, laws, brute_force(design, laws)):
            wrong.append(seed)
    print(f"wrong: {wrong}; refused: {refused}")
    assert not wrong
    assert len(refused) <= 10
