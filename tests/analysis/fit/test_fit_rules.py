"""What a fit reports, refuses and saves, on a few numbers."""

import importlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray

import vcgibbs
from vcgibbs.analysis.fit import draws as fit_draws
from vcgibbs.analysis.fit.draws import Drawn, save_draws
from vcgibbs.model.interface import Summary
from vcgibbs.model.parameters import ONE_WAY
from vcgibbs.model.prior import VarianceLaw
from vcgibbs.problem.posing import data_alone

fit_module = importlib.import_module("vcgibbs.analysis.fit.command")
DATA = {"sizes": 5, "means": [57, 51, 64, 55], "ss_within": 40}


@pytest.mark.parametrize("level", [0.009, 0.99991])
def test_a_level_must_be_a_probability_that_the_quadrature_resolves(level):
    with pytest.raises(vcgibbs.InputError, match=f"from 0.01 to 0.9999, not {level}$"):
        vcgibbs.fit(**DATA, level=level)


def test_effects_are_summarised_only_on_request_and_forty_are_printed():
    plain = vcgibbs.fit(**DATA, level=0.01)
    assert plain.effects is None and "effect" not in plain.draws(2)
    assert data_alone(plain.problem)["mu"].median == pytest.approx(plain.posterior["mu"].median)
    assert plain.groups.sizes.tolist() == [5] * 4
    found = vcgibbs.fit(**DATA, effects=True)
    assert list(found.effects) == list(plain.groups.labels)
    assert dict(found.draws().sizes) == {"chain": 4, "draw": 1000, "group": 4}
    assert found.draws(2).equals(found.draws(2, seed=0))
    many = {f"g{i}": next(iter(found.effects.values())) for i in range(41)}
    text = repr(found._replace(effects=many))
    assert "g39 " in text and "g40 " not in text


@pytest.mark.parametrize(
    ("law", "default", "posterior", "alone", "known", "reported"),
    [
        (VarianceLaw(2, 0), False, 0.9, 5, False, True),
        (VarianceLaw(2, 0), False, 1.1, 0.9, True, True),
        (VarianceLaw(2, 0), False, 1.1, 1.1, True, False),
        (VarianceLaw(2, 0), True, 1.1, 0.9, True, False),
        # The data alone are asked only if the prior may be what holds the variance up.
        (VarianceLaw(2, 0.19), False, 2, 0.9, False, False),
        (VarianceLaw(2, 0.21), False, 2, 0.9, False, True),
        (VarianceLaw(2, 0, low=0.01), False, 2, 0.9, False, True),
    ],
)
def test_a_variance_may_be_zero_by_the_posterior_or_the_data_alone(
    law, default, posterior, alone, known, reported, monkeypatch
):
    def summaries(low):
        """Each sd has the median 10, and this lower end."""
        sd = Summary(0, 0, low, 10, 99, 0, 0)
        return {"between_sd": sd, "between_variance": Summary(*np.square(sd))}

    monkeypatch.setattr(fit_module, "data_alone", lambda _: summaries(alone))
    problem = SimpleNamespace(
        posterior=SimpleNamespace(parameters=ONE_WAY),
        laws={each.name: law for each in ONE_WAY},
        defaults=["between_variance"] * default,
        alone=summaries(alone) if known else None,
    )
    assert fit_module._near_zero(problem, summaries(posterior)) == ["between_variance"] * reported


def test_draws_are_refused_past_their_limit_and_for_an_unknown_method(monkeypatch):
    monkeypatch.setattr(fit_draws, "MAX_VALUES", 48)
    result = vcgibbs.fit(**DATA)
    assert result.draws(1, 1).mu.shape == (1, 1) and result.draws(4, 3).mu.shape == (3, 4)
    assert result.draws(3, 2, effects=True).effect.shape == (2, 3, 4)
    for length, chains, effects, width in (7, 2, False, 4), (7, 1, True, 8), (0, 2, False, 4):
        with pytest.raises(vcgibbs.InputError, match=f"length x {width} quantities .* 1 to 48$"):
            result.draws(length, chains, effects=effects)
    for options, said in [
        ({"method": "hmc"}, "unknown method 'hmc'; choose exact or gibbs"),
        ({"method": "exact", "start": "data"}, "exact draws have no sampler or start"),
        ({"start": "data", "initial": [1, 1, 0]}, "by its initial values, not both"),
    ]:
        with pytest.raises(vcgibbs.InputError, match=said):
            result.draws(2, 2, **options)


@pytest.mark.parametrize("effects", [None, np.arange(12.0).reshape(2, 3, 2)])
def test_saved_draws_keep_each_value_in_its_place(effects, tmp_path):
    values = np.array([[3.5, 1, 4], [1, 5, 9]])
    drawn = Drawn({"beta[g/l]": values}, effects, ["=A", "B"], {"method": "exact"})
    save_draws(drawn, tmp_path / "a.CSV")
    expected = {
        "chain": [0, 0, 0, 1, 1, 1],
        "draw": [0, 1, 2] * 2,
        "beta[g/l]": [3.5, 1, 4, 1, 5, 9],
    }
    if effects is not None:
        expected |= {"effect[=A]": [0, 2, 4, 6, 8, 10], "effect[B]": [1, 3, 5, 7, 9, 11]}
    assert pd.read_csv(tmp_path / "a.CSV").to_dict("list") == expected
    save_draws(drawn, tmp_path / "a.nc")
    with xarray.open_dataset(tmp_path / "a.nc", group="posterior") as saved:
        assert saved["beta[g∕l]"].sel(chain=1, draw=2) == 9
        assert saved.attrs == {"inference_library": "vcgibbs", "method": "exact"}
        assert effects is None or saved.effect.sel(chain=1, draw=0, group="B") == 7
