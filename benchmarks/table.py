"""Times every protocol through every interface beside its fastest peer, and prints the tables as Markdown.

    python benchmarks/table.py                      the usual rows
    python benchmarks/table.py mot 'coco*/1x/files'     the rows that match WORKLOAD[/SIZE[/ROUTE]]
    python benchmarks/table.py --input mot17 MOT17/train runs/tracker

The sizes are small, 1x (the benchmark's own) and 10x. The peers come with `pip install -e '.[benchmark]'`. The exit
status is 1 if a row fails or two figures for one metric differ; a missed target is only reported.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from fnmatch import fnmatchcase
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from routes import output_of
from timing import measure
from workload import COPIES, FULL, SMALL, TENFOLD, Inputs, Row
from workloads import WORKLOADS

MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 12, COPIES
TAKE_INPUTS = ("coco", "mot", "mot17")
USUAL_ROUTES = ("arrays", "loaded", "files", "process", "gate")
METHOD = """
Each figure is of a new process, and of its quickest run; a run of more than a few seconds is not repeated. `arrays` has
the ground truth loaded and checks the predictions, and `loaded` has both sides loaded. `files` leaves out the imports,
where there is time for a second run. `process` is the whole of `deteval evaluate`, and `command` the whole of the
protocol's own command; a peer's time beside them is its import and first run, without Python's start. `gate` is a whole
pytest run against a stored baseline. The speed-up is the peer's wall time over ours."""
PACKAGES = ("pytest-deteval", "numpy", "scipy", "msgspec", "pytest")
PEER_PACKAGES = ("hotcoco", "ultrafast-pycocotools", "vernier", "motrics", "trackeval")


def chosen_rows(patterns, given, everything):
    for workload in WORKLOADS:
        for size in workload.sizes:
            if workload.write.get(size, True) is None and workload.name not in given:
                continue
            for route in workload.routes:
                is_usual = (
                    size == FULL
                    or len(workload.sizes) == 1
                    or route in (workload.tenfold_routes if size == TENFOLD else USUAL_ROUTES)
                )
                names = workload.name, size, route
                if (is_usual or everything) and any(all(map(fnmatchcase, names, p.split("/"))) for p in patterns):
                    yield workload, size, route


class Table:
    def __init__(self, inputs, with_peers):
        self.inputs, self.with_peers = inputs, with_peers
        self.rows, self.faults = {}, []
        self.timing = cache(self._timing)

    def _timing(self, name, size, contender):
        workload = next(workload for workload in WORKLOADS if workload.name == name)
        return measure(partial(contender, self.inputs.job(workload, size)), workload.runs)

    def add(self, workload, size, route):
        ours = self.timing(workload.name, size, workload.routes[route])
        peers = {
            peer.name: self.timing(workload.name, size, peer.contender).scaled(peer.scale)
            for peer in workload.peers
            if self.with_peers and route in peer.routes and size in peer.sizes
        }
        if route in ("process", "command"):
            peers = {name: timing.first if timing.metrics else timing for name, timing in peers.items()}
        earlier = {key[2]: row.ours for key, row in self.rows.items() if key[:2] == (workload.name, size)}
        for other, timing in (peers | earlier).items():
            if difference := _difference(ours.metrics, timing.metrics, workload.tolerance, other in peers):
                self.faults.append(f"{workload.name}/{size}/{route} and {other}: {difference}")
        fastest = min(peers.items(), key=lambda peer: peer[1].wall, default=())
        self.rows[workload.name, size, route] = Row(ours, *fastest)

    def measurements(self):
        for key, row in self.rows.items():
            peer = [row.peer_name, *_cells(row.peer), f"{row.speed_up:.2f}"] if row.peer else [""] * 5
            yield [*key, *_cells(row.ours), *peer]

    def targets(self):
        for workload in WORKLOADS:
            for target in workload.targets:
                row = self.rows.get(key := (workload.name, target.size, target.route))
                if row and (row.peer or "{peer}" not in target.unit):
                    figure, unit = target.figure(row), target.unit.format(peer=row.peer_name)
                    bound = f"at {'least' if target.is_floor else 'most'} {target.limit:g}"
                    met = figure >= target.limit if target.is_floor else figure <= target.limit
                    yield [*key, f"{figure:.{0 if figure >= 100 else 2}f} {unit}", bound, _verdict(met)]

    def growth(self):
        for (name, size, route), row in self.rows.items():
            if size == TENFOLD and (full := self.rows.get((name, FULL, route))):
                wall, memory = row.ours.wall / full.ours.wall, row.ours.peak_megabytes / full.ours.peak_megabytes
                met = wall <= MOST_TIME_GROWTH and memory <= MOST_MEMORY_GROWTH
                yield [
                    name,
                    route,
                    f"{wall:.1f}",
                    f"{row.ours.cpu / full.ours.cpu:.1f}",
                    f"{memory:.1f}",
                    _verdict(met),
                ]


