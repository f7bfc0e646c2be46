import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, with its own calls to the network turned off."""
    from playwright.sync_api import sync_playwright

    names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("no Chromium or Chrome is on PATH")
    quiet = ["background-networking", "component-update", "sync", "quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--mute-audio", *(f"--disable-{name}" for name in quiet)]
        )
