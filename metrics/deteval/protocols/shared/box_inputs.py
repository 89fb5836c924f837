"""Lets any protocol for boxes in images read any format of them."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
import numpy as np

from deteval.data.arrays import Floats
from deteval.data.ground_truth import GroundTruth
from deteval.data.predictions import Predictions
from deteval.errors import InputError, some
from deteval.formats import localization, voc, yolo
from deteval.formats.box_formats import BoxFileFormat, format_of
from deteval.formats.image_files import FileNamedPredictions, FileNamedTruth, is_normalised
from deteval.formats.pictures import picture_size, pictures_in
from deteval.protocols.base import ClassMapOptions, Protocol
from deteval.protocols.shared.image_pairing import pair_images, stem_of
from deteval.protocols.shared.requirements import require_images

_Pixels = Annotated[int, msgspec.Meta(gt=0, lt=2**31)]
_SIZES_MEND = "Name the folder of the pictures with the option `images`, or give `image_size` as [width, height]."
_TRUTH_SETTINGS = {"voc": ("class_names", "image_set"), "yolo": ("class_names", "images", "image_size")}


class BoxInputOptions(ClassMapOptions, kw_only=True):
    """The options that say how to read the two inputs."""

    ground_truth_format: BoxFileFormat | None = None
    predictions_format: BoxFileFormat | None = None
    class_names: str | tuple[str, ...] | dict[int, str] | None = None
    images: str | None = None
    image_size: tuple[_Pixels, _Pixels] | None = None
    image_set: str | None = None
    score_column: yolo.ScoreColumn | None = None
    scores: str | None = None


Options = TypeVar("Options", bound=BoxInputOptions)


class BoxProtocol(Protocol[Options]):
    """Reads whichever format the paths hold."""

    input_options = ("ground_truth_format", "predictions_format", "image_size", "score_column")
    path_options = ("class_names", "class_map", "images", "image_set", "scores")

    default_format: ClassVar[BoxFileFormat] = "coco"  # of a file whose name says nothing
    needs_pixels: ClassVar[bool] = True  # IoU alone is the same in fractions of the image

    def class_map(self, truth: GroundTruth, options: Options) -> Any:
        """Beside a ground truth that lists its own classes, `class_names` can only be meant for the predictions."""
        if options.class_map is None and self.tells_classes_apart(options) and not isinstance(truth, FileNamedTruth):
            return options.class_names
        return options.class_map

    def read_ground_truth(self, path: Path, options: Options) -> GroundTruth:
        format = options.ground_truth_format or format_of(path, "ground_truth_format", self.default_format)
        settings = {name: getattr(options, name) for name in _TRUTH_SETTINGS.get(format, ())}
        return GroundTruth.read(path, format=format, **settings)

    def read_predictions(self, path: Path, truth: GroundTruth, options: Options) -> Predictions:
        format = options.predictions_format or format_of(path, "predictions_format", self.default_format)
        settings: dict[str, Any] = {"score_column": options.score_column or "last"} if format == "yolo" else {}
        predictions = Predictions.read(path, format=format, **settings)
        if options.score_column and format != "yolo" and len(predictions):
            raise InputError(f"{path}: the option `score_column` is for YOLO text, and this is in {format}'s format.")
        return predictions

    def adapt(self, truth: GroundTruth, predictions: Predictions, options: Options) -> tuple[GroundTruth, Predictions]:
        require_images(self.name, truth, predictions)
        if options.image_set and set(map(str, truth.units.ids)) != voc.read_image_set(Path(options.image_set)):
            raise InputError(
                f"{truth.source.name}: it has other images than {options.image_set}. The option `image_set` chooses "
                "among the files of a Pascal VOC folder as they are read."
            )
        if options.scores is not None and (len(predictions) or not predictions.is_partial):
            predictions = _with_scores(predictions, Path(options.scores))
        if isinstance(truth, FileNamedTruth) or isinstance(predictions, FileNamedPredictions):
            predictions = pair_images(truth, predictions)
        return self._in_one_scale(_with_shared_flags(truth), predictions, options)

    def _in_one_scale(
        self, truth: GroundTruth, predictions: Predictions, options: Options
    ) -> tuple[GroundTruth, Predictions]:
        if is_normalised(truth):
            if self.needs_pixels or (len(predictions) and not is_normalised(predictions)):
                user = self.name if self.needs_pixels else predictions.source.name
                raise InputError(
                    f"{truth.source.name}: YOLO boxes are fractions of the image, {user} works in pixels, and no "
                    f"pictures were found to give the sizes. {_SIZES_MEND}"
                )
            # An area in pixels is unknown, and a fraction must not pass for a very small one.
            truth = replace(truth, extras={**truth.extras, "area": np.full(len(truth), np.nan)})
            predictions = replace(predictions, extras={"area": np.full(len(predictions), np.nan)})
        elif is_normalised(predictions):
            unit = truth.units.index(predictions.unit, predictions.source)
            sizes = _image_sizes(truth, np.flatnonzero(np.bincount(unit)).tolist(), options)
            predictions = replace(predictions, boxes=yolo.in_pixels(predictions.boxes, sizes[unit]))
        return truth, predictions


def _with_scores(predictions: Predictions, path: Path) -> Predictions:
    if not isinstance(predictions, localization.CascadePredictions) or predictions.scores is not None:
        raise InputError(
            f"{predictions.source.name}: the option `scores` names the score file of a cascade file that was read "
            "without one. These predictions bring their own scores, or take them as scores= in from_arrays."
        )
    scored = localization.with_scores(predictions, path)
    # A cascade file has one class, so a class map keeps all of its boxes or none.
    return scored if len(predictions) else replace(scored, scores=np.zeros(0))


def _with_shared_flags(truth: GroundTruth) -> GroundTruth:
    """VOC's difficult objects are COCO's crowds in what matters here: they may be found or missed at no cost."""
    if "difficult" not in truth.extras:
        return truth
    return replace(truth, extras={**truth.extras, "crowd": truth.flags("crowd") | truth.flags("difficult")})


def _image_sizes(truth: GroundTruth, needed: list[int], options: BoxInputOptions) -> Floats:
    """As the ground truth states them or, where it does not, as the options do."""
    units, sizes = truth.units, truth.units.sizes.copy()
    unknown = np.isnan(sizes.sum(axis=1))
    pictures = pictures_in(Path(options.images)) if options.images else {}
    unsized = []
    for image in [image for image in needed if unknown[image]]:
        picture = pictures.get(stem_of(units.name(image)))
        if size := options.image_size or (picture and picture_size(picture)):
            sizes[image] = size
        else:
            unsized.append(units.name(image))
    if unsized:
        raise InputError(
            f"{truth.source.name}: YOLO predictions are fractions of the image, and the size of {some(unsized)} is "
            f"not stated. {_SIZES_MEND}"
        )
    return sizes
