"""Makes the examples' scenes from a seed: a world of moving objects, and models of different character that see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from pytest_deteval.scenes import OCCLUSION_RATIOS, Box, Outline, Scene

_SMALL_AREA = 40 * 40


@dataclass(frozen=True)
class Character:
    """Chances per object and frame, but for `jitter`: the error of each edge, as a share of the box."""

    miss: float = 0.08
    miss_small: float = 0.15  # of small and occluded objects
    jitter: float = 0.05
    duplicate: float = 0.03
    ghost: float = 0.1
    wrong_class: float = 0.02
    new_id: float = 0.01


_STEADY = Character()
_SLOPPY = Character(jitter=0.2, duplicate=0.25, ghost=0.45, wrong_class=0.12)
DETECTORS = {"steady": _STEADY, "sloppy": _SLOPPY, "nearsighted": Character(miss=0.15, miss_small=0.85)}
TRACKERS = {"steady": _STEADY, "sloppy": _SLOPPY, "forgetful": Character(miss=0.15, new_id=0.3)}


@dataclass(frozen=True)
class World:
    stage: Scene  # with no boxes yet
    heights: Sequence[int] = (18, 30, 55, 80, 130)
    aspects: tuple[float, float] = (0.5, 1.4)  # width over height
    most_objects: int = 6
    crowds: bool = True
    occlusion: bool = False

    def scenes(self, seed: str) -> dict[str, Scene]:
        """One for each model, all with the same objects."""
        objects = list(self._objects(Random(seed)))
        return {
            model: self.stage.but(objects=objects, detections=self._seen(objects, own, Random(f"{seed} {model}")))
            for model, own in (TRACKERS if self.stage.has_tracks else DETECTORS).items()
        }

    def _objects(self, random: Random) -> Iterator[Box]:
        stage, frames = self.stage, self.stage.frames
        # Among images, the last stays empty.
        for unit in stage.units if stage.has_sequences else stage.units[:-1]:
            for track in range(1, random.randint(self.most_objects // 2, self.most_objects) + 1):
                first = self._anything(random, unit).but(
                    track=track,
                    crowd=self.crowds and track == 2 and unit % 3 == 1,
                    occlusion=random.choice(["none", "none", *OCCLUSION_RATIOS]) if self.occlusion else "none",
                )
                start, early_end = (random.randint(0, len(frames) // 3) for _ in range(2))
                speed = random.uniform(-8, 8), random.uniform(-3, 3)
                for step, frame in enumerate(frames[start : len(frames) - early_end]):
                    yield self._in_view(first.moved(step * speed[0], step * speed[1], 0, 0).but(frame=frame))

    def _anything(self, random: Random, unit: int) -> Box:
        height = random.choice(self.heights) * random.uniform(0.85, 1.15)
        size = height * random.uniform(*self.aspects), height
        x, y = (random.uniform(0, whole - own) for whole, own in zip(self.stage.size, size, strict=True))
        outline: Outline = "ellipse" if self.stage.has_masks else "rectangle"
        return self._in_view(Box((x, y, *size), unit, random.choice(self.stage.classes), outline=outline))

    def _seen(self, objects: Sequence[Box], model: Character, random: Random) -> Iterator[Box]:
        ids: dict[tuple[int, int], int] = {}
        unused = iter(range(1, 10**6))
        for box in objects:
            if (box.unit, box.track) not in ids or random.random() < model.new_id:
                ids[box.unit, box.track] = next(unused)
            hard = box.xywh[2] * box.xywh[3] < _SMALL_AREA or box.occlusion != "none"
            if random.random() >= (model.miss_small if hard else model.miss):
                yield self._sighting(box, model, random, 0.45, 1).but(track=ids[box.unit, box.track])
            if random.random() < model.duplicate:
                yield self._sighting(box, model, random, 0.2, 0.7).but(track=next(unused))
            if random.random() < model.ghost:
                unit = box.unit if self.stage.has_sequences else random.choice(self.stage.units)
                ghost = self._anything(random, unit).but(frame=box.frame, track=next(unused))
                yield self._sighting(ghost, model, random, 0.05, 0.8)

    def _sighting(self, box: Box, model: Character, random: Random, *scores: float) -> Box:
        errors = [random.uniform(-model.jitter, model.jitter) * side for side in box.xywh[2:] * 2]
        label = random.choice(self.stage.classes) if random.random() < model.wrong_class else box.label
        score = round(random.uniform(*scores), 4)
        return self._in_view(box.moved(*errors).but(label=label, score=score, crowd=False, occlusion="none"))

    def _in_view(self, box: Box) -> Box:
        """In whole pixels, and pushed back into the image."""
        x, y, width, height = map(round, box.xywh)
        right, bottom = self.stage.size[0] - width, self.stage.size[1] - height
        return box.but(xywh=(min(max(x, 0), right), min(max(y, 0), bottom), width, height))
