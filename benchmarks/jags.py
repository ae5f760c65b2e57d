"""Run the same model in JAGS."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from vcgibbs.model.data import Array
from vcgibbs.model.prior import Prior

MODEL = """model {
  for (n in 1:length(y)) { y[n] ~ dnorm(theta[group[n]], within_precision) }
  for (i in 1:max(group)) { theta[i] ~ dnorm(mu, between_precision) }
  between_precision ~ dgamma(prior[1], prior[2])
  within_precision ~ dgamma(prior[3], prior[4])
  mu ~ dnorm(prior[5], 1 / prior[6])
}"""


def _run(group: Array, y: Array, prior: Prior, commands: str, folder: Path) -> float:
    values = {"group": (group + 1).tolist(), "y": y.tolist(), "prior": list(prior)}
    dump = [f'"{name}" <- c({", ".join(map(repr, column))})' for name, column in values.items()]
    (folder / "model.bug").write_text(MODEL)
    (folder / "data.R").write_text("\n".join(dump) + "\n")
    (folder / "seed.R").write_text('".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- 1\n')
    setup = 'model in "model.bug"\ndata in "data.R"\ncompile\nparameters in "seed.R"\ninitialize\n'
    (folder / "script").write_text(f"{setup}{commands}\nexit\n")
    started = time.perf_counter()
    subprocess.run(["jags", "script"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def seconds_per_iteration(group: Array, y: Array, prior: Prior, iterations: int) -> float:
    """Start-up and compilation are subtracted, and nothing is stored."""
    with tempfile.TemporaryDirectory() as folder:
        short, long = (
            min(_run(group, y, prior, f"update {n}", Path(folder)) for _ in range(2))
            for n in (1, iterations + 1)
        )
    return (long - short) / iterations


def draws(group: Array, y: Array, prior: Prior, iterations: int) -> Array:
    """(σθ², σe², μ), a row each."""
    watch = "".join(f"monitor {x}\n" for x in ("between_precision", "within_precision", "mu"))
    with tempfile.TemporaryDirectory() as folder:
        _run(group, y, prior, f"update 5000\n{watch}update {iterations}\ncoda *", Path(folder))
        values = np.loadtxt(Path(folder, "CODAchain1.txt"), usecols=1).reshape(3, -1)
    return np.vstack([1 / values[:2], values[2]])
