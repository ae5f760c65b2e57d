"""Eight plots of six rows, made by arithmetic so that R can make the same."""

import numpy as np
import pandas as pd

_I = np.arange(48)
_X = _I * 37 % 23 / 4 + 1
PLOTS = pd.DataFrame(
    {
        "g": [f"p{i // 6}" for i in _I],
        "x": _X,
        "y": 20 + _I // 6 * 5 % 8 + _X / 2 + _I % 3 + _I * _I * 7 % 11 / 4,
        "arm": np.array(["a", "b", "c"])[_I % 3],
        "flag": _I % 7 < 3,
        "w": _I * 5 % 4 + 1,
        "base": _I * 13 % 17 / 5 + 2,
        "day": pd.Timestamp("2023-03-01") + pd.to_timedelta(_I * 11 % 30, "D"),
    }
)
