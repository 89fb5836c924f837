"""The real PyTorch, on the CPU. A subclass that refuses as a CUDA tensor does stands in for the GPU."""

import numpy as np
import pytest

from deteval import GroundTruth, InputError, Predictions, evaluate
from support.perfect_runs import PROTOCOLS, perfect_run

torch = pytest.importorskip("torch")


class OnGpu(torch.Tensor):
    def numpy(self, **_):
        raise TypeError("can't convert cuda:0 device type tensor to numpy.")

    __array__ = tolist = numpy

    def cpu(self):
        return self.as_subclass(torch.Tensor)


def with_gradient(tensor):
    return tensor.requires_grad_() * 1 if tensor.is_floating_point() else tensor


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("change", [with_gradient, lambda tensor: with_gradient(tensor).as_subclass(OnGpu)])
def test_tensors_give_what_arrays_give_and_are_left_alone(protocol, change, tmp_path):
    def tensors(columns):
        return {name: each if each.dtype.kind == "U" else change(torch.tensor(each)) for name, each in columns.items()}

    run = perfect_run(protocol, tmp_path)
    entries, places = run.per_image()
    columns = tensors(run.rows(slice(None)))
    assert run.score(run.changed(**columns)) == run.score()
    assert run.score(Predictions.from_images(map(tensors, entries), **places)) == run.score()
    assert columns["scores"].requires_grad
    assert all(values._version == 0 for values in columns.values() if torch.is_tensor(values))


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float8_e4m3fn", "uint8", "int16", "float64"])
def test_small_types_are_widened_before_any_arithmetic(dtype):
    boxes = torch.tensor([[1, 3, 240, 224]]).to(getattr(torch, dtype))
    predictions = Predictions.from_arrays(image_ids=[1], boxes=boxes, box_format="cxcywh")
    assert predictions.boxes.tolist() == [[-119, -109, 240, 224]]
    assert boxes.double().tolist() == [[1, 3, 240, 224]]


def test_lists_of_tensors_with_gradients():
    rows = torch.tensor([[1.0, 2, 3, 4, 0.5], [5, 6, 7, 8, 0.25]], requires_grad=True).bfloat16()
    predictions = Predictions.from_arrays(
        image_ids=list(torch.tensor([3, 4])), boxes=list(rows[:, :4]), box_format="xywh", scores=list(rows[:, 4])
    )
    assert predictions.boxes.tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]
    assert (list(predictions.unit.keys), predictions.scores.tolist()) == ([3, 4], [0.5, 0.25])


def test_the_output_and_targets_of_a_mask_rcnn():
    mask = torch.zeros(1, 20, 20, dtype=torch.uint8)
    mask[:, 2:10, 4:12] = 1
    both = {"boxes": torch.tensor([[4.0, 2, 12, 10]]), "labels": torch.tensor([1])}
    target = both | {
        "masks": mask,
        "image_id": torch.tensor([42]),
        "area": torch.tensor([64.0]),
        "iscrowd": torch.zeros(1),
    }
    output = both | {"masks": with_gradient(mask[:, None] * 0.7 + 0.1), "scores": torch.tensor([0.9])}
    nothing = {name: values[:0] for name, values in output.items()}
    truth = GroundTruth.from_images([target, target | {"image_id": 43}], box_format="xyxy")
    predictions = Predictions.from_images([output, nothing], box_format="xyxy")
    for iou_type in ("bbox", "segm"):
        assert evaluate("coco", truth, predictions, iou_type=iou_type)["AR100"] == 0.5


def test_the_poses_of_a_keypoint_rcnn():
    pose = torch.cat([torch.arange(34.0).reshape(1, 17, 2) * 3, torch.ones(1, 17, 1)], 2)
    entry = {"boxes": torch.tensor([[0.0, 0, 100, 100]]), "labels": torch.tensor([1]), "keypoints": with_gradient(pose)}
    truth = GroundTruth.from_images([entry], box_format="xyxy")
    predictions = Predictions.from_images([entry | {"scores": torch.ones(1)}], box_format="xyxy")
    assert evaluate("coco", truth, predictions, iou_type="keypoints")["AP"] == pytest.approx(1)


@pytest.mark.parametrize(
    "boxes", [torch.zeros(1, 4, device="meta"), torch.zeros(1, 4).to_sparse()], ids=["meta", "sparse"]
)
def test_a_tensor_without_plain_values_is_refused(boxes):
    with pytest.raises(InputError, match=r"`boxes` does not convert"):
        Predictions.from_arrays(image_ids=np.ones(1), boxes=boxes, box_format="xyxy")
