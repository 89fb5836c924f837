"""Seeded generators, with the peers and targets of each protocol. They import deteval and the peers only when run."""

from workloads import coco, coco_masks, localization, mask_tracking, mods, mot, pedestrian, start_up, video

WORKLOADS = [
    workload
    for module in (coco, coco_masks, localization, mods, pedestrian, video, mot, mask_tracking, start_up)
    for workload in module.WORKLOADS
]
