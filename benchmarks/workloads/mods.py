"""Both MODS protocols. The yardstick is a bare `json.load` of their two inputs."""

from functools import partial

import numpy as np

import routes
from workload import FULL, SMALL, TENFOLD, Peer, Workload, within, write_json

WIDTH, HEIGHT = 1278, 958
CLASSES = ["ship", "person", "other"]


def write(folder, sequences=94, frames=85):
    import cv2

    generator = np.random.default_rng(0)
    (folder / "calibration").mkdir(parents=True)
    calibration = cv2.FileStorage(str(folder / "calibration/calibration-boat.yaml"), cv2.FILE_STORAGE_WRITE)
    calibration.write("M1", np.array([[980, 0, 640], [0, 980, 490], [0, 0, 1.0]]))
    calibration.write("D1", np.array([[-0.12, 0.09, 0, 0, 0]]))
    calibration.write("imageSize", np.array([WIDTH, HEIGHT], np.int32))
    calibration.release()

    true, detected = [], []
    for number in range(sequences):
        annotated, found = zip(*(_frame(generator, index) for index in range(frames)), strict=True)
        true.append({"id": number, "path": f"/boat-{number}/frames/", "exhaustive": 1, "frames": annotated})
        detected.append({"id": number, "frames": found})
        if number % 6 == 0:
            true[-1]["mask"] = "ignore_mask.png"
            (folder / f"sequences/boat-{number}").mkdir(parents=True)
            bow = cv2.circle(np.zeros((HEIGHT, WIDTH), np.uint8), (WIDTH // 2, HEIGHT), 150, 255, cv2.FILLED)
            cv2.imwrite(str(folder / f"sequences/boat-{number}/ignore_mask.png"), bow)
    for name, listed in {"mods.json": true, "results.json": detected}.items():
        write_json(folder / name, {"dataset": {"sequences": listed}})


def _frame(generator, index):
    count = generator.poisson(7.7)
    sizes = 4 + generator.lognormal(3.2, 0.9, (count, 2))
    boxes = np.column_stack([generator.uniform(0, WIDTH, count), 450 + generator.exponential(80, count), sizes])
    moved = boxes + generator.normal(0, 0.15, (count, 4)).clip(-0.5, 0.5) * np.tile(sizes, 2)
    kinds = generator.choice([*CLASSES, "negative"], count, p=[0.4, 0.1, 0.48, 0.02]).tolist()
    obstacles = [
        {"id": row, "type": kinds[row], "bbox": box, "area": box[2] * box[3]}
        for row, box in enumerate(boxes.astype(int).tolist())
    ]
    detections = [
        {"id": row, "type": kinds[row].replace("negative", "other"), "bbox": box}
        for row, box in enumerate(moved.astype(int).tolist())
    ]
    edge = {
        "x_axis": np.linspace(0, WIDTH, 8).round(1).tolist(),
        "y_axis": generator.normal(480, 5, 8).round(1).tolist(),
    }
    roll, pitch = generator.normal(0, 2, 2).round(4).tolist()
    frame = {"id": index, "image_file_name": f"{index:08}L.jpg", "roll": roll, "pitch": pitch, "water_edges": [edge]}
    return frame | {"obstacles": obstacles}, {"id": index, "detections": detections}


def job(protocol, folder):
    return routes.Job(protocol, folder / "mods.json", folder / "results.json")


WORKLOADS = [
    Workload(
        protocol,
        "94 sequences, 7,990 frames, 61,000 detections",
        partial(job, protocol),
        {SMALL: partial(write, sequences=2, frames=25), FULL: write, TENFOLD: partial(write, sequences=940)},
        files_of="mods",
        tenfold_routes=["files"],
        peers=[Peer("json.load", routes.json_load, ["files"], [FULL])],
        targets=[within("files", loads)],
    )
    for protocol, loads in {"mods": 10, "mods-challenge": 5}.items()
]
