"""An explanation in words, as headed lists that the terminal and Markdown both lay out."""

from typing import NamedTuple

from deteval.comparison.explanation import Explanation, Fall
from deteval.comparison.objects import ObjectChanges, TrackChange, UnitChange
from deteval.errors import counted
from pytest_deteval.report.figures import change


class Finding(NamedTuple):
    heading: str
    entries: list[str]
    one_a_line: bool = False


def findings(explanation: Explanation, *, verbose: bool) -> list[Finding]:
    shown = 25 if verbose else 4
    found = [Finding("also worse", _falls(explanation.related, 25))]
    found += [
        Finding(heading, _falls(falls, 2 * shown if verbose else 5))
        for heading, falls in explanation.breakdowns.items()
    ]
    if objects := explanation.objects:
        found += _object_findings(objects, shown)
    else:
        found.append(Finding("objects", [f"not compared: {explanation.without_objects}"]))
    return [finding for finding in found if finding.entries]


def _falls(falls: list[Fall], shown: int) -> list[str]:
    return _with_rest([f"{fall.name} {change(fall.delta)}" for fall in falls[:shown]], len(falls))


def _with_rest(entries: list[str], total: int) -> list[str]:
    return [*entries, f"and {total - len(entries):,} more"] if total > len(entries) else entries


def _object_findings(objects: ObjectChanges, shown: int) -> list[Finding]:
    totals = [f"{sum(objects.lost.values()):,} lost{_causes(objects.lost)}", f"{sum(objects.gained.values()):,} gained"]
    if shown > 4:
        totals[1] += _causes(objects.gained, "had been: ")
    placement = (
        [f"worse for {counted(objects.looser, 'match')}", f"better for {objects.tighter:,}"] if objects.looser else []
    )
    before, now = (sum(counts[side] for counts in objects.alarms.values()) for side in (0, 1))
    moved = sorted(((new - old, cause) for cause, (old, new) in objects.alarms.items() if new != old), reverse=True)
    alarms = [f"{before:,} -> {now:,} ({', '.join(f'{delta:+,} {cause}' for delta, cause in moved)})"] if moved else []
    units = _with_rest([_unit(unit) for unit in objects.units[:shown]], objects.worse_units)
    focus = (
        f"only those behind {', '.join(_with_rest(objects.focus[:3], len(objects.focus)))}; " if objects.focus else ""
    )
    return [
        Finding("objects", totals),
        Finding("placement", placement),
        Finding("false alarms", alarms),
        Finding("images" if objects.unit_kind == "image" else "by sequence", units),
        Finding(
            "tracks",
            _with_rest([_track(track, shown - 1) for track in objects.tracks[:shown]], objects.worse_tracks or 0),
            True,
        ),
        Finding("counted", [focus + objects.basis]),
    ]


def _causes(counts: dict[str, int], lead: str = "") -> str:
    return f" ({lead}{', '.join(f'{count:,} {cause}' for cause, count in counts.items())})" if counts else ""


def _unit(unit: UnitChange) -> str:
    parts = [f"{unit.lost:,} lost"] if unit.lost else []
    if unit.lost and unit.gained:
        parts.append(f"{unit.gained:,} gained")
    if unit.more_alarms > 0:
        parts.append(f"+{counted(unit.more_alarms, 'false alarm')}")
    return f"{unit.name} ({', '.join(parts or [f'{unit.looser:,} placed worse'])})"


def _track(track: TrackChange, shown: int) -> str:
    stretches = ", ".join(
        f"{first}-{last}" if last > first else str(first) for first, last in sorted(track.frames[:shown])
    )
    more = ", ..." if len(track.frames) > shown else ""
    return f"{track.sequence} track {track.track}, frames {stretches}{more} ({track.lost:,} lost: {track.cause})"
