"""Finds each predicted image in the ground truth when one side knows its images by their files."""

import unicodedata
from dataclasses import replace
from functools import lru_cache

from deteval.data.catalog import Units
from deteval.data.ground_truth import GroundTruth
from deteval.data.image_lists import ImageListSource
from deteval.data.keys import Key, KeyColumn, repeated
from deteval.data.predictions import Predictions
from deteval.errors import InputError, counted, some
from deteval.formats.image_files import FileNamedTruth
from deteval.formats.localization import CascadePredictions, CascadeTruth
from deteval.formats.pictures import SUFFIXES


def pair_images(truth: GroundTruth, predictions: Predictions) -> Predictions:
    """The predictions under the ground truth's image ids."""
    warnings: list[str] = []
    if isinstance(truth, CascadeTruth) and isinstance(predictions, CascadePredictions):
        ids = _pair_lines(truth, predictions, warnings)
    else:
        ids = _pair_names(truth, predictions)
    unit = KeyColumn(ids, predictions.unit.codes)
    return replace(predictions, unit=unit, warnings=[*predictions.warnings, *warnings])


def pair_entries(truth: GroundTruth, predictions: Predictions) -> Predictions:
    """For predictions from a list of images, where either side was given no image ids."""
    true, found = truth.source.origin, predictions.source.origin
    if not isinstance(found, ImageListSource) or not found.ids:
        return predictions
    if isinstance(true, ImageListSource) and "position" in (true.naming, found.naming) and found.frames is None:
        if len(true.ids) != len(found.ids):
            raise InputError(
                f"{found.name}: the list has {counted(len(found.ids), 'image')}, and that of {true.name} has "
                f"{len(true.ids):,}. Without image_ids= on both sides the two are paired by position."
            )
        if found.ids != true.ids and set(found.ids) == set(true.ids):
            raise InputError(
                f"{found.name}: one list has the ids {some(true.ids if found.naming == 'position' else found.ids)} "
                f"and the other has none, so they could be paired with those of {true.name} by id or by position. "
                "Pass image_ids= to both."
            )
        partner = dict(zip(found.ids, true.ids, strict=True))
        return replace(predictions, unit=predictions.unit.renamed(partner.__getitem__))
    if found.naming == "position":
        raise InputError(
            f"{found.name}: nothing says which image of {true.name} each entry is. Pass image_ids=, one for each."
        )
    return pair_images(truth, predictions) if found.naming == "file name" else predictions


def _pair_lines(truth: CascadeTruth, predictions: CascadePredictions, warnings: list[str]) -> list[Key]:
    if predictions.paths == truth.paths:
        return list(truth.line_ids)
    listed, predicted = set(truth.paths), set(predictions.paths)
    repeats = len(listed) < len(truth.paths) or len(predicted) < len(predictions.paths)
    if predicted <= listed and not repeats:
        return list(predictions.paths)
    if len(predictions.paths) == len(truth.paths) and not predicted & listed:
        warnings.append(
            f"{predictions.source.name} has no path in common with {truth.source.name}, so the lines are paired by "
            f"position: {predictions.paths[0]!r} with {truth.paths[0]!r}, and so on."
        )
        return list(truth.line_ids)
    if strays := [line for line, path in enumerate(predictions.paths) if path not in listed]:
        raise InputError(
            f"{predictions.lines.locate(strays[0])}: {truth.source.name} does not list the image "
            f"{predictions.paths[strays[0]]!r}. Without a partner: {some(predictions.paths[line] for line in strays)}. "
            "Spell the paths alike in both files."
        )
    name, paths = truth.source.name, truth.paths
    if len(predicted) < len(predictions.paths):
        name, paths = predictions.source.name, predictions.paths
    raise InputError(
        f"{name}: more than one line has the path {some(repeated(paths))}, and the two files do not list the same "
        "paths in the same order, so the lines cannot be paired. Keep one line for each image."
    )


def _pair_names(truth: GroundTruth, predictions: Predictions) -> list[Key]:
    keys, name = predictions.unit.keys, predictions.source.name
    if isinstance(truth, FileNamedTruth) and truth.units.position.keys() >= set(keys) and not repeated(keys):
        return list(keys)
    by_name = _names_of(truth.units)
    candidates = [by_name.find(key) for key in keys]
    if unknown := [key for key, found in zip(keys, candidates, strict=True) if not found]:
        raise InputError(
            f"{name}: {truth.source.name} does not list {counted(len(unknown), 'predicted image')}: {some(unknown)}. "
            f"It has {some(map(truth.units.name, range(len(truth.units))))}. Images are paired by the stem of their "
            "file names; the two inputs may be of different data sets or splits."
        )
    for key, found in zip(keys, candidates, strict=True):
        if len(found) > 1:
            raise InputError(
                f"{name}: the image {key!r} could be any of {some(map(truth.units.name, found))} in "
                f"{truth.source.name}. Give each image a file name of its own."
            )
    ids = [truth.units.ids[found[0]] for found in candidates]
    if twice := repeated(ids):
        spellings = [key for key, image in zip(keys, ids, strict=True) if image == twice[0]]
        raise InputError(f"{name}: {some(spellings)} are all the image {twice[0]!r}. Keep one of them.")
    return ids


class _Names:
    """The images by whole name, by stem, and by number, as COCO's 42 stands for 000000000042.jpg."""

    def __init__(self, units: Units) -> None:
        self._whole: dict[Key, list[int]] = {}
        self._stems: dict[Key, list[int]] = {}
        self._numbers: dict[Key, list[int]] = {}
        for index, key in enumerate(units.ids):
            name = units.name(index)
            self._whole.setdefault(name, []).append(index)
            self._stems.setdefault(stem_of(name), []).append(index)
            # Where a COCO file names the picture, the image's id is no part of that name.
            if isinstance(key, str) or "file_name" not in units.attributes[index]:
                self._numbers.setdefault(_number(stem_of(str(key))), []).append(index)

    def find(self, key: Key) -> list[int]:
        stem = stem_of(str(key))
        return self._whole.get(str(key)) or self._stems.get(stem) or self._numbers.get(_number(stem), [])


# A stream asks at every batch.
_names_of = lru_cache(maxsize=1)(_Names)


def stem_of(path: str) -> str:
    # macOS writes an accent in a file's name as a character of its own.
    name = unicodedata.normalize("NFC", path).replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] if name.lower().endswith(SUFFIXES) else name


def _number(stem: str) -> Key:
    return int(stem) if stem.isdecimal() and len(stem) < 100 else stem
