from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from torch.nn import functional

from dentometry.datasets.selection import select
from dentometry.models.bundle import open_bundle
from dentometry.models.screening import PATCH, BayesianSettings, Screening
from dentometry.training.export import restore
from dentometry.training.networks.bayesian import PixelClassifier
from dentometry.training.recipe import load_recipe
from dentometry.training.tasks.screening import HighScreeningTask, LowScreeningTask

PAPER = load_recipe("ceph-bayesian-paper")


def classifier(stride, shared):
    torch.manual_seed(0)
    level = Screening(0.3, stride, 16, 1)
    network = PixelClassifier(2, BayesianSettings(level, level, shared, 24, 1.0), level)
    for norm in network.norms:
        norm.running_mean.normal_(0, 0.1)
        norm.running_var.uniform_(0.2, 1)
    return network.eval()


def patch_by_patch(network, patches):
    """The paper's figure 2, with nothing shared between patches."""
    x = patches
    for norm, conv in zip(network.norms, network.convs, strict=True):
        x = functional.max_pool2d(functional.relu(conv(norm(x))), 2)
    assert x.shape[2:] == (3, 3)
    logits = network.classes(functional.relu(network.hidden(x)))
    return logits.reshape(len(patches), -1, 2).softmax(2)[..., 0]


@pytest.mark.parametrize(
    ("stride", "shared"), [(1, True), (2, True), (4, True), (10, False), (16, True)]
)
@torch.no_grad()
def test_the_fully_convolutional_pass_equals_the_one_patch_by_patch(stride, shared):
    network = classifier(stride, shared)
    image = torch.randn(1, network.trunks, PATCH + 2 * stride, PATCH + 3 * stride)
    patches = image[0].unfold(1, PATCH, stride).unfold(2, PATCH, stride)
    expected = patch_by_patch(network, patches.flatten(1, 2).transpose(0, 1))
    found = network(image)["maps"][0].sigmoid()
    assert found.shape == (2, 3, 4)
    assert expected.std(0).min() > 1e-3
    assert found.flatten(1).T.numpy() == pytest.approx(expected.numpy(), abs=1e-5)


@torch.no_grad()
def test_without_a_shared_trunk_each_landmark_has_a_network_to_itself():
    network, image = classifier(4, shared=False), torch.randn(1, 2, PATCH, PATCH)
    before = network(image)["maps"].flatten()
    image[:, 1] += 1
    assert (network(image)["maps"].flatten() == before).tolist() == [True, False]


@pytest.mark.parametrize(
    ("kind", "level"), [(LowScreeningTask, "low"), (HighScreeningTask, "high")]
)
def test_the_papers_recipe_draws_two_true_patches_for_five_false(data, kind, level):
    samples, settings = select(data, ["isbi2015/tune"])[:2], PAPER.bayesian
    task = kind(samples, PAPER.landmarks, {}, settings, getattr(settings, level))
    crops, targets = task.batch(np.random.default_rng(0), 32)
    assert crops.shape == (32, 19, PATCH, PATCH)
    assert (targets["labels"] == 1).mean() == pytest.approx(200 / 700, abs=0.05)
    assert np.isfinite(targets["labels"]).all()


def test_pixels_between_the_true_and_the_false_radius_teach_nothing(data):
    level = Screening(0.3, 1, 1, 41)
    settings = replace(PAPER.bayesian, shared_trunk=True)
    task = HighScreeningTask(
        select(data, ["isbi2015/tune"])[:2], ["S", "N", "Me"], {}, settings, level
    )
    labels = task.batch(np.random.default_rng(0), 24)[1]["labels"].reshape(-1, 41, 41)
    centred = labels[labels[:, 20, 20] == 1]
    radii = [
        0.3 * np.sqrt(np.mean(m.sum(axis=(1, 2))) / np.pi) for m in (centred == 1, centred != 0)
    ]
    assert radii == pytest.approx([0.9, 2.1], rel=0.1)


def test_the_bundle_is_enough_to_go_on_training_from(data):
    bundle = open_bundle("ceph-bayesian")
    names, settings = bundle.manifest.landmarks, bundle.manifest.bayesian
    task = HighScreeningTask(
        select(data, ["isbi2015/tune"])[:2], names, {}, settings, settings.high
    )
    network = task.network().eval()
    restore(network, task, bundle.graph_path("high"), bundle.manifest.graphs["high"])
    inputs = network.inputs_for(torch.from_numpy(task.batch(np.random.default_rng(0), 1)[0]))
    inputs["keep"] = functional.dropout(inputs["keep"], settings.dropout)
    expected = bundle.feed("high", **{name: one.numpy() for name, one in inputs.items()})["maps"]
    assert network(**inputs)["maps"].detach().numpy() == pytest.approx(expected, abs=1e-2)
