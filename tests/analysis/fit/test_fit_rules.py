"""What a fit reports, refuses and saves, on a few numbers."""

import numpy as np
import pandas as pd
import pytest
import xarray

import vcgibbs
from vcgibbs.analysis.fit import draws as fit_draws
from vcgibbs.analysis.fit.draws import Drawn, save_draws

DATA = {"sizes": 5, "means": [57, 51, 64, 55], "ss_within": 40}


@pytest.mark.parametrize("level", [0, 1 - 1e-8])
def test_a_level_must_be_a_probability_that_the_quadrature_resolves(level):
    with pytest.raises(vcgibbs.InputError, match="probability"):
        vcgibbs.fit(**DATA, level=level)


def test_effects_are_summarised_only_on_request():
    plain = vcgibbs.fit(**DATA, level=0.1)
    assert plain.effects is None and "effect" not in plain.draws(2)
    assert plain.groups.sizes.tolist() == [5] * 4
    found = vcgibbs.fit(**DATA, effects=True)
    assert list(found.effects) == list(plain.groups.labels)
    assert dict(found.draws().sizes) == {"chain": 4, "draw": 1000, "group": 4}
    assert found.draws(2).equals(found.draws(2, seed=0))


def test_draws_are_refused_past_their_limit_and_for_an_unknown_method(monkeypatch):
    monkeypatch.setattr(fit_draws, "MAX_VALUES", 48)
    result = vcgibbs.fit(**DATA)
    assert result.draws(1, 1).mu.shape == (1, 1) and result.draws(4, 3).mu.shape == (3, 4)
    assert result.draws(3, 2, effects=True).effect.shape == (2, 3, 4)
    for length, chains, effects in (7, 2, False), (7, 1, True), (0, 2, False):
        with pytest.raises(vcgibbs.InputError, match="1 to 48"):
            result.draws(length, chains, effects=effects)
    for options, said in [
        ({"method": "hmc"}, "'hmc'"),
        ({"method": "exact", "start": "data"}, "no sampler or start"),
        ({"start": "data", "initial": [1, 1, 0]}, "not both"),
    ]:
        with pytest.raises(vcgibbs.InputError, match=said):
            result.draws(2, 2, **options)


@pytest.mark.parametrize("effects", [{}, {"effect": np.arange(12.0).reshape(2, 3, 2)}])
def test_saved_draws_keep_each_value_in_its_place(effects, tmp_path):
    values = np.array([[3.5, 1, 4], [1, 5, 9]])
    drawn = Drawn({"beta[g/l]": values}, effects, {"effect": ["=A", "B"]}, {"method": "exact"})
    save_draws(drawn, tmp_path / "a.CSV")
    expected = {
        "chain": [0, 0, 0, 1, 1, 1],
        "draw": [0, 1, 2] * 2,
        "beta[g/l]": [3.5, 1, 4, 1, 5, 9],
    }
    if effects:
        expected |= {"effect[=A]": [0, 2, 4, 6, 8, 10], "effect[B]": [1, 3, 5, 7, 9, 11]}
    assert pd.read_csv(tmp_path / "a.CSV").to_dict("list") == expected
    save_draws(drawn, tmp_path / "a.nc")
    with xarray.open_dataset(tmp_path / "a.nc", group="posterior") as saved:
        assert saved["beta[g∕l]"].sel(chain=1, draw=2) == 9
        assert saved.attrs["method"] == "exact"
        assert not effects or saved.effect.sel(chain=1, draw=0, group="B") == 7
