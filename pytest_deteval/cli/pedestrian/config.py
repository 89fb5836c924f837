"""The original tool's YAML configuration."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

from deteval.errors import InputError, printable, suggestion
from deteval.files import read_text
from deteval.protocols.pedestrian import Pedestrian
from deteval.protocols.pedestrian.options import SETTINGS, PedestrianOptions

SETTING_IDS = {"all_50": 0, "reasonable": 1, "all_50_visible": 4}
_THRESHOLDS = {
    "envPixelThrs": "env_threshold",
    "occPixelThrs": "visible_threshold",
    "crowdPixelThrs": "crowd_threshold",
    "iouMatchThrs": "iou_threshold",
    "foregroundThrs": "foreground_height",
    "centerAlignedThreshold": "center_offset",
    "reducedIouThreshold": "localization_iou",
}
_OPTION_OF_KEY = {"setting_id": "setting", "ambFactor": "ambiguity_factor", **_THRESHOLDS}


def read_config(path: Path) -> dict[str, Any]:
    """The protocol's options for the keys that the file has."""
    from deteval.formats import yaml_text

    document = yaml_text.load(read_text(path), str(path))
    given = _mapping(document, ("setting_id", "ambFactor", "thresholds"), str(path))
    given |= _mapping(given.pop("thresholds", None), _THRESHOLDS, f"{path}, thresholds")
    if "setting_id" in given:
        given["setting_id"] = _setting(given["setting_id"], path)
    for key, value in given.items():
        try:
            Pedestrian().parse_options({_OPTION_OF_KEY[key]: value})
        except InputError as error:
            raise InputError(f"{path}, {key}: {error}") from None
    return {_OPTION_OF_KEY[key]: value for key, value in given.items()}


def as_config(options: PedestrianOptions) -> dict[str, Any]:
    """A setting for which the original has no number goes by its name."""
    return {
        "setting_id": SETTING_IDS.get(options.setting_name, options.setting_name),
        "ambFactor": options.ambiguity_factor,
        "thresholds": {key: getattr(options, name) for key, name in _THRESHOLDS.items()},
    }


def _mapping(node: object, keys: Collection[str], place: str) -> dict[str, Any]:
    if node is None:
        return {}
    if not isinstance(node, dict):
        raise InputError(f"{place}: expected `key: value` lines, with keys among {', '.join(keys)}.")
    for key, value in node.items():
        if key not in keys:
            mend = "It belongs under `thresholds`." if key in _THRESHOLDS else suggestion(str(key), keys)
            raise InputError(f"{place}: unknown key {key!r}. {mend}")
        if key != "thresholds" and not isinstance(value, int | float | str):
            raise InputError(f"{place}: {key} must be one number. Leave the key out to get its default.")
    return dict(node)


def _setting(given: object, path: Path) -> str:
    by_id = {str(number): name for name, number in SETTING_IDS.items()}
    name = by_id.get(str(given), str(given))
    if name not in SETTINGS:
        numbers = ", ".join(f"{number} ({meant})" for number, meant in by_id.items())
        raise InputError(f"{path}: setting_id is {given!r}. Give {numbers}, or one of {', '.join(SETTINGS)}.")
    if str(given) == "0":
        click.echo(
            f"{printable(str(path))}: setting_id 0 is taken as {name} ({SETTINGS[name]}), as the original tool takes "
            "it. Its README calls 0 reasonable; for that, write 1.",
            err=True,
        )
    return name
