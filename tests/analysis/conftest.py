import pytest

from vcgibbs.analysis.burnin import effort


@pytest.fixture
def wide_brackets(monkeypatch):
    """Most of `burnin`'s work narrows the brackets that it prints. They are as true without it."""
    for name in "CLOSER", "CLOSEST":
        monkeypatch.setattr(effort, name, effort.USUAL)
