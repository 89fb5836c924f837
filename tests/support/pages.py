"""A regression that can be worked on paper, and a reader for the HTML report."""

import json
import threading
from contextlib import contextmanager
from html.parser import HTMLParser

from PIL import Image

from pytest_deteval.report.html.server import serving
from support.scenes import coco_results, coco_truth, score_coco

HOSTILE = "</script><img src=x onerror=document.title=1>$&amp;{{7*7}}"

CAT, DOG, NOWHERE = (20, 20, 100, 100), (500, 350, 100, 100), (300, 20, 50, 50)
TRUTH = coco_truth([(image, *each) for image in (1, 2, 3) for each in [(1, CAT), (2, DOG)]], images=(1, 2, 3))
BEFORE = coco_results([(image, *each) for image in (1, 2, 3) for each in [(1, CAT, 0.9), (2, DOG, 0.7)]])
# Image 1 is as it was. Image 2 loses its cat. Image 3 loses its dog, doubts its cat and sees a fox.
AFTER = coco_results([(1, 1, CAT, 0.9), (1, 2, DOG, 0.7), (2, 2, DOG, 0.7), (3, 1, CAT, 0.3), (3, 5, NOWHERE, 0.8)])


def pets(truth=TRUTH):
    return {"baseline": score_coco(truth, BEFORE), "candidate": score_coco(truth, AFTER)}


def write_photo(path, colour="red", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (640, 480), colour).save(path, **options)
    return path


@contextmanager
def running_server(results, *folders):
    with serving(results, folders, 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


class Page(HTMLParser):
    """`text` is what a reader sees, `rows` the words of each table row, and `galleries` the data of the viewers."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.rows, self.galleries, self._words, self._in_row = [], [], [], [], False
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self._words)
        self.plots = [attributes["alt"] for tag, attributes in self.elements if tag == "img"]

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        if tag == "tr":
            self._in_row = True
            self.rows.append([])

    def handle_endtag(self, tag):
        self._in_row &= tag != "tr"

    def handle_data(self, data):
        if self.cdata_elem:
            if self.elements[-1][1].get("type") == "application/json":
                self.galleries.append(json.loads(data))
        elif words := " ".join(data.split()):
            self._words.append(words)
            if self._in_row:
                self.rows[-1].append(words)

    def listed(self):
        (gallery,) = self.galleries
        return [(entry["name"], entry["summary"]) for entry in gallery["entries"]]
