"""The samplers with no compiler, and with no cache."""

import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.prior import Prior
from vcgibbs.samplers.one_way.kernel import gibbs_kernel
posterior = exact_posterior(make_model(balanced(6, 5, 1, 1), Prior(0.01, 0.01, 2, 1, 0, 100)))
kernel, rng = gibbs_kernel(posterior, "interweaved", "dispersed"), np.random.default_rng(0)
print(kernel.separations(3).round(6))
print(kernel.advance_pairs(kernel.start_pairs(20, rng), 50, rng)[0])

from vcgibbs.model.design import CoefficientLaw
from vcgibbs.model.mixed.balanced import nested
from vcgibbs.model.mixed.posterior import mixed_posterior
from vcgibbs.model.prior import half_t
from vcgibbs.samplers.general.engine import GeneralEngine
design = nested([20, 3], 4, [1, 1, 1])
laws = {each.name: half_t(3.0, 1.0) for each in design.parameters} | {"mu": CoefficientLaw(0, 9)}
engine = GeneralEngine(design, laws, mixed_posterior(design, laws))
for chain in engine.chain("interweaved", "data"), engine.chain("by_factor", "warm"):
    print(chain.draws(1, 2, rng).round(6))
    print(chain.advance_pairs(chain.start_pairs(11, rng), 9, rng)[0])
"""
# The cache is chosen on import, in the same way for every function, so a short one will do.
SHORT_SCRIPT = """
import vcgibbs.samplers.one_way.kernel
from vcgibbs.compiled import jit
from vcgibbs.model.one_way.conditionals import effect_conditional
compiled = jit(effect_conditional)
print(*compiled(3.0, 2.0, 2.0), len(compiled.signatures), compiled.stats.cache_path)
"""


def run_script(script, **variables):
    kept = {name: x for name, x in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.check_output([sys.executable, "-c", script], env=kept | variables, text=True)


def test_it_gives_the_same_uncompiled(capsys):
    exec(SCRIPT, {})
    assert run_script(SCRIPT, NUMBA_DISABLE_JIT="1") == capsys.readouterr().out


def test_it_compiles_with_no_cache_folder(tmp_path):
    home = tmp_path / "a file"
    home.touch()  # nothing can be made under it, even by root
    found = run_script(
        SHORT_SCRIPT, HOME=str(home), XDG_CACHE_HOME=str(home), NUMBA_DISABLE_JIT="0"
    )
    assert found.split() == ["0.75", "0.25", "0.5", "1", "None"]
