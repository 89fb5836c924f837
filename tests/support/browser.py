"""Headless Chromium, for tests and benchmarks of the HTML report."""

import os
import shutil
from importlib.util import find_spec

NEEDS = "needs selenium, and Chromium and its driver on PATH (Debian: apt-get install chromium chromium-driver)"
_FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--window-size=1440,1100",
]


def start_browser():
    """None without one, or without Selenium. Both programs are named, so Selenium downloads nothing."""
    program, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not program or not driver or not find_spec("selenium"):
        return None
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    # Chromium does not start as root with its sandbox on.
    for flag in _FLAGS + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
