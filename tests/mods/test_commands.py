import gzip
import json
import stat
import zipfile
from pathlib import Path

import pytest

import deteval
from support.mods import FAR, NEAR, box, frame, opening, random_frames, sequence, write

INPUTS = ("mods.json", "results.json")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, *(sequence(*random_frames(seed, 3)) for seed in range(4)))
    Path("method/net").mkdir(parents=True)
    for name in ("run.py", ".flake8", "net/layers.py"):
        Path("method", name).write_text(name)


def printed(**options):
    result = deteval.evaluate("mods-challenge", *INPUTS, **options)
    figures = " ".join(f"{result[name]:.3f}" for name in ("F_avg", "F_s1", "F_s2", "F_s3"))
    return f"Challenge results (F_avg, F_s1, F_s2, F_s3):\n{figures}\n"


def names(path="submission.zip"):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def tree():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("command", ["evaluate", "e"])
def test_evaluate_prints_two_lines_and_writes_the_evaluation_file(cli, command):
    run = cli("mods", command, *INPUTS, "--output-file", "out.json")
    assert (run.exit_code, run.stdout) == (0, printed())
    result = deteval.evaluate("mods-challenge", *INPUTS)
    sizes = ["", "/small", "/medium", "/large"]
    expected = {f"setup{setup}": [result[f"F_s{setup}{size}"] for size in sizes] for setup in (1, 2, 3)}
    assert Path("out.json").read_text() == json.dumps(expected, indent=2)
    assert f"Setup_2: {result['F_s2']:.3f} {result['F_s2/small']:.3f}" in run.stderr


def test_sequences_are_ids_and_ranges(cli):
    run = cli("mods", "e", *INPUTS, "--sequences", "0,2-3,1-2-3")
    assert run.stdout == printed(sequences=[0, 2, 3]) != printed()
    assert "'1-2-3' is skipped" in run.stderr


@pytest.mark.parametrize("listed", ["", "a", "3-1", "1-2-3", "0-999999999999", "9"])
def test_a_bad_list_of_sequences_is_refused(cli, listed):
    run = cli("mods", "e", *INPUTS, "--sequences", listed)
    assert (run.exit_code, run.stdout) == (2, "")
    assert "sequences" in run.stderr


@pytest.mark.parametrize(
    ("source", "packed"),
    [
        ("method", ["method/", "method/.flake8", "method/net/", "method/net/layers.py", "method/run.py"]),
        ("method/", [".flake8", "net/", "net/layers.py", "run.py"]),
        ("method/net/..", [".flake8", "net/", "net/layers.py", "run.py"]),
        ("method/run.py", ["run.py"]),
    ],
)
def test_the_archive_has_the_toolkits_layout(cli, source, packed):
    assert cli("mods", "prepare-submission", *INPUTS, source).stdout == printed()
    assert names() == ["detection_results.json", "evaluation_results.json"] + [
        f"source_code/{name}" for name in ["", *packed]
    ]


def test_a_submission_unpacks_to_what_was_packed(cli):
    Path("results.json.gz").write_bytes(gzip.compress(Path("results.json").read_bytes()))
    cli("mods", "s", "mods.json", "results.json.gz", "method")
    assert cli("mods", "unpack-submission", "submission.zip", "out").stdout == printed()
    assert Path("out/detection_results.json").read_bytes() == Path("results.json").read_bytes()
    assert Path("out/source_code/method/net/layers.py").read_text() == "net/layers.py"


def test_the_archive_never_contains_itself(cli):
    listings = []
    for _ in range(2):
        assert cli("mods", "s", *INPUTS, ".").exit_code == 0
        listings.append(names())
    assert listings[0] == listings[1]
    assert not [name for name in listings[0] if "submission" in name or "partial" in name]


def test_credentials_and_links_to_elsewhere_are_packed_only_on_request(cli):
    Path("method/.env").write_text("TOKEN=example")
    Path("method/data").symlink_to("../calibration")
    Path("method/loop").symlink_to(".")
    private = {"source_code/.env", "source_code/data/", "source_code/data/calibration-boat.yaml"}
    assert cli("mods", "s", *INPUTS, "method/").stderr.count("is left out") == 3
    cautious = set(names())
    cli("mods", "s", *INPUTS, "method/", "--include-private")
    assert set(names()) - cautious == private


