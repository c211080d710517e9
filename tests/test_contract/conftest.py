import pytest

from handoff_voice.connectors import api


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(api, "_PAUSES_AFTER_FAULTS", (0, 0))
