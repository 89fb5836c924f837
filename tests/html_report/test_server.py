"""`deteval view`. Each test starts its own server on a free port."""

import json
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from pytest_deteval import examples
from pytest_deteval.report.html.photos import Photos
from support.pages import AFTER, TRUTH, pets, running_server, write_photo
from support.scenes import write_coco


def get(port, path, **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


@pytest.fixture
def images(tmp_path):
    """A folder with the photograph of the worst image, beside a private one."""
    write_photo(tmp_path / "private.jpg")
    return write_photo(tmp_path / "images/3.jpg").parent


def test_it_serves_clips_and_photographs_on_the_loopback_address(images):
    with running_server(pets(), images) as server:
        address, port = server.socket.getsockname()
        assert address == "127.0.0.1"
        assert b"candidate against baseline" in get(port, "/")[1]
        (frame,) = json.loads(get(port, "/clip/1")[1])["frames"]
        assert list(map(len, frame["detections"])) == [2, 1]
        assert get(port, "/photo/0/0")[1].startswith(b"\xff\xd8")
        assert [get(port, path)[0] for path in ("/photo/1/0", "/photo/0/1", "/photo/3/0", "/clip/3")] == [404] * 4


def test_a_request_cannot_name_a_file(images):
    paths = ["/3.jpg", "/../private.jpg", "/photo/../private.jpg", "/photo/0/%2e%2e%2fprivate.jpg", "/photo/-3/0"]
    with running_server(pets(), images) as server:
        assert [get(server.server_port, path)[0] for path in paths] == [404] * len(paths)


@pytest.mark.parametrize("name", ["../private.jpg", "{folder}/private.jpg", "link.jpg", "linked/private.jpg"])
def test_a_ground_truth_cannot_lead_out_of_the_folder(images, name):
    (images / "link.jpg").symlink_to(images.parent / "private.jpg")
    (images / "linked").symlink_to(images.parent)
    first, second, third = TRUTH["images"]
    truth = TRUTH | {"images": [first, second | {"file_name": name.format(folder=images.parent)}, third]}
    with running_server(pets(truth), images) as server:
        assert [get(server.server_port, f"/photo/{rank}/0")[0] for rank in (0, 1)] == [200, 404]


def test_it_answers_to_no_other_host_name(images):
    with running_server(pets(), images) as server:
        assert [get(server.server_port, "/", Host=host)[0] for host in ("localhost", "localhost.example")] == [200, 403]


@pytest.mark.slow
def test_the_command(cli, tmp_path, images):
    arguments = ["view", "coco", *write_coco(tmp_path, TRUTH, AFTER), "--images", images, "--no-open", "--port"]
    program = [sys.executable, "-c", "from pytest_deteval.cli import main; main()"]
    with subprocess.Popen([*program, *arguments, "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.match(r"Serving at http://127\.0\.0\.1:(\d+)/", process.stderr.readline())[1])
            assert get(port, "/photo/0/0")[0] == 200
            second = cli(*arguments, port)
        finally:
            process.terminate()
    assert second.exit_code == 2
    assert f"The port {port} is in use" in second.stderr


@pytest.mark.parametrize(("models", "message"), [(2, "needs its own"), (3, "exactly two")])
def test_models_cannot_share_a_file_of_scores(cli, models, message):
    example = examples.load()["localization"]
    old, new = (f"scores={example.options(model)['scores']}" for model in ("steady", "sloppy"))
    files = example.ground_truth, *list(example.predictions.values())[:models]
    run = cli(
        "view", "localization", *files, "--no-open", "--port=0", "--set", new, *["--set-baseline", old] * (models > 2)
    )
    assert run.exit_code == 2
    assert message in run.stderr


@pytest.mark.parametrize(
    ("name", "frame", "file"),
    [
        ("42", None, "000000000042.jpg"),
        ("bremen_1.png", None, "bremen/bremen_1.png"),
        ("C:\\data\\val\\cat.jpg", None, "cat.jpg"),
        ("boat-2/frames/1L.jpg", None, "sequences/boat-2/frames/1L.jpg"),
        ("1L.jpg", None, None),
        ("MOT17-02", 42, "MOT17-02/img1/000042.jpg"),
        ("MOT17-04", 42, None),
    ],
)
def test_which_file_is_the_photograph(tmp_path, name, frame, file):
    boats = [f"sequences/boat-{number}/frames/1L.jpg" for number in (1, 2)]
    for each in ["000000000042.jpg", "bremen/bremen_1.png", "cat.jpg", "MOT17-02/img1/000042.jpg", *boats]:
        write_photo(tmp_path / each)
    assert Photos([tmp_path]).find(name, frame) == (file and tmp_path.resolve() / file)
