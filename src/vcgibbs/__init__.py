"""How many iterations the Gibbs sampler for a variance component model needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vcgibbs.analysis.burnin import burnin
    from vcgibbs.analysis.fit import fit
    from vcgibbs.errors import InputError
    from vcgibbs.model.prior import Prior
    from vcgibbs.reading.read import read_groups

__all__ = ["InputError", "Prior", "burnin", "fit", "read_groups"]
_HOMES = ["errors", "model.prior", "analysis.burnin", "analysis.fit", "reading.read"]


def __getattr__(name: str) -> Any:
    """Import on first use: the command line and the pipeline's jobs need only a part each."""
    if name not in __all__:
        raise AttributeError(f"module 'vcgibbs' has no attribute {name!r}")
    return getattr(import_module(f"vcgibbs.{_HOMES[__all__.index(name)]}"), name)
