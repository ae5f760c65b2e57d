"""The study's figures and captions, on grids that have much, little and nothing to show."""

import re

import pytest
from configs import config_with
from false_tables import theorem
from support import PRIOR

from vcgibbs.pipeline import catalog
from vcgibbs.pipeline.outputs import apply
from vcgibbs.store import load, save
from vcgibbs.studies.theorem import constants

GRIDS = {"usual": ([100, 10**8], [2, 1000]), "few groups": ([10], [30]), "no sets": ([100], [2])}


@pytest.fixture(scope="module", params=GRIDS)
def run(request, tmp_path_factory):
    """The tables, with the types that they have when read from their files."""
    prior, path = PRIOR._asdict(), tmp_path_factory.mktemp("theorem") / "table.csv"
    tables = theorem.tables() | {"config": config_with()}
    cells = constants.cells(*GRIDS[request.param], 1, 1, prior, 1)
    for name, table in constants.tables([cells], prior).items():
        save(table, path)
        tables[name] = load(path)
    return tables


def is_prose(words):
    return words.endswith(".") and not re.search(r"\b(nan|inf|None|NA)\b|  ", words)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["proved_window", "theorem_bound", "lemma_constants"])
def test_a_figure_has_no_silent_panel(run, name):
    module = catalog.figures_of("theorem")[name]
    for axes in apply(module, "draw", run).axes:
        assert axes.has_data() if axes.axison else axes.texts or axes.get_legend()
    assert is_prose(apply(module, "caption", run))
