"""The water within 15 m of the boat, as the camera sees it."""

import numpy as np

from deteval.data.arrays import Floats
from deteval.errors import InputError
from deteval.formats.mods_camera import Camera
from deteval.formats.mods_dataset import Recording
from deteval.kernels.coverage import Polygons
from deteval.kernels.pairs import starts_of

RADIUS = 15.0
CAMERA_HEIGHT = 1.0
MARGIN = 10  # pixels around the image within which a point of the rim is kept

_BEARINGS = np.radians(np.linspace(50, 130, 160))
_AHEAD, _LEFTWARD = RADIUS * np.sin(_BEARINGS), RADIUS * np.cos(_BEARINGS)


def danger_zones(recording: Recording, source: str) -> Polygons:
    """One polygon a frame: the visible rim of the zone, closed along the sides and the bottom of the image."""
    camera = recording.camera
    with np.errstate(all="ignore"):
        u, v = project_rim(camera, recording.roll, recording.pitch)
    visible = (u >= -MARGIN) & (u <= camera.width + MARGIN) & (v >= -MARGIN) & (v <= camera.height + MARGIN)
    counts = visible.sum(axis=1)
    if not counts.all():
        frame = int(counts.argmin())
        raise InputError(
            f"{source}, sequence {recording.id}, frame {recording.frames[frame]}: at roll {recording.roll[frame]:g} "
            f"and pitch {recording.pitch[frame]:g} the edge of the danger zone is outside the image. Check that both "
            "are in degrees, and that the calibration is this camera's."
        )
    starts = starts_of(counts + 4)
    first, stop = starts[:-1], starts[1:]
    on_rim = np.ones(starts[-1], bool)
    on_rim[first] = on_rim[first + 1] = on_rim[stop - 2] = on_rim[stop - 1] = False
    x, y = np.zeros(len(on_rim), np.int32), np.full(len(on_rim), camera.height, np.int32)
    x[on_rim], y[on_rim] = u[visible], v[visible]
    y[first + 1], y[stop - 2] = y[first + 2], y[stop - 3]
    x[stop - 2] = x[stop - 1] = camera.width
    return Polygons(np.arange(len(starts), dtype=np.int64), starts, np.column_stack([x, y]))


def project_rim(camera: Camera, roll: Floats, pitch: Floats) -> tuple[Floats, Floats]:
    """Pixel columns and rows, by frame and bearing.

    This is the lens model of `cv2.projectPoints`, which is many times slower as it always works out a Jacobian too.
    """
    roll, pitch = np.radians(roll)[:, None], np.radians(pitch)[:, None]
    tilt = np.sin(roll) * np.cos(pitch) * _LEFTWARD - np.sin(pitch) * _AHEAD
    below = (tilt + CAMERA_HEIGHT) / (np.cos(roll) * np.cos(pitch))
    x, y = -_LEFTWARD / _AHEAD, below / _AHEAD
    k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4 = camera.distortion
    r2 = x * x + y * y
    radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
    scale = radial + 2 * p1 * y + 2 * p2 * x
    u, v = x * scale + r2 * (p2 + s1 + s2 * r2), y * scale + r2 * (p1 + s3 + s4 * r2)
    return camera.focal[0] * u + camera.centre[0], camera.focal[1] * v + camera.centre[1]
