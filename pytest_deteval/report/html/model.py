"""The page's content as plain data. It crosses from xdist's workers, and `assets/marks.js` reads the boxes."""

import msgspec

Numbers = list[float]


class Mark(msgspec.Struct, array_like=True, omit_defaults=True):
    """A box. There are many, so it is written as a list."""

    box: Numbers
    label: int | None
    cause: int  # of a true box, what it is called when the slider hides its match
    score: float | None = None
    track: str | None = None
    change: int = 0  # a true box that was lost (-1) or gained (1); a detection at which the identity switches (1)
    fates: list[tuple[int, float | None]] = []  # of a true box in each run: its cause, and the score of its match
    outline: list[Numbers] = []  # the rings of its mask, as x, y, x, y, ...
    pose: Numbers = []


class Frame(msgspec.Struct):
    number: int | None
    objects: list[Mark]
    ignored: list[Mark]
    detections: list[list[Mark]]  # by run
    lines: dict[str, list[Numbers]]
    has_photo: bool


class Clip(msgspec.Struct):
    """An image, or a stretch of a sequence."""

    size: tuple[float, float]
    frames: list[Frame]


class Entry(msgspec.Struct):
    """A clip's line in the viewer's list."""

    name: str
    summary: str
    unit: int
    first_frame: int | None
    opening: int  # the position of its worst frame
    harm: Numbers  # by frame
    faults: list[tuple[int, int]]  # the classes and causes of its errors
    clip: msgspec.Raw = msgspec.Raw(b"null")  # null if the page has to ask the server


class Gallery(msgspec.Struct, kw_only=True):
    runs: list[str]
    classes: list[str]
    causes: list[str]
    miss_causes: list[int]
    alarm_causes: list[int]
    confident: list[list[float | None]]  # by run: for each class, or for all; None is minus infinity
    score_range: tuple[float, float] | None
    has_tracks: bool
    compared: bool
    basis: str
    noun: str
    total: int
    entries: list[Entry] = []
    photos: dict[str, str] = {}  # by "entry/frame", the most needed first


class Row(msgspec.Struct):
    name: str
    metric: str
    baseline: float | None
    value: float | None
    loss: float  # how much worse it got
    cells: tuple[str, str, str]  # the baseline, the value and the change


class Table(msgspec.Struct):
    heading: str
    rows: list[Row]


class Plot(msgspec.Struct):
    title: str
    address: str


class Exhibit(msgspec.Struct, kw_only=True):
    """All that is shown of one result, beside its baseline."""

    title: str
    slice_row: Row | None
    tables: list[Table]
    plots: list[Plot]
    more_plots: int
    notes: list[str]
    gallery: Gallery | None
