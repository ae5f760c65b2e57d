"""How many iterations the Gibbs sampler for a variance component model needs.

`burnin` measures that for your data, `fit` gives their exact posterior, and `audit` compares
anyone's draws with it. Each takes a column of groups and one of responses, or a formula such as
"y ~ x + (1|a) + (1|b)".
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vcgibbs.analysis.audit.command import audit
    from vcgibbs.analysis.burnin.command import burnin
    from vcgibbs.analysis.fit.command import fit
    from vcgibbs.errors import InputError
    from vcgibbs.model.prior import Prior
    from vcgibbs.reading.read import read_groups

__all__ = ["InputError", "Prior", "audit", "burnin", "fit", "read_groups"]
_HOMES = {
    "InputError": "errors",
    "Prior": "model.prior",
    "audit": "analysis.audit.command",
    "burnin": "analysis.burnin.command",
    "fit": "analysis.fit.command",
    "read_groups": "reading.read",
}


def __getattr__(name: str) -> Any:
    """Import on first use: the command line and the pipeline's jobs need only a part each."""
    if name == "__version__":
        return import_module("importlib.metadata").version("vcgibbs")
    if name not in _HOMES:
        raise AttributeError(f"module 'vcgibbs' has no attribute {name!r}")
    return getattr(import_module(f"vcgibbs.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