def test_an_interrupted_archive_leaves_the_old_one(cli, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    cli("mods", "s", *INPUTS, "method/run.py")
    before = tree()
    monkeypatch.setattr(zipfile.ZipFile, "write", fail)
    assert cli("mods", "s", *INPUTS, "method").exit_code == 2
    assert tree() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["e", *INPUTS, "--output-file", "results.json"], "would overwrite an input"),
        (["s", *INPUTS, "method", "--output-file", "mods.json"], "would overwrite an input"),
        (["s", *INPUTS, "method", "--output-file", "method/run.py"], "would overwrite an input"),
        (["s", *INPUTS, "method", "--output-file", "calibration"], "no ordinary file"),
        (["s", *INPUTS, "absent"], "'absent' does not exist"),
        (["u", "results.json", "method"], "exists already"),
        (["u", "results.json", "out"], "cannot be unzipped"),
    ],
)
def test_a_refused_command_changes_nothing(cli, arguments, message):
    before = tree()
    run = cli("mods", *arguments)
    assert (run.exit_code, tree()) == (2, before)
    assert message in run.stderr


def hand_made(*extra):
    with zipfile.ZipFile("entry.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("results.json", "detection_results.json")
        archive.writestr("evaluation_results.json", json.dumps({f"setup{setup}": [1] * 4 for setup in (1, 2, 3)}))
        for member in extra:
            archive.writestr(*member)


def test_unpacking_trusts_the_archive_unless_given_the_data_set(cli):
    hand_made()
    assert cli("mods", "u", "entry.zip", "claimed").stdout.endswith("\n1.000 1.000 1.000 1.000\n")
    assert cli("mods", "u", "entry.zip", "checked", "--dataset-json-file", "mods.json").stdout == printed()


def link():
    member = zipfile.ZipInfo("source_code/link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("member", "message"),
    [
        (("../beside.txt", "x"), "outside the target"),
        (("source_code\\..\\..\\beside.txt", "x"), "outside the target"),
        (("{folder}/beside.txt", "x"), "outside the target"),
        ((link(), "../../method"), "is a link"),
        (("weights", "x", zipfile.ZIP_BZIP2), "neither stored nor deflated"),
        (("weights", bytes(2**20)), "the limit is 1 MiB"),
    ],
    ids=["parent", "backslashes", "absolute", "link", "bzip2", "size"],
)
def test_an_unsafe_archive_is_not_unpacked(cli, tmp_path, member, message):
    name, *rest = member
    hand_made((name.format(folder=tmp_path) if isinstance(name, str) else name, *rest))
    before = tree()
    run = cli("mods", "u", "entry.zip", "out", "--max-size", 1)
    assert (run.exit_code, tree()) == (2, before)
    assert message in run.stderr


def test_rank_orders_by_f_avg_and_breaks_a_tie_by_f_s1(cli, tmp_path):
    # A class without obstacles costs nothing in set-up 1, and a distant false alarm nothing in set-up 3.
    true = [box(100, NEAR)]
    entries = {
        "nothing.json": [],
        "ship.json": [box(300, FAR), *true],
        "person.json": [box(300, NEAR, type="person"), *true],
        "best.json": true,
    }
    for name, detections in entries.items():
        write(tmp_path, sequence(opening(), frame(true, detections)), results=name)
    cli("mods", "s", "mods.json", "best.json", "method")
    lines = cli("mods", "rank", "mods.json", *entries, "submission.zip").stdout.splitlines()
    rows = [line.split() for line in lines[2:]]
    assert [(row[0], row[-1]) for row in rows] == [
        ("1", "best.json"),
        ("1", "submission.zip"),
        ("3", "person.json"),
        ("4", "ship.json"),
        ("5", "nothing.json"),
    ]
    assert rows[2][1] == rows[3][1]
