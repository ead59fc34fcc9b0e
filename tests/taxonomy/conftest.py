import pytest

from taxonomy.pipeline import run


@pytest.fixture(autouse=True)
def no_working_memory(monkeypatch):
    monkeypatch.setattr(run, "_memory", None)
