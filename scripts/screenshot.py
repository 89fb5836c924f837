"""Remakes docs/images/report.png from the example data. It needs what the viewer's tests need."""

import base64
import io
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT = 1280, 640

sys.path.append(str(ROOT / "tests"))
from support.browser import NEEDS, start_browser  # noqa: E402

if (browser := start_browser()) is None:
    raise SystemExit(f"This {NEEDS}.")
with browser, tempfile.TemporaryDirectory() as folder:
    report = Path(folder, "report.html")
    command = ["deteval", "compare", "coco", "truth.json", "steady.json", "nearsighted.json", "--tolerance=0.01"]
    subprocess.run([*command, "--html", report], cwd=ROOT / "fixtures/coco", check=False)
    window = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", window)
    browser.get(report.as_uri())
    bottom = browser.execute_script(
        "return Math.ceil(document.querySelector('.legend').getBoundingClientRect().bottom)"
    )
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 5, "scale": 1}
    shot = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    picture = Image.open(io.BytesIO(base64.b64decode(shot["data"])))
    picture.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(ROOT / "docs/images/report.png", optimize=True)
