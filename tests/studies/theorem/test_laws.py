"""The sharp law and the geometric rate as tables, against chains and against the manual."""

import math

import numpy as np
import pandas as pd
import pytest
from support import PRIOR, ROOT

from vcgibbs.distance.bracket import bracket
from vcgibbs.distance.measure import Budget, measure
from vcgibbs.model.data import balanced
from vcgibbs.model.one_way.rejection import exact_posterior
from vcgibbs.model.one_way.scaled import make_model
from vcgibbs.papers.rosenthal import sharp
from vcgibbs.papers.rosenthal.chain import kernel_from, start_state
from vcgibbs.papers.rosenthal.recursion import BalancedSummary, rate
from vcgibbs.samplers.starts import SPREAD_STARTS
from vcgibbs.store import load
from vcgibbs.studies.theorem import laws, proved
from vcgibbs.studies.verdict import misses

MODEL = {"source": "model", "between_variance": [1], "within_variance": 1}


def page(name):
    return (ROOT / f"docs/{name}.md").read_text("utf-8")


def test_the_limits_are_within_an_iteration_of_fresh_cases_and_half_the_law_is_not():
    rows = laws.tables([10], MODEL, 4, PRIOR._asdict(), seed=7)["fresh_laws"]
    assert len(rows) == 16 and misses(rows.path, rows).max() <= 1
    assert misses(np.ceil(rows.law), rows).max() <= 1 < misses(np.ceil(rows.law / 2), rows).max()


def test_beside_an_exceptional_ratio_the_path_is_a_guide_and_the_explicit_form_is_not():
    design, start = BalancedSummary(1e18, 10, 0.9, 1.7049 + 0.1), SPREAD_STARTS["dispersed"]
    model = make_model(balanced(*design), PRIOR)
    kernel = kernel_from(exact_posterior(model), start_state(model, start))
    lower, upper = bracket(measure(kernel, 0.01, Budget(4000, 500, 500), 1), 0.01)
    assert lower <= sharp.path_time(design, start, 0.01) <= upper
    assert math.ceil(sharp.explicit_time(design, sharp.amplitude(design, start), 0.01)) < lower - 1


def test_the_window_holds_the_explicit_times_of_every_k():
    spans = set()
    for K in np.geomspace(1e10, 1e12, 30):
        early, late = (
            sharp.explicit_time(BalancedSummary(K, 3, 1, 1.5), 2, x) for x in (0.99, 0.01)
        )
        spans.add(math.ceil(late) - math.ceil(early))
    assert max(spans) == sharp.window(rate(BalancedSummary(1, 3, 1, 1.5)), 0.01)


@pytest.mark.parametrize(
    ("data", "prior", "status"),
    [
        (MODEL | {"between_variance": [0]}, PRIOR, "no law: the law needs"),
        (MODEL, PRIOR._replace(mu_variance=math.inf), "no law: the proof needs"),
        (MODEL | {"between_variance": [1e-5]}, PRIOR, "not enclosed"),
        (MODEL | {"source": "fixed", "v1": 2, "v2": 1}, PRIOR, "no law: the law needs"),
        (MODEL | {"source": "fixed", "v1": 1, "v2": 1}, PRIOR, "proved"),
    ],
)
def test_a_row_without_a_law_says_why(data, prior, status):
    rows = laws.proved_laws([3], data, prior)
    assert rows.status.str.startswith(status).all()
    assert rows.window.notna().tolist() == [status == "proved"] * 2


def test_the_manual_quotes_the_amplitudes_and_the_rate_for_equal_variances():
    rows = laws.proved_laws([2, 3, 5, 10, 30, 100, 1000, 10**6], MODEL, PRIOR)
    assert rows.rho.to_numpy() == pytest.approx(2 / (rows.J + 1))
    text = page("proof").replace(",", "").replace("−", "-")
    for J, pair in rows.groupby("J"):
        ends = pair[["amplitude_low", "amplitude_high"]].map(np.format_float_positional, trim="-")
        cells = [" to ".join(row) for row in ends.to_numpy()]
        assert f"| {J} | {' | '.join(cells)} | {pair.window.iloc[0]} |" in text


def test_the_manual_quotes_how_near_the_law_is_on_the_committed_grid():
    rows = load(ROOT / "results/mixing_times.csv").query("rho <= 0.75")
    sizes = pd.cut(rows.K.astype(float), [0, 10, 100, 1000, 1e8, 1e18])
    for _, missed in misses(np.ceil(rows.law), rows).groupby(sizes, observed=True):
        counts = len(missed), (missed == 0).sum(), (missed <= 1).sum(), int(missed.max())
        assert f"$ | {' | '.join(map(str, counts))} |" in page("proof")


def rates(*cells, v1=1, v2=1, prior=PRIOR):
    rows = [
        {"K": K, "J": J, "v1": v1, "v2": v2, "start": "R*", "proved_upper": None}
        | proved.proved_ends(BalancedSummary(K, J, v1, v2), prior)["R*"]
        for K, J in cells
    ]
    return proved.proved_rates(pd.DataFrame(rows), prior._asdict())


def test_the_manual_quotes_the_rates():
    def typeset(x):
        digits, exponent = f"{x:.2e}".split("e")
        return rf"${digits} \times 10^{{{int(exponent)}}}$"

    rows = load(ROOT / "results/proved_rates.csv").query("J == 30 and K in [1e3, 1e6, 1e12, 1e18]")
    assert len(rows) == 4
    for row in rows.itertuples():
        assert f"| {typeset(row.gamma)} | {row.b} | {typeset(row.block)} |" in page("proof-rate")
    last = rates((10**18, 30)).iloc[0]
    assert (last.gamma, last.b, last.block) == pytest.approx((row.gamma, row.b, row.block), abs=0)
    assert last.block > math.log(last.b / last.gamma / 0.01**2) / last.gamma


def test_a_row_without_a_rate_says_why():
    rows = rates((10, 100), (10**6, 2))
    assert rows.block.isna().all() and rows.status.str.startswith("no rate, as from R*").all()
    # The posterior's mean effect is then far outside R*, so that no drift leads there.
    pulled = rates((10**5, 32), v1=18, v2=635, prior=PRIOR._replace(mu0=83, mu_variance=1))
    assert pulled.status.item().startswith("no rate: the drift")
