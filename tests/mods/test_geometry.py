"""Against OpenCV, which the toolkit draws and projects with."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deteval
from deteval import GroundTruth, InputError
from deteval.formats.mods_camera import Camera
from deteval.kernels.coverage import Polygons, covered_pixels
from deteval.kernels.pairs import starts_of
from deteval.protocols.mods.danger_zone import danger_zones, project_rim
from support.mods import HEIGHT, WIDTH, frame, opening, sequence, write


def covered(windows, polygons, *, outside=False, bitmap=None, patches=()):
    zeros = np.zeros(len(windows), np.int64)
    return covered_pixels(
        np.array(windows, np.int32),
        zeros.astype(np.int32),
        polygons,
        outside=outside,
        bitmap=bitmap,
        patches=np.array(patches, np.int32).reshape(-1, 4),
        first_patch=zeros,
        stop_patch=zeros + len(patches),
    ).tolist()


@pytest.mark.skipif(cv2.__version__.startswith(("4.9.", "4.10.")), reason="its fillPoly is not that of 4.6 and 4.11")
@given(seed=st.integers(0, 10_000), outside=st.booleans())
def test_counts_equal_those_of_a_drawn_mask(seed, outside):
    generator, size = np.random.default_rng(seed), (200, 60)
    shapes = [generator.integers(size, size=(generator.integers(1, 8), 2), dtype=np.int32) for _ in range(2)]
    corners = np.sort(generator.integers(np.add(size, 1), size=(32, 2, 2)), axis=1).reshape(-1, 4)
    windows, patches = corners[2:], corners[:2]
    speckles = generator.random(size[::-1]) < 0.1

    image = np.zeros(size[::-1], np.uint8)
    for shape in shapes:
        cv2.fillPoly(image, [shape], 1)
    drawn = ((image > 0) != outside) | speckles
    for left, top, right, bottom in patches:
        drawn[top:bottom, left:right] = True

    polygons = Polygons(np.array([0, 2]), starts_of([len(shape) for shape in shapes]), np.concatenate(shapes))
    bitmap = np.packbits(speckles, axis=1, bitorder="little")
    expected = [drawn[top:bottom, left:right].sum() for left, top, right, bottom in windows]
    assert covered(windows, polygons, outside=outside, bitmap=bitmap, patches=patches) == expected


@given(roll=st.floats(-20, 20), pitch=st.floats(-15, 15), seed=st.integers(0, 100))
def test_the_rim_is_projected_as_opencv_does(roll, pitch, seed):
    distortion = np.random.default_rng(seed).uniform(-0.05, 0.05, 12)
    camera = Camera(WIDTH, HEIGHT, (950, 990), (620, 500), tuple(distortion))
    r, p, bearing = np.radians(roll), np.radians(pitch), np.radians(np.linspace(50, 130, 160))
    x, y = 15 * np.sin(bearing), 15 * np.cos(bearing)
    z = -(-np.sin(p) * x + np.sin(r) * np.cos(p) * y + 1) / (np.cos(r) * np.cos(p))
    matrix = np.array([[950, 0, 620], [0, 990, 500], [0, 0, 1.0]])
    expected, _ = cv2.projectPoints(np.column_stack([-y, -z, x]), np.zeros(3), np.zeros(3), matrix, distortion)
    u, v = project_rim(camera, np.array([roll]), np.array([pitch]))
    np.testing.assert_allclose(np.column_stack([u[0], v[0]]), expected[:, 0], atol=1e-9)


def test_the_zone_follows_the_imu(tmp_path):
    path, _ = write(tmp_path, sequence(frame(), frame(roll=5, pitch=-3)))
    zones = danger_zones(GroundTruth.read(path, format="mods").recordings[0], "")
    level, tilted = (vertices[2:-2].tolist() for vertices in np.split(zones.vertices, zones.starts[1:-1]))
    assert (len(level), level[0], level[-1]) == (132, [-9, 558], [1287, 558])
    assert (tilted[0], tilted[-1]) == ([-9, 668], [1287, 554])
    assert covered([[0, 0, WIDTH, HEIGHT], [639, 0, 640, HEIGHT]], zones) == [522_136, HEIGHT - 545]


def test_a_zone_outside_the_image_names_the_frame(tmp_path):
    with pytest.raises(InputError, match="sequence 0, frame 1: at roll 0 and pitch 60"):
        deteval.evaluate("mods", *write(tmp_path, sequence(opening(), frame(pitch=60))))
