"""Other scenes made from one: the same in other terms, or a little better or worse."""

from collections.abc import Callable, Iterator
from random import Random

from pytest_deteval.scenes import Box, Scene

# Tall enough for a pedestrian, and of middle size for COCO.
_NEW_SIZE = (48, 96)
# Far enough that not even a large box or a loose pose reaches over.
_CLEARANCE = 96


def each_box(scene: Scene, change: Callable[[Box], Box]) -> Scene:
    return scene.but(objects=map(change, scene.objects), detections=map(change, scene.detections))


def perfect(scene: Scene) -> Scene:
    """Every object is detected exactly. Among masks that hide each other, crowds are left out to keep that so."""
    counted = [box for box in scene.objects if not box.crowd]
    found = [box.but(score=1 - row / 1024, occlusion="none") for row, box in enumerate(counted)]
    return scene.but(objects=counted if scene.kind == "mask tracks" else scene.objects, detections=found)


def untied(scene: Scene) -> Scene:
    """With no two scores equal and, but for a rare coincidence, no two overlaps: ties may be broken by order."""
    random = Random(0)

    def shaken(box: Box) -> Box:
        # Multiples of a power of two stay exact under any further step. Masks have only whole pixels.
        return box.moved(*(random.randrange(8) if scene.has_masks else random.randrange(64) / 64 for _ in range(4)))

    # Even steps would leave the mean scores of tracks equal.
    ranked = [box.but(score=round(box.score - random.random() / 64, 6)) for box in scene.detections]
    return each_box(scene.but(detections=ranked), shaken)


def reversed_rows(scene: Scene) -> Scene:
    return scene.but(objects=scene.objects[::-1], detections=scene.detections[::-1], units=scene.units[::-1])


def with_other_ids(scene: Scene) -> Scene:
    """In the opposite order, and on each side its own."""

    def renamed(box: Box, last_track: int, tracked: bool) -> Box:
        return box.but(unit=max(scene.units) + 7 - box.unit, track=(last_track - box.track) * tracked)

    last = max((box.track for box in scene.objects + scene.detections), default=0)
    return scene.but(
        objects=(renamed(box, last + 20, scene.has_sequences) for box in scene.objects),
        detections=(renamed(box, last + 50, scene.has_tracks) for box in scene.detections),
        units=tuple(max(scene.units) + 7 - unit for unit in scene.units),
    )


def with_classes_rotated(scene: Scene) -> Scene:
    following = dict(zip(scene.classes, scene.classes[1:] + scene.classes[:1], strict=True))
    return each_box(scene, lambda box: box.but(label=following[box.label]))


def newcomers(scene: Scene) -> Iterator[Box]:
    """Boxes that stand clear of all others: a sure one and a doubtful one, at either end of the scene's lists."""
    everything = scene.objects + scene.detections
    x = int(max((box.xywh[0] + box.xywh[2] + _CLEARANCE for box in everything), default=0))
    track = max((box.track + 1 for box in everything), default=0) * scene.has_sequences
    scores = [box.score for box in scene.detections]
    for end, score in (0, max([1.0, *scores])), (-1, min([0.125, *scores]) / 2), (-1, max([1.0, *scores])):
        yield Box((x, 0, *_NEW_SIZE), scene.units[end], scene.classes[end], scene.frames[end], track, score)


def simpler(scene: Scene) -> Iterator[Scene]:
    """With one thing less, the larger steps first."""
    for unit in scene.units if len(scene.units) > 1 else ():
        yield scene.of_units([other for other in scene.units if other != unit])
    objects, detections = scene.objects, scene.detections
    fewer_objects = [objects[:row] + objects[row + 1 :] for row in range(len(objects))]
    fewer_detections = [detections[:row] + detections[row + 1 :] for row in range(len(detections))]
    yield from (scene.but(objects=rest) for rest in fewer_objects)
    yield from (scene.but(detections=rest) for rest in fewer_detections)
    # An object and its match may cancel out, so that neither can go alone.
    yield from (scene.but(objects=true, detections=found) for true in fewer_objects for found in fewer_detections)
