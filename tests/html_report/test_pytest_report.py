"""`pytest --deteval-html`."""

import pytest

from support.gates import Repo
from support.pages import HOSTILE, Page, write_photo

SLICES = """
    @pytest.mark.parametrize("half", [0, 1])
    def test_half(result, deteval_baseline, half):
        part = result.slice(units=range(1 + 10 * half, 11 + 10 * half), name=["day", "night"][half])
        assert_no_regression(part, deteval_baseline, metrics=["Recall"])

    def test_floor(result):
        assert_metric(result, "Recall", at_least=0.5)
"""


@pytest.fixture
def repo(pytester):
    return Repo(pytester)


def page_after(repo, *arguments, **outcomes):
    repo.run("--deteval-html=out/report.html", *arguments, **outcomes)
    return Page(repo.path / "out/report.html")


def regress(repo):
    repo.run("--deteval-update")
    repo.set_model(14)


def test_a_failed_gate_shows_what_was_lost(repo):
    regress(repo)
    write_photo(repo.path / "images/16.jpg")
    page = page_after(repo, "--deteval-images=images", failed=1)
    assert "✕ 1 test failed" in page.text
    assert page.rows[1][:4] == ["Recall", "0.800", "0.700", "-0.100"]
    assert page.listed()[:3] == [("15.jpg", "1 lost"), ("16.jpg", "1 lost"), ("1.jpg", "no change")]
    assert list(page.galleries[0]["photos"]) == ["1/0"]


def test_a_run_that_passes_holds_few_images(repo):
    repo.run("--deteval-update")
    page = page_after(repo, passed=1)
    assert "✓ 1 test passed" in page.text
    assert "the worst 10 of 20 images" in page.text


def test_slices_share_a_table(repo):
    repo.set_tests(SLICES)
    regress(repo)
    rows = page_after(repo, passed=2, failed=1).rows
    assert rows[rows.index(["slices", "baseline", "now", "change"]) + 1] == [
        "night",
        "Recall",
        "0.600",
        "0.400",
        "-0.200",
    ]


@pytest.mark.slow
def test_xdist_writes_the_same_file(repo):
    repo.set_tests(SLICES)
    regress(repo)
    assert len(page_after(repo, passed=2, failed=1).galleries) == 3
    repo.run("--deteval-html=parallel.html", "-n", "2", passed=2, failed=1)
    assert (repo.path / "parallel.html").read_bytes() == (repo.path / "out/report.html").read_bytes()


@pytest.mark.parametrize(
    "source",
    [
        "def test_crash(): 1 / 0",
        "def test_late(result): assert_metric(result, 'Recall', at_least=0.5); 1 / 0",
        "import a_module_that_is_absent",
        "def test_unrecorded(result, deteval_baseline): assert_no_regression(result, deteval_baseline)",
    ],
)
def test_no_failure_is_headed_as_a_pass(repo, source):
    repo.set_tests(source)
    assert "✕ 1 test failed" in page_after(repo).text


def test_test_ids_stay_text(repo):
    repo.set_tests(f"""
        @pytest.mark.parametrize("name", [{HOSTILE!r}])
        class TestNames:
            def test_gate(self, result, name):
                assert_metric(result, "Recall", at_least=0.9)

            def test_crash(self, name):
                1 / 0
    """)
    page = page_after(repo, failed=2)
    assert f"test_gate[{HOSTILE}]" in page.text
    assert f"test_crash[{HOSTILE}]" in page.text
    assert not any("onerror" in attributes for _, attributes in page.elements)


def test_an_image_folder_that_is_absent(repo):
    run = repo.run("--deteval-html=report.html", "--deteval-images=absent")
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    run.stderr.fnmatch_lines(["*absent is not a folder*"])
