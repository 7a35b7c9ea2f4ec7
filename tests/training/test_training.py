import sys

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.models.bundle import BUNDLED_NAMES, open_bundle
from dentometry.models.picture import Picture, standardise
from dentometry.samples import SAMPLES
from dentometry.training import loop
from dentometry.training.export import restore_int8
from dentometry.training.networks.pyramid import Design, Network
from dentometry.training.networks.thinning import thin
from dentometry.training.objectives.heatmaps import point_loss
from dentometry.training.optimiser import Schedule
from dentometry.training.recipe import RECIPES, load_recipe
from dentometry.training.tasks.task import Task


class Spots(Task):
    """Find the bright square. Each batch takes a second on a clock of its own."""

    size = (32, 32)
    design = Design(maps=("spot",), context=False)

    def __init__(self, stop_after=None):
        self.stop_after, self.losses = stop_after, []

    def example(self, rng):
        x, y = rng.integers(4, 26, 2)
        image = np.zeros(self.size, np.float32)
        image[y : y + 3, x : x + 3] = 255
        return image, {"points": [[x + 1, y + 1]], "weights": [1]}

    def loss(self, outputs, targets):
        if len(self.losses) == self.stop_after:
            raise KeyboardInterrupt
        loss = point_loss(outputs["maps"], targets["points"], targets["weights"])
        self.losses.append(loss.item())
        return loss


@pytest.mark.parametrize("share", [1.0, 0.25])
def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(tmp_path, monkeypatch, share):
    def fit(task, folder):
        monkeypatch.setattr(loop, "monotonic", lambda: len(task.losses))
        schedule = Schedule(0.5, 8, 0.02, thin=share)
        return loop.fit(task, schedule, tmp_path / folder / "a.pt", Network.load_pretrained)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 10)
    unbroken, resumed = Spots(), Spots()
    fit(unbroken, "unbroken")
    with pytest.raises(KeyboardInterrupt):
        fit(Spots(stop_after=24), "broken")
    network = fit(resumed, "broken")
    assert network.stages[2][1].first.conv.out_channels == 256 * share
    assert len(unbroken.losses) == 30
    assert unbroken.losses[-1] < unbroken.losses[0] / 3
    assert resumed.losses == pytest.approx(unbroken.losses[20:], rel=1e-3)


def test_thinning_loses_nothing_where_channels_repeat_each_other():
    torch.manual_seed(0)
    network, crops = Network(Spots.design).eval(), torch.randn(64, 1, 32, 32)
    for block in (block for stage in network.stages for block in stage):
        filters = block.first.conv.weight.detach()
        filters[1::2] = 0.5 * filters[::2]
    before, weights = network(crops)["maps"], sum(map(torch.numel, network.parameters()))
    thin(network, 0.5, crops)
    assert sum(map(torch.numel, network.parameters())) < 0.55 * weights
    assert (network(crops)["maps"] - before).std() < 0.02 * before.std()


def test_training_leaves_the_callers_arithmetic_as_it_was(tmp_path):
    def fit(task):
        loop.fit(task, Schedule(1e-6, 2, 0.02), tmp_path / "a.pt", lambda network: None)

    with pytest.raises(KeyboardInterrupt):
        fit(Spots(stop_after=0))
    assert sys.float_info.min / 2 > 0
    fit(Spots())
    assert sys.float_info.min / 2 > 0


@pytest.mark.parametrize(("model", "name"), [("ceph", "skull"), ("periapical", "tooth")])
def test_a_network_restored_from_a_bundle_computes_what_the_bundle_does(model, name):
    bundle = open_bundle(model)
    graph = bundle.manifest.graphs[name]
    picture = Picture.of(dentometry.read(SAMPLES[model]).pixels)
    crops = [picture.crop(picture.whole(graph.size, stretch), graph.size) for stretch in (1, 2)]
    network = Network(Design(graph.maps, graph.scores))
    restore_int8(network, bundle.graph_path(name), graph, standardise(crops))
    expected = bundle.run(name, crops)["maps"]
    for mode in (network.eval, network.train):
        found = mode()(torch.from_numpy(standardise(crops)))["maps"].detach().numpy()
        assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    ("model", "train_on", "calibrate_on", "networks"),
    [
        ("ceph-isbi2015", "isbi2015/tune", "isbi2015/spare", ("skull", "patch")),
        ("periapical", "periapical/fold0", "periapical/test", ("film", "tooth")),
    ],
)
def test_training_goes_on_from_a_bundle_to_a_bundle(
    data, tmp_path, model, train_on, calibrate_on, networks
):
    original = open_bundle(model).manifest
    kind = model.partition("-")[0]
    (tmp_path / "mine.toml").write_text(
        f'name = "mine"\nmethod = "{original.method}"\ndefect_share = 0.5\n'
        f"landmarks = {list(original.landmarks) if kind == 'ceph' else []}\n"
        f'[[phases]]\ntrain_on = ["{train_on}"]\ncalibrate_on = ["{calibrate_on}"]\n'
        + "".join(
            f"networks.{name} = {{minutes = 9, batch = 16, rate = 1e-4}}\n" for name in networks
        )
    )
    options = ["--data", data, "--out", tmp_path / "run", "--from", model, "--minutes", 0.05]
    outcome = CliRunner().invoke(app, ["train", *map(str, [tmp_path / "mine.toml", *options])])
    assert outcome.exit_code == 0, outcome.output

    before, after = (
        dentometry.analyze(SAMPLES[kind], model=m) for m in (model, tmp_path / "run/model")
    )
    assert after.model.name == "mine"
    old, new = (result.landmarks or result.teeth[0].landmarks for result in (before, after))
    assert np.mean([np.hypot(*(old[name].point - new[name].point)) for name in old]) < 6


@pytest.mark.parametrize("name", BUNDLED_NAMES)
def test_each_bundled_model_was_made_by_its_recipe(name):
    recipe, manifest = load_recipe(name), open_bundle(name).manifest
    assert manifest.training.minutes == recipe.minutes
    assert set(manifest.training.splits) == {
        split for phase in recipe.phases for split in phase.train_on
    }
    assert tuple(manifest.accuracy) == recipe.report_on


def test_a_recipe_may_not_report_on_its_training_images(data, tmp_path):
    leaky = (RECIPES / "ceph-isbi2015.toml").read_text().replace("isbi2015/train", "isbi2015/pool")
    (tmp_path / "leaky.toml").write_text(leaky)
    outcome = CliRunner().invoke(app, ["train", str(tmp_path / "leaky.toml"), "--data", str(data)])
    assert (outcome.exit_code, "were trained on" in outcome.stderr) == (2, True)
