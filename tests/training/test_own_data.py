"""From a user's labels to a model, with no recipe."""

import json
import socket
import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

from PIL import Image, ImageOps
from typer.testing import CliRunner

import dentometry
from dentometry.cli.main import app
from dentometry.datasets.selection import select
from dentometry.samples import SAMPLES
from dentometry.training import plans
from dentometry.training.tasks.cephalogram import SkullTask

KEPT = ("S", "N", "Po", "Or", "Go", "Me", "ANS", "PNS", "U1")
WATCHED = """
import json, os, sys
from dentometry.cli.main import app
from dentometry.training import run

def fit(task, *more, real=run.fit):
    losses, loss = [], task.loss
    task.loss = lambda *given: losses.append(loss(*given)) or losses[-1]
    net = real(task, *more)
    weights = sum(float(p.detach().double().sum()) for p in net.parameters())
    with open(f"{os.environ['RANK']}.json", "w") as file:
        json.dump({"weights": weights, "losses": [one.item() for one in losses]}, file)
    return net

run.fit = fit
app(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def clinic(data, tmp_path_factory):
    """A table with a landmark of its own and no spacing. Every other face looks left."""
    folder, rows = tmp_path_factory.mktemp("clinic"), ["image;landmark;x;y"]
    for number, sample in enumerate(select(data, ["aariz/tune"])[:10]):
        image = Image.open(sample.path)
        (ImageOps.mirror(image) if number % 2 else image).save(folder / f"{number}.jpg", quality=95)
        own = {"Chin-tip": sample.landmarks["Pog"]} | {n: sample.landmarks[n] for n in KEPT}
        for name, (x, y) in own.items():
            rows.append(f"{number}.jpg;{name};{image.width - 1 - x if number % 2 else x};{y}")
    (folder / "points.csv").write_text("\n".join(rows))
    return folder


def test_two_processes_fine_tune_one_model_on_a_users_own_landmarks(clinic, tmp_path):
    (tmp_path / "watched.py").write_text(WATCHED)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"launch --multi_gpu --num_processes 2 --main_process_port {port} watched.py"
    train = ["train", "--from", "ceph", "--data", clinic, "--minutes", "0.06", "--out", "run"]
    accelerate = [sys.executable, "-m", "accelerate.commands.accelerate_cli"]
    subprocess.run([*accelerate, *launch.split(), *train], cwd=tmp_path, check=True, timeout=300)

    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["weights"] == second["weights"]
    assert len(first["losses"]) == len(second["losses"]) > 0
    assert first["losses"][0] != second["losses"][0], "each draws its own batches"

    options = ["--model", tmp_path / "run/model", "--format", "json,png,csv,pdf,sr"]
    arguments = ["analyze", SAMPLES["ceph"], "--out", tmp_path, *options]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    before, after = dentometry.analyze(SAMPLES["ceph"]), dentometry.load(tmp_path / "ceph.dcm.json")
    manifest = json.loads((tmp_path / "run/model/manifest.json").read_text())
    assert set(manifest["landmarks"]) == {*KEPT, "Chin-tip"}
    assert manifest["training"]["splits"] == ["fit"]
    moves = [np.hypot(*(before.landmarks[n].point - after.landmarks[n].point)) for n in KEPT]
    assert np.mean(moves) < 6


def test_faces_that_look_left_and_have_no_spacing_are_laid_on_one_skull(clinic):
    task = SkullTask(select(clinic, ["all"]), KEPT, {})
    for points, alignment in zip(task.points, task.alignments, strict=True):
        assert np.hypot(*(alignment.inverse()(points) - task.mean_shape).T).mean() < 8
    assert 60 < task.mean_shape[1, 0] - task.mean_shape[0, 0] < 80


def test_a_method_takes_its_recipes_splits_where_they_exist_and_else_the_users(data, clinic):
    usual = plans.plan(None, "ceph-bayesian", None, data)
    own = plans.fitted_to_data(plans.plan(None, "ceph-bayesian", None, clinic), clinic)
    assert [phase.train_on for phase in usual.phases] == [("isbi2015/fit",), ("isbi2015/train",)]
    assert [(phase.train_on, phase.calibrate_on) for phase in own.phases] == [(("fit",), ("tune",))]
    assert (own.minutes, own.landmarks) == (usual.minutes, ("Chin-tip", *KEPT))


def test_fine_tuning_is_brief_unless_a_landmark_is_new(clinic):
    known, new = (plans.plan(None, None, "ceph", clinic, landmarks=names) for names in (KEPT, ()))
    assert known.minutes == pytest.approx(6)
    assert new.minutes > 30


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "name a recipe"),
        ("--method unet", "not a method"),
        ("--method hrnet", "cannot use"),
        ("ceph --method hrnet", "not for hrnet"),
        ("--method ceph-bayesian --from ceph", "not a ceph-bayesian model"),
        ("--from ceph --split fit", "go together"),
        ("--from ceph --split all --calibrate-on tune", "were trained on"),
        ("--from ceph --landmarks S,N,Ba", "no training image has Ba"),
        ("--from ceph --landmarks S,N", "fewer than 3"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(clinic, tmp_path, options, cause):
    paths = ["--data", str(clinic), "--out", str(tmp_path / "run")]
    outcome = CliRunner().invoke(app, ["train", *options.split(), *paths])
    assert (outcome.exit_code, cause in outcome.stderr) == (2, True), outcome.output
    assert not (tmp_path / "run").exists()
