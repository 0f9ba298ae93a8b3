import pytest


@pytest.fixture(autouse=True)
def no_full_scans(monkeypatch):
    """One would follow every upload and scan, with models of hundreds of megabytes."""
    monkeypatch.setenv("RELOOK_FULL_SCANS", "off")
