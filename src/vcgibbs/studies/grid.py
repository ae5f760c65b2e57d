"""The data sets of the (K, J) grid."""

from typing import Any, NamedTuple

from vcgibbs.model.data import Data, balanced
from vcgibbs.model.simulate import simulate
from vcgibbs.streams import stream


class Cell(NamedTuple):
    K: int
    J: int
    replicate: int
    data: Data


def simulate_cells(
    K: int, sizes: list[int], replicates: int, data: dict[str, Any], seed: int
) -> list[Cell]:
    """The cells with K groups: drawn from the model, or with v1 and v2 held fixed."""

    def summaries(J: int, replicate: int) -> Data:
        if data["source"] == "fixed":
            return balanced(K, J, data["v1"], data["v2"], data["ybar"])
        rng = stream(seed, "data", K, J, replicate)
        return simulate(K, J, data["between_variance"], data["within_variance"], data["mu"], rng)

    return [Cell(K, J, i, summaries(J, i)) for J in sizes for i in range(1, replicates + 1)]
