"""What the command costs before it has work, and what the plugin costs a suite that does not use it."""

from functools import partial

import routes
from workload import SMALL, Peer, Target, Workload, within
from workloads import coco


def idle_suite(job, *flags):
    return routes.command(
        *routes.PYTEST, *flags, folder=routes.pytest_project("def test_sum():\n    assert 1 + 1 == 2\n")
    )


def without_plugin(job):
    return idle_suite(job, "-p", "no:deteval")


def added_milliseconds(row):
    return 1000 * (row.ours.wall - row.peer.wall)


WORKLOADS = [
    Workload(
        "start-up",
        "coco's 50 images; a pytest suite of one test that does not use the plugin",
        coco.job,
        {SMALL: partial(coco.write, images=50)},
        files_of="coco",
        routes={"process": routes.process, "idle": idle_suite},
        peers=[Peer("importing NumPy", routes.import_numpy), Peer("pytest -p no:deteval", without_plugin, ["idle"])],
        targets=[
            within("process", 2.5, SMALL),
            Target("idle", added_milliseconds, "ms more than {peer}", 10, size=SMALL),
        ],
        runs=15,
    )
]
