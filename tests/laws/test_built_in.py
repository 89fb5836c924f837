"""Every metric of every protocol under every law. The exemptions are the benchmarks' own oddities."""

import random

import pytest
from hypothesis import settings

from deteval.protocols import BUILT_IN, find_protocol
from pytest_deteval import strategies
from pytest_deteval.laws import Exempt, laws_of
from pytest_deteval.laws.search import sample
from pytest_deteval.strategies import Box, Scene

SEARCH = {"examples": settings().max_examples // 2, "seed": 0 if settings().derandomize else random.randrange(2**32)}
A, B = (0, 0, 64, 64), (128, 0, 64, 64)


def at_threshold(*metrics):
    return Exempt("rescaling_scores", "it is read at a fixed score, or is a score", metrics)


OPERATING_POINT = at_threshold("Precision", "Recall", "F1", "F1_best_threshold")
COCO = [OPERATING_POINT, Exempt("perfect", "one detection cannot find two objects", "AR1")]

FRAME_ORDER = "without scores, the curve follows the order of the frames"
FIRST_OBSTACLE = "the toolkit never credits the obstacle that it numbers 0"
PER_SETUP = ("F_avg", "F_s?", "F1_s?", "FP_s?")
CHALLENGE = [
    Exempt("perfect", FIRST_OBSTACLE, (*PER_SETUP, "FN_s?")),
    Exempt("empty", FIRST_OBSTACLE, "F_*"),
    Exempt("lost_match", FIRST_OBSTACLE, PER_SETUP, Scene(classes=(0, 1, 2))),
    *(Exempt(law, FIRST_OBSTACLE, (*PER_SETUP, "FN_s?", "TP_s?")) for law in ("reordering", "renaming_ids", "shards")),
]

FALSE_ALARM = Scene(objects=(Box(A, label=1),), detections=(Box((0, 32, 64, 64), label=1, score=0.5),), classes=(1,))
IN_A_CROWD = Scene(objects=(Box(A, label=1, occlusion="crowd"), Box((0, 0, 64, 80), label=1)), classes=(1,))
SMOOTHED = Exempt("perfect", "the authors add 1e-6 to each miss rate", ("FLAMR*_*Occlusion", "FLAMR*_clear*"))
PEDESTRIAN = [
    Exempt("perfect", "a shared match makes a false positive of the true one", "*", IN_A_CROWD),
    at_threshold("Missed*"),
    *(
        Exempt(law, "it is read where the least miss rate is first reached", "*FPPI*", FALSE_ALARM)
        for law in ("lost_match", "false_positive")
    ),
]

TWO_FITS = Scene(
    objects=(Box(A), Box((32, 0, 64, 64), track=1)),
    detections=(Box((24, 0, 64, 64)), Box((48, 0, 64, 64), score=0.5)),
    kind="video",
)
FIRST_FIT = ("V*", "mAP", "KFmAP", "LNmAP", "TP", "FP", "FN", "Recall", "Precision", "F1", "conf_*")
VIDEO = [
    at_threshold("conf_*"),
    Exempt("reordering", "a detection takes the first box that fits, not the best", FIRST_FIT, TWO_FITS),
]


def tracking(stage, prefix=""):
    label, frames = stage.classes[0], stage.frames
    gap = [Box(A, 0, label, frames[0]), Box(B, 0, label, frames[1], 1), Box(A, 0, label, frames[2])]
    reason = "a gap in the true track counts, and a track never found has none"
    one_sided = stage.but(units=(0, 1), objects=gap[:1], detections=[Box(B, 1, label, frames[0])])
    return [
        EMPTY_PART,
        Exempt("perfect", reason, f"{prefix}Frag", stage.but(objects=gap)),
        Exempt("false_positive", FRAMES_COUNTED, f"{prefix}FP_per_frame", one_sided),
    ]


def with_masks(stage, prefix=""):
    label, (first, middle, last) = stage.classes[0], stage.frames
    decay, boundary = (f"{prefix}J-Decay", f"{prefix}F-Decay"), (f"{prefix}F-*", f"{prefix}J&F")
    # Neither has a pixel of the object, and both are there for two frames.
    beside = [Box((74, 0, 64, 64), 0, label, first), Box(B, 0, label, last)]
    elsewhere = [Box((0, 128, 64, 64), 0, label, frame, 1) for frame in (first, middle)]
    rivals = stage.but(objects=[Box(A, 0, label, first)], detections=beside + elsewhere)
    lost_late = stage.but(objects=[Box(A, 0, label, last)])
    forced = lost_late.but(detections=elsewhere)
    hit = [Box(A, 0, label, frame, score=0.5) for frame in (first, middle)]
    uneven = stage.but(objects=hit, detections=[*hit, elsewhere[0].but(score=0.875), elsewhere[1].but(score=0.0625)])
    short_partner = "a true track must take a partner, and a short one is wrong less often"
    return [
        *tracking(stage, prefix),
        *(
            Exempt(law, short_partner, (f"{prefix}[JF]-*", f"{prefix}J&F"), forced)
            for law in ("false_positive", "identity_switch")
        ),
        Exempt("rescaling_scores", "a track's score is the mean of its scores", f"{prefix}AP_*", uneven),
        *(Exempt(law, "a track that starts badly decays less", decay, lost_late) for law in ("perfect", "lost_match")),
        Exempt("renaming_ids", "of two tracks with the same J, the id chooses", (*boundary, decay[0]), rivals),
        Exempt("translating", "the edge of the image is no boundary", boundary),
    ]


FRAMES_COUNTED = "TrackEval counts a sequence's frames only once it has boxes on both sides"
EMPTY_PART = Exempt("perfect", "a sequence or class with nothing to track scores 0, as in TrackEval", "*/*")
MOT = Scene(kind="tracks", classes=(1,), frames=range(1, 4))
MOTS = MOT.but(kind="mask tracks", classes=(2,))
ROBMOTS = MOTS.but(classes=(1,), frames=range(3))
ONE_CLASS = strategies.tracks(classes=(1,), masks=True, first_frame=0)

SUBJECTS = {
    "coco": laws_of("coco", exempt=COCO, **SEARCH),
    "coco-masks": laws_of("coco", options={"iou_type": "segm"}, exempt=COCO, **SEARCH),
    "coco-keypoints": laws_of("coco", options={"iou_type": "keypoints"}, exempt=[OPERATING_POINT], **SEARCH),
    "voc": laws_of("voc", exempt=[OPERATING_POINT], **SEARCH),
    "localization": laws_of("localization", exempt=[at_threshold("TP", "F?", "Precision", "Recall")], **SEARCH),
    "mods": laws_of("mods", exempt=[Exempt("renaming_ids", FRAME_ORDER, "F_*")], **SEARCH),
    "mods-challenge": laws_of("mods-challenge", exempt=CHALLENGE, **SEARCH),
    "pedestrian": laws_of(
        "pedestrian", options={"setting": "all", "score_threshold": 0.5}, exempt=PEDESTRIAN, **SEARCH
    ),
    "video": laws_of("video", exempt=VIDEO, **SEARCH),
    "mot": laws_of("mot", exempt=tracking(MOT), **SEARCH),
    "mots": laws_of("mots", options={"track_map": True}, exempt=with_masks(MOTS), **SEARCH),
    "robmots": laws_of(
        "robmots",
        options={"j_and_f": True, "track_map": True},
        scenes=ONE_CLASS,
        exempt=with_masks(ROBMOTS, "*"),
        **SEARCH,
    ),
}
UNSHARED = {"setting": "all", "score_threshold": 0.5, "share_matches": False}
SUBJECTS["pedestrian"]["perfect, unshared"] = laws_of("pedestrian", options=UNSHARED, exempt=[SMOOTHED], **SEARCH)[
    "perfect"
]
# A listed class with no objects scores 0, so the other laws see one class only.
SUBJECTS["robmots"]["renaming_classes"] = laws_of("robmots", **SEARCH)["renaming_classes"]


def of_every_kind(law):
    """Drawn scenes are short and sparse. This one gives a value to the metrics of long, large or hidden objects."""
    [stage] = sample(law.scenes, 1, 0)
    frames = range(stage.frames.start, stage.frames.start + 11) if stage.has_sequences else stage.frames
    places = [(0, 0, 16, 16), (0, 32, 32, 64), (48, 0, 112, 112), (176, 0, 48, 208)]
    boxes = [Box(place) for place in places]
    boxes += [Box((x, 224, 48, 96), occlusion=how) for x, how in {0: "environment", 64: "crowd", 128: "both"}.items()]
    lengths = dict(enumerate([len(frames), 5]))
    objects = [
        box.but(label=stage.classes[0], frame=frame, track=number * stage.has_sequences)
        for number, box in enumerate(boxes)
        for frame in frames[: lengths.get(number, 1)]
    ]
    found = [box.but(track=box.track * stage.has_tracks, score=0.75, occlusion="none") for box in objects[1:]]
    return stage.but(objects=objects, detections=found, frames=frames)


@pytest.mark.parametrize(
    "law", [pytest.param(law, id=f"{name}-{key}") for name, laws in SUBJECTS.items() for key, law in laws.items()]
)
def test_law(law):
    assert law.check() | law.check(of_every_kind(law))


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_metric_is_left_out(name):
    protocol = find_protocol(name)
    checks = [laws["range"] for laws in SUBJECTS.values() if laws["range"].subject.name == name]
    assert checks, f"Add {name} to SUBJECTS."
    declared = set(protocol.metrics(protocol.options_type())).union(*(check.subject.declared for check in checks))
    assert set().union(*(check.check(of_every_kind(check)) for check in checks)) == declared
