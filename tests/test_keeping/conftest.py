import pytest

from tests.test_keeping.rig import Desk


@pytest.fixture(autouse=True)
def scratch_user(tmp_path, monkeypatch):
    """Erasing reaches the user's cache and start at login, so neither may be the real one."""
    user = tmp_path / "user"
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(user))
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(user / name.lower()))
    return user


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