def _difference(ours, theirs, tolerance, must_share):
    shared = sorted(ours.keys() & theirs.keys())
    if must_share and ours and theirs and not shared:
        return "no metric in common"
    for name in shared:
        both_undefined = ours[name] != ours[name] and theirs[name] != theirs[name]
        if not (both_undefined or abs(ours[name] - theirs[name]) <= tolerance(ours)):
            return f"{name} is {ours[name]} and {theirs[name]}"
    return None


def _cells(timing):
    return [f"{timing.wall:.3f}", f"{timing.cpu:.3f}", f"{timing.peak_megabytes:.0f}"]


def _verdict(met):
    return "met" if met else "**missed**"


def machine(packages):
    def fact(file, name):
        lines = Path("/proc", file).read_text().splitlines()
        return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), platform.machine())

    gigabytes = int(fact("meminfo", "MemTotal").split()[0]) / 2**20
    return (
        f"{fact('cpuinfo', 'model name')}, {len(os.sched_getaffinity(0))} cores, {gigabytes:.0f} GB, Linux. "
        f"Python {platform.python_version()}, {', '.join(f'{name} {version(name)}' for name in packages)}."
    )


def print_tables(table, given):
    from tabulate import tabulate

    print(METHOD)
    names = {key[0] for key in table.rows}
    described = [
        [
            workload.name,
            "given files" if (workload.files_of or workload.name) in given else "generated",
            workload.description,
        ]
        for workload in WORKLOADS
        if workload.name in names
    ]
    times = ["wall s", "CPU s", "peak MB"]
    for title, headers, rows in [
        ("Targets", ["workload", "size", "route", "measured", "target", ""], table.targets()),
        (
            f"Ten times the input (at most {MOST_TIME_GROWTH} times the wall time and {MOST_MEMORY_GROWTH} the memory)",
            ["workload", "route", "wall time", "CPU time", "memory", ""],
            table.growth(),
        ),
        ("Times", ["workload", "size", "route", *times, "fastest peer", *times, "speed-up"], table.measurements()),
        ("Workloads", ["workload", "input", "at 1x"], described),
    ]:
        if rows := list(rows):
            print(f"\n## {title}\n\n{tabulate(rows, headers, 'github', disable_numparse=True)}")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=["*"], help="patterns; --list shows the rows")
    parser.add_argument("--list", action="store_true")
    parser.add_argument(
        "--all", action="store_true", help="also the slow routes at 10x, and the extra ones at each size"
    )
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(__file__).parents[1] / "build/workloads",
        help="keeps the generated files, some GB; empty it after changing a generator",
    )
    parser.add_argument(
        "--input",
        nargs=3,
        action="append",
        default=[],
        metavar=("WORKLOAD", "TRUTH", "PREDICTIONS"),
        help=f"your own files as the size 1x of {', '.join(TAKE_INPUTS)}",
    )
    arguments = parser.parse_args()
    arguments.given = {name: [Path(path) for path in paths] for name, *paths in arguments.input}
    if not arguments.given.keys() <= set(TAKE_INPUTS):
        parser.error(f"--input is for {', '.join(TAKE_INPUTS)}")
    arguments.chosen = list(chosen_rows(arguments.rows, arguments.given, arguments.all))
    if not arguments.chosen:
        parser.error("no row matches; --list shows them")
    return arguments


def main():
    arguments, start = parse_arguments(), time.perf_counter()
    if arguments.list:
        print("\n".join(f"{workload.name}/{size}/{route}" for workload, size, route in arguments.chosen))
        return
    # An installed package has its bytecode. Without it, each new process would be timed compiling SciPy.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(arguments.cache.resolve() / "bytecode")
    if any(size != SMALL for _, size, _ in arguments.chosen):  # Small rows are repeated, which compiles it too.
        output_of(sys.executable, "-c", "import cv2, deteval, pytest, scipy.optimize, scipy.sparse.csgraph")
    print(machine(PACKAGES + (() if arguments.no_peers else PEER_PACKAGES)))
    with tempfile.TemporaryDirectory() as scratch:
        table = Table(Inputs(arguments.cache.resolve(), Path(scratch), arguments.given), not arguments.no_peers)
        for workload, size, route in arguments.chosen:
            try:
                table.add(workload, size, route)
                *_, cells = table.measurements()
            except Exception as error:  # The other rows are still worth having.
                table.faults.append(fault := f"{workload.name}/{size}/{route} failed: {error!r}")
                cells = [fault]
            print(f"{time.perf_counter() - start:4.0f} s:", *cells, file=sys.stderr)
    print_tables(table, arguments.given)
    if table.faults:
        raise SystemExit("\n".join(table.faults))
    print(
        f"\nAll routes and peers agree on the metrics that they share. This took {time.perf_counter() - start:.0f} s."
    )


if __name__ == "__main__":
    main()
