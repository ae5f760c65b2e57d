"""What the audit's and the burn-in's figures show, from made-up records."""

import numpy as np
import pandas as pd
import pytest
from described import ONE_FACTOR
from scipy import stats

from vcgibbs import style
from vcgibbs.analysis.audit import plot as audit_plot
from vcgibbs.analysis.burnin import plot as burnin_plot
from vcgibbs.analysis.text import title
from vcgibbs.diagnostics.quantities import Law, Quantity

NORMAL = stats.norm(1.5, 0.4)
EXACT = NORMAL.ppf((np.arange(20_000) + 0.5) / 20_000)


def audited(chains, errors, first=0, bounds=None, off=()):
    """Names that start with v are logarithms, and `joint` is no parameter."""
    laws = {
        x: Law(Quantity(x, "joint" if x == "joint" else "parameter", EXACT, x[0] == "v"), *[0] * 4)
        for x in errors
    }
    result = {"findings": {x: {"off": x in off, "error": error} for x, error in errors.items()}}
    result |= {"distance_lower": bounds, "first_judged": first, "chains": len(chains)}
    return audit_plot.draw(laws, dict.fromkeys(laws, chains), result | {"verdict": "so so"})


def test_each_parameter_has_its_traces_and_its_quantiles_against_the_exact_ones(rng):
    chains = rng.uniform(2, 3, (5, 30))
    figure = audited(chains, {"v": 0.1, "joint": 0.9, "mu": 0.2}, 12, [0.7, 0.4, 0.1])
    assert figure.get_suptitle().endswith("posterior: so so (traces of 4 of the 5 chains)")
    *panels, distance = figure.axes
    looks = [("v", "log", np.exp), ("mu", "linear", np.array)]
    for (name, scale, undo), trace, law in zip(looks, panels[::2], panels[1::2], strict=True):
        assert (trace.get_ylabel(), trace.get_yscale(), law.get_yscale()) == (name, scale, scale)
        assert (trace.get_xlabel(), law.get_xlabel()) == ("draw", "probability below")
        for line, chain in zip(trace.lines[:4], chains, strict=False):
            assert line.get_xydata() == pytest.approx(np.c_[1:31, undo(chain)])
        levels = [line.get_ydata()[0] for line in trace.lines[4:]]
        assert levels == pytest.approx(undo(NORMAL.ppf([0.5, 0.025, 0.975])), rel=1e-3)
        (unjudged,) = trace.patches
        assert (unjudged.get_x(), unjudged.get_width()) == (0.5, 12)
        (p, exact), (q, judged) = (line.get_data() for line in law.lines)
        assert exact == pytest.approx(undo(NORMAL.ppf(p)), rel=0.02)
        assert judged == pytest.approx(np.quantile(undo(chains[:, 12:]), q))
        assert law.get_xlim() == (0, 1) and law.get_ylim() == trace.get_ylim()
    assert distance.lines[0].get_xydata().tolist() == [[1, 0.7], [2, 0.4], [3, 0.1]]
    assert distance.get_ylim() == (0, 1) and "at least" in distance.get_ylabel()
    assert len(figure.legends[0].texts) == 4


def test_a_long_run_of_many_parameters_is_thinned_and_shows_the_six_worst():
    errors = dict(zip("abcdefgh", [0.5, 0.1, 0.7, 0.2, 0.6, 0.3, 0.8, 0.4], strict=True))
    length = 2 * audit_plot.POINTS + 7
    figure = audited(np.tile(np.arange(length) * 2.0, (4, 1)), errors, off="b")
    assert [axes.get_ylabel() for axes in figure.axes[::2]] == list("abcegh")
    x, y = figure.axes[0].lines[0].get_data()
    assert x.tolist() == list(range(1, length + 1, 3)) and (y == 2 * (x - 1)).all()
    assert figure.get_suptitle().endswith("so so") and not figure.axes[0].patches


def test_an_audit_that_judged_nothing_says_so():
    (axes,) = audited([], {}).axes
    assert axes.texts[0].get_text().startswith("No parameter")


@pytest.mark.parametrize(("count", "grid"), [(2, (1, 2)), (4, (2, 3))])
def test_each_sampler_has_its_bounds_and_its_burn_in(count, grid):
    ends = dict(zip("abcd"[:count], [(900, 1200), (3400, None), (1, 2), (1, 2)], strict=False))
    rows = [
        (name, start, k, 0.1 / k / i, 0.7 / k / i / j)
        for i, name in enumerate(ends, 1)
        for j, start in enumerate(["warm", "data"], 1)
        for k in (2, 50 * i)
    ]
    result = ONE_FACTOR | {"samplers": list(ends), "epsilon": 0.02}
    result |= {name: {"lower": lower, "burnin": upper} for name, (lower, upper) in ends.items()}
    curves = pd.DataFrame(rows, columns=["sampler", "start", "k", "lower", "upper"])
    figure = burnin_plot.draw(curves, result)
    a, b, *_ = figure.axes
    assert (len(figure.axes), a.get_gridspec().get_geometry()) == (count, grid)
    assert figure.get_suptitle() == title(result) and "99% bounds" in figure.get_supylabel()
    assert (a.get_title(), b.get_title()) == ("a: 1,200", "b: 3,400 or more")
    labels = ["from warm", "from data", "burn-in", "distance 0.02"]
    assert (
        [x.get_label() for x in a.lines]
        == [x.get_text() for x in figure.legends[0].texts]
        == labels
    )
    assert (a.lines[2].get_xdata()[0], a.lines[3].get_ydata()[0]) == (1200, 0.02)
    warm, data, _ = b.lines
    assert data.get_xydata() == pytest.approx(np.array([[2, 0.0875], [100, 0.00175]]))
    assert warm.get_color() == style.start_look("warm")["color"] != data.get_color()
    band = b.collections[1].get_paths()[0].vertices
    assert np.unique(band[band[:, 0] == 2, 1]) == pytest.approx([0.025, 0.0875])
    assert (b.get_xscale(), b.get_yscale()) == ("log", "log")
    (left, right), (bottom, top) = b.get_xlim(), a.get_ylim()
    assert 0.5 < left < 1 and right > 1200 and 0.002 < bottom < 0.01 and 1 < top < 2
    assert b.get_ylim() == a.get_ylim()
    assert (b.xaxis.get_major_formatter()(1e4), b.xaxis.get_minor_formatter()(20)) == ("10,000", "")
    assert a.xaxis.get_tick_params()["labelbottom"]
