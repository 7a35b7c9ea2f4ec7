"""The six networks of Banks et al. Whether they learn the whole task takes hours to show."""

import json
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.core.geometry import box_iou
from dentometry.datasets import coco
from dentometry.datasets.selection import select
from dentometry.training.networks.deeppose import DeepPose, Flow
from dentometry.training.networks.hrnet import HrNet
from dentometry.training.networks.rtmdet import RtmDet
from dentometry.training.networks.rtmpose import RtmPose
from dentometry.training.networks.yolo import YoloPose, YoloSeg
from dentometry.training.objectives import boxes
from dentometry.training.tasks import objects, poses


@pytest.fixture(scope="module")
def samples(data):
    return [s for s in select(data, ["periapical/fold1"]) if len(s.teeth) == 3][:5]


@pytest.mark.parametrize(
    ("build", "millions"),
    [
        (lambda: YoloPose(1, 17, 640, colours=3), 3.3),
        (lambda: YoloSeg(80, 640, colours=3), 3.4),
        (lambda: RtmDet(80, 640), 4.8),
        (lambda: RtmPose(17, (192, 256)), 3.3),
        (lambda: HrNet(17), 9.3),
        (lambda: DeepPose(17, Flow()), 23.6),
    ],
)
def test_with_cocos_heads_each_is_as_large_as_published(build, millions):
    with torch.device("meta"):
        size = sum(parameter.numel() for parameter in build().parameters())
    assert size == pytest.approx(millions * 1e6, rel=0.025)


def test_overlaps_of_two_boxes():
    a, b = torch.tensor([0.0, 0, 2, 2]), torch.tensor([1.0, 1, 3, 3])
    found = [overlap(a, b) for overlap in (boxes.iou, boxes.generalised_iou, boxes.complete_iou)]
    assert found == pytest.approx([1 / 7, 1 / 7 - 2 / 9, 1 / 7 - 2 / 18], abs=1e-5)


@torch.no_grad()
def test_the_flow_is_a_density_whatever_its_weights():
    torch.manual_seed(0)
    flow, steps = Flow(), torch.linspace(-12, 12, 120)
    for parameter in flow.parameters():
        parameter.normal_(0, 0.07)
    density = flow(torch.cartesian_prod(steps, steps)).exp() / (2 * np.pi)
    assert float(density.sum() * (steps[1] - steps[0]) ** 2) == pytest.approx(1, abs=0.01)


def overfit(task, network, crops, targets, steps, rate):
    adam, losses = torch.optim.Adam(network.parameters(), rate), []
    for _ in range(steps):
        loss = task.loss(network(crops), targets)
        adam.zero_grad()
        loss.backward()
        adam.step()
        losses.append(loss.item())
    return losses


def one_batch(task):
    torch.manual_seed(0)
    crops, targets = task.batch(np.random.default_rng(0), 2)
    return torch.from_numpy(crops), {name: torch.from_numpy(one) for name, one in targets.items()}


@pytest.mark.parametrize("kind", [objects.YoloPoseTask, objects.YoloSegTask, objects.RtmDetTask])
def test_a_detectors_loss_leads_its_best_cell_to_a_tooth(samples, kind):
    task = kind(samples, 64)
    crops, targets = one_batch(task)
    network = task.network()
    overfit(task, network, crops, targets, 40, 0.002)
    outputs = {name: one[0].detach() for name, one in network(crops).items()}
    best = outputs["classes"].amax(1).argmax()
    overlaps = [box_iou(outputs["boxes"][best].tolist(), b) for b in targets["boxes"][0].tolist()]
    tooth = int(np.argmax(overlaps))
    assert overlaps[tooth] > 0.6
    assert outputs["classes"][best].argmax() == targets["classes"][0, tooth]
    if "points" in outputs:
        assert (outputs["points"][best] - targets["points"][0, tooth]).norm(dim=1).nanmean() < 5
    if "prototypes" in outputs:
        mask = torch.tensordot(outputs["coefficients"][best], outputs["prototypes"], 1) > 0
        assert mask[targets["masks"][0, tooth] > 0.9].float().mean() > 0.8


@pytest.mark.parametrize("kind", [poses.DeepPoseTask, poses.HrNetTask, poses.RtmPoseTask])
def test_a_pose_network_learns_with_every_weight(samples, kind):
    task = kind(samples)
    crops, targets = one_batch(task)
    network = task.network()
    network.load_pretrained()
    losses = overfit(task, network, crops, targets, 3, 2e-5)
    assert losses[2] < losses[1] < losses[0]
    assert all(parameter.grad is not None for parameter in network.parameters())


def test_cross_validation_trains_each_network_once_and_writes_the_tables(samples, tmp_path):
    coco.write([replace(s, splits=frozenset(), patient=None) for s in samples], tmp_path / "set")
    networks = ("yolov8-pose", "yolov8-seg", "rtmdet", "rtmpose", "hrnet")
    (tmp_path / "brief.toml").write_text(
        'name = "brief"\nmethod = "rtmpose"\ndetector_side = 64\n'
        '[[phases]]\ntrain_on = ["fit"]\ncalibrate_on = ["tune"]\n'
        + "".join(f"networks.{n} = {{minutes=1, steps=1, batch=2, rate=1e-3}}\n" for n in networks)
    )
    options = ["--method", "yolov8-pose", "--method", "RTMPose", "--fold", "2"]
    paths = [tmp_path / "brief.toml", "--data", tmp_path / "set", "--out", tmp_path / "out"]
    outcome = CliRunner().invoke(app, ["cross-validate", *map(str, paths), *options])
    assert outcome.exit_code == 0, outcome.output

    fold = tmp_path / "out/fold2"
    assert {path.stem[2:] for path in fold.glob("*.pt")} == set(networks) - {"hrnet"}
    assert {path.suffix for path in (tmp_path / "out").glob("*.*")} == {".md", ".json", ".png"}
    manifest = json.loads((fold / "rtmpose/model/manifest.json").read_text())
    assert manifest["training"]["splits"] == ["fold0", "fold1", "fold3", "fold4"]
    assert not dentometry.analyze(samples[0].path, model=fold / "rtmpose/model").teeth
