"""A video file with the ground truth and the detections drawn on it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from deteval import InputError
from deteval.data.arrays import Bytes
from deteval.errors import some
from deteval.files import PathLike, write_atomically
from deteval.video import Frame, VideoView
from pytest_deteval.report.plots.style import GREEN, ORANGE

LONGEST_SIDE = 8192
MOST_FRAMES = 1_000_000

_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_BACKDROP = 40


def draw_frame(frame: Frame, image: Bytes) -> Bytes:
    """A copy of the image. True boxes are green and named above; detections are orange and named below."""
    drawn = image.copy()
    for true in frame.truth:
        _draw_box(drawn, true.box, f"{true.label} {true.track}", GREEN, below=False)
    for found in sorted(frame.detections, key=lambda found: found.score):
        _draw_box(drawn, found.box, f"{found.label} {found.score:.2f}", ORANGE, below=True)
    _write(drawn, f"frame {frame.number}", 0, 0, "#FFFFFF", below=True)
    return drawn


def write_video(
    video: VideoView, path: PathLike, *, fps: float = 25, on_frame: Callable[[], object] = lambda: None
) -> None:
    """As .mp4 or .avi. Without images the boxes are drawn on a plain backdrop."""
    target = Path(path)
    if (codec := _CODECS.get(target.suffix.lower())) is None:
        raise InputError(f"{target}: a video file's name ends in {some(_CODECS)}.")
    if not 0 < len(video) <= MOST_FRAMES or not 1 <= fps <= 1000:
        raise InputError(
            f"{video.name!r} has {len(video):,} frames, at {fps:g} a second. A file takes 1 to {MOST_FRAMES:,}, "
            "at 1 to 1,000 a second."
        )
    backdrop = video[video.numbers.start].image() if video.has_images else _plain_backdrop(video)
    height, width = backdrop.shape[:2]
    with TemporaryDirectory() as folder:
        partial = Path(folder, f"video{target.suffix.lower()}")
        writer = cv2.VideoWriter(str(partial), cv2.VideoWriter.fourcc(*codec), fps, (width, height))
        try:
            if not writer.isOpened():
                raise InputError(f"{target}: OpenCV cannot write {codec} at {width} x {height}. Try the other type.")
            for frame in video:
                image = frame.image() if video.has_images else backdrop
                # OpenCV would drop such a frame without a word.
                if image.shape != backdrop.shape:
                    raise InputError(
                        f"Frame {frame.number} of {video.name!r} is not {width} x {height} like the first."
                    )
                writer.write(draw_frame(frame, image))
                on_frame()
        finally:
            writer.release()
        write_atomically(target, partial.read_bytes())


def _plain_backdrop(video: VideoView) -> Bytes:
    reach = np.max([(64, 64), *(own.boxes[:, 2:].max(axis=0) + 1 for own in video.objects)], axis=0)
    width, height = video.size or map(int, reach)
    if max(width, height) > LONGEST_SIDE:
        raise InputError(f"{video.name!r} is {width} x {height}; the limit is {LONGEST_SIDE} pixels a side.")
    return np.full((height, width, 3), _BACKDROP, np.uint8)


def _draw_box(image: Bytes, box: Sequence[float], text: str, colour: str, *, below: bool) -> None:
    left, top, right, bottom = np.clip(np.round(box), -5, max(image.shape) + 5).astype(int).tolist()
    cv2.rectangle(image, (left, top), (right, bottom), _blue_first(colour), 1 if below else 2)
    _write(image, text, left, bottom if below else top, colour, below=below)


def _write(image: Bytes, text: str, x: int, y: int, colour: str, *, below: bool) -> None:
    """On a patch of the colour, moved into the image if need be."""
    scale = max(image.shape[0] / 1400, 0.35)
    (width, height), descent = cv2.getTextSize(text, _FONT, scale, 1)
    tall = height + descent + 2
    x, y = max(min(x, image.shape[1] - width), 0), max(min(y if below else y - tall, image.shape[0] - tall), 0)
    cv2.rectangle(image, (x, y), (x + width, y + tall), _blue_first(colour), cv2.FILLED)
    cv2.putText(image, text, (x, y + height + 2), _FONT, scale, (0, 0, 0), 1, cv2.LINE_AA)


def _blue_first(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour.removeprefix("#"))[::-1])
