import inspect

import numpy as np
import pytest
import yaml
from reading.samples import NO_HEADER, PLAIN, fit, means
from support import ROOT

from vcgibbs import InputError, read_groups
from vcgibbs.pipeline.config import checked
from vcgibbs.reading.options import OPTIONS


def configured(datasets):
    config, schema = (
        yaml.safe_load((ROOT / name).read_text("utf-8"))
        for name in ("config/config.yaml", "workflow/schemas/config.schema.yaml")
    )
    return checked(config | {"datasets": datasets}, schema)["datasets"]


def test_the_config_takes_each_layout_and_any_script(saved):
    layout = {"no_header": True, "group": [3], "response": 2, "where": {3: [1, 2]}}
    for name in "परीक्षण", "ข้อมูล", "数据・一", "Gro\u0308ße":
        options = configured({name: layout})[name]
        assert means(read_groups(saved(NO_HEADER), **options)) == {"1": 6, "2": 2}
    for name in "a/b", "{x}", "a\n", "=1", "a\u202eb":
        with pytest.raises(InputError, match="datasets"):
            configured({name: layout})
    prior = dict(zip(["a1", "b1", "a2", "b2", "mu0", "mu_variance"], np.ones(6), strict=True))
    with pytest.raises(InputError, match=r"datasets.mine.priors: 'default'"):
        configured({"mine": layout | {"priors": {"default": prior}}})


def test_every_option_is_in_the_signature_and_a_misspelt_one_is_named():
    assert set(OPTIONS) <= set(inspect.signature(read_groups).parameters)
    assert all(f"--{name.replace('_', '-')} " in fit("--help").stdout for name in OPTIONS)
    with pytest.raises(TypeError, match="did you mean decimal"):
        read_groups(PLAIN, "lab", "value", decimals=",")


def test_help_explains_every_option():
    assert all(f"{name}: " in read_groups.__doc__ for name in OPTIONS)
