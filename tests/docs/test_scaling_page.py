import json
import re
import shlex
from pathlib import Path

import pytest

import deteval
from support.gates import IMAGES, TRUTH, results_finding

PAGE = (Path(__file__).parents[2] / "docs/scaling.md").read_text(encoding="utf-8")
MODEL = """
def batches(rank=0, world_size=1):
    images = list(range(1, 21))
    own = (images + images[: -len(images) % world_size])[rank::world_size]
    return [(own[first : first + 4],) * 2 for first in range(0, len(own), 4)]

def detect(images):
    found = {"boxes": [[10, 10, 110, 110]], "labels": [1]}
    return [found | {"scores": [1 - image / 100]} if image <= 16 else None for image in images]
"""


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


@pytest.fixture
def model_repo(pytester):
    pytester.makefile(".json", annotations=json.dumps(TRUTH), detections=json.dumps(results_finding(16)))
    return pytester


@pytest.mark.slow
def test_python(model_repo):
    check = "def test_the_loop(): assert result['Recall'] == 0.8"
    model_repo.makepyfile(my_model=MODEL, test_page="\n".join([*blocks("python"), check]))
    model_repo.runpytest_subprocess().assert_outcomes(passed=2)


def test_commands(model_repo, cli):
    for job in range(2):
        own = IMAGES[job::2]
        records = [record for record in results_finding(16) if record["image_id"] in own]
        Path(f"detections-{job}.json").write_text(json.dumps(records))
        Path(f"images-{job}.txt").write_text("\n".join(map(str, own)))
    for line in blocks("sh")[0].splitlines():
        assert cli(*shlex.split(line)[1:]).exit_code == 0
    assert deteval.Result.load("result.json") == deteval.evaluate("coco", "annotations.json", "detections.json")
