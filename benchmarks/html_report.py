"""Times writing and opening the HTML report of two COCO runs, and weighs it and the baseline that it needs.

The folder holds gt.json and predictions.json. The second run is the first with noise on its boxes and scores.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import deteval
import routes
from pytest_deteval import checks, limits
from pytest_deteval.verdicts import TestRecord
from timing import measure
from workloads import coco

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.browser import NEEDS, start_browser


def writing(folder, scratch, images):
    """As after a failed gate on a stored baseline, in a process that has yet to import matplotlib."""
    truth, predictions = routes.read(job := coco.job(folder))
    boxes = predictions.boxes.copy()
    boxes[:, :2] += np.random.default_rng(1).normal(0, 0.05, (len(boxes), 2)) * boxes[:, 2:]
    worse = routes.columns_of(predictions) | {"boxes": boxes, "scores": coco.worsened(predictions.scores)}
    result, baseline = routes.evaluation(job, truth, worse), deteval.Result.load(scratch / "baseline.json")
    gate = checks.regression_gate(result, baseline, limits.regression_limits(result, None, 0.0, None), None)

    def write():
        from pytest_deteval.report.html import write_verdict

        record = TestRecord(test="benchmark", passed=not gate.failed, gates=[gate])
        write_verdict(scratch / "report.html", record, result, baseline, images)
        return {}

    return write


def generate_photographs(units, folder):
    """Blurred noise, which takes about as many bytes as a photograph of COCO's."""
    folder.mkdir()
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    Image.fromarray(noise).resize((640, 480), Image.Resampling.BICUBIC).save(folder / "noise.jpg", quality=90)
    for index in range(len(units)):
        (folder / f"{Path(units.name(index)).stem}.jpg").hardlink_to(folder / "noise.jpg")


def opening_seconds(browser, report):
    """Until the first boxes have been painted."""
    browser.get("about:blank")
    start = time.perf_counter()
    browser.get(report.as_uri())
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    seconds = time.perf_counter() - start
    if not browser.find_elements("css selector", ".stage .mark"):
        raise SystemExit("The viewer drew nothing.")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        baseline = deteval.evaluate("coco", *routes.read(coco.job(folder)))
        baseline.save(scratch / "baseline.json")
        print(f"baseline: {sum(path.stat().st_size for path in scratch.iterdir()) / 1e6:.2f} MB")
        generate_photographs(baseline.evidence.units, scratch / "images")
        for name, images in {"without photographs": [], "with photographs": [scratch / "images"]}.items():
            timing, report = measure(partial(writing, folder, scratch, images), 1), scratch / "report.html"
            opened = f"not opened: that {NEEDS}"
            if browser := start_browser():
                with browser:
                    opened = f"opened in {min(opening_seconds(browser, report) for _ in range(3)):.2f} s"
            size = report.stat().st_size / 1e6
            print(f"{name}: {size:.2f} MB, written in {timing.wall:.2f} s ({timing.cpu:.2f} s of CPU), {opened}")


if __name__ == "__main__":
    main()
