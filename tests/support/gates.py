"""Results with chosen numbers, and a small model repo for pytester."""

import json

import pytest

from support.scenes import coco_results, coco_truth, score_coco

BOX = (10, 10, 100, 100)
IMAGES = range(1, 21)
TRUTH = coco_truth([(image, 1, BOX) for image in IMAGES], IMAGES)


def results_finding(found):
    return coco_results([(image, 1, BOX, 1 - image / 100) for image in IMAGES[:found]])


def finding(found, **options):
    """A detector that finds the cat in the first `found` of twenty images. Its recall is found / 20."""
    return score_coco(TRUTH, results_finding(found), **options)


def failure_of(assertion, *arguments, **keywords):
    with pytest.raises(AssertionError) as raised:
        assertion(*arguments, **keywords)
    return str(raised.value)


class Repo:
    """Its tests get the fixture `result`, of a detector whose quality `set_model` decides."""

    GATE = """
        def test_gate(result, deteval_baseline):
            assert_no_regression(result, deteval_baseline, metrics=["Recall"], tolerance=0.05)
    """

    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        (self.path / "truth.json").write_text(json.dumps(TRUTH))
        pytester.makeini("[pytest]")
        pytester.makeconftest("""
            import deteval, pytest

            @pytest.fixture
            def result(request):
                root = request.config.rootpath
                return deteval.evaluate("coco", root / "truth.json", root / "model.json")
        """)
        self.set_model(16)
        self.set_tests(self.GATE)

    def set_model(self, found):
        (self.path / "model.json").write_text(json.dumps(results_finding(found)))

    def set_tests(self, source, name="test_model"):
        path = self.pytester.makepyfile(**{name: source})
        path.write_text("import pytest\nfrom pytest_deteval import *\n" + path.read_text())

    def run(self, *arguments, **outcomes):
        run = self.pytester.runpytest("-p", "no:hypothesispytest", *arguments)
        if outcomes:
            run.assert_outcomes(**outcomes)
        return run

    def baselines(self, folder="reference_results"):
        root = self.path / folder
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def recall_on_record(self):
        return json.loads(self.baselines()["test_model/test_gate.json"])["metrics"]["Recall"]
