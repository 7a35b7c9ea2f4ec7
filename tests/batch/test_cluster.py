"""On a real Ray, whose nodes are all on loopback."""

import ipaddress
import json
import os
import secrets
import shutil
import socket
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
from archives import analyze, contents, finished, have_ended, started, wait_until

import dentometry
from dentometry.batch.cluster import discreetly
from dentometry.models.bundle import BUNDLED


@pytest.fixture(scope="module")
def ray_cluster():
    with patch.dict(os.environ, RAY_AUTH_TOKEN=secrets.token_hex()), discreetly():
        from ray.cluster_utils import Cluster

        cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False})
        try:
            yield cluster
        finally:
            cluster.shutdown()


def processes_of(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [raylet, *raylet.children(recursive=True)]


def is_busy(process):
    """Ray names a worker after its task."""
    with suppress(psutil.NoSuchProcess):
        return "_on_node" in " ".join(process.cmdline())


def test_two_nodes_give_the_local_results_though_one_is_killed(ray_cluster, archive, tmp_path):
    node = ray_cluster.add_node()
    with started(archive.folder, "--out", tmp_path, "--cluster", ray_cluster.address) as run:
        wait_until(lambda: any(tmp_path.rglob("*.json")) and any(map(is_busy, processes_of(node))))
        for process in processes_of(node):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert len(list(tmp_path.rglob("*.png"))) < len(archive.names)
        status, stdout, stderr = finished(run)
    ray_cluster.remove_node(node)
    assert (status, "8 analysed, 0 refused" in stdout) == (0, True), stderr
    assert archive.results.items() <= contents(tmp_path).items()


def test_storage_that_a_node_does_not_share_is_named(ray_cluster, archive, tmp_path):
    """Each process has a /proc/self/cwd of its own."""
    shutil.copy(archive.folder / archive.names[0], tmp_path)
    image = "/proc/self/cwd/00.jpg"
    with started(image, "--cluster", ray_cluster.address, cwd=tmp_path) as run:
        status, _, stderr = finished(run)
    assert (status, stderr.count("\n"), f"does not see {image}" in stderr) == (2, 1, True), stderr


def test_a_node_with_another_version_does_no_work(ray_cluster, archive, tmp_path):
    package, copy = Path(dentometry.__file__).parent, tmp_path / "newer/dentometry"
    shutil.copytree(package, copy, ignore=shutil.ignore_patterns("weights"))
    (copy / "models/weights").symlink_to(package / "models/weights")
    (copy / "novelty.py").write_text("IS_NEW = True")
    arguments = archive.folder, "--out", tmp_path / "out", "--cluster", ray_cluster.address
    with started(*arguments, env=os.environ | {"PYTHONPATH": str(copy.parent)}) as run:
        status, _, stderr = finished(run)
    assert (status, "has another Dentometry" in stderr) == (2, True), stderr
    assert not contents(tmp_path / "out")


def test_a_node_with_another_model_does_no_work(ray_cluster, archive, tmp_path):
    """The same code, with other weights beside it."""
    package, copy = Path(dentometry.__file__).parent, tmp_path / "retrained/dentometry"
    shutil.copytree(package, copy)
    manifest = copy / BUNDLED.relative_to(package) / "ceph/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "retrained"}))
    arguments = archive.folder, "--out", tmp_path / "out", "--cluster", ray_cluster.address
    with started(*arguments, env=os.environ | {"PYTHONPATH": str(copy.parent)}) as run:
        status, _, stderr = finished(run)
    assert (status, "has another model" in stderr) == (2, True), stderr
    assert not contents(tmp_path / "out")


def test_a_local_cluster_keeps_to_loopback_and_ends_with_the_run(archive, tmp_path):
    plain = {name: value for name, value in os.environ.items() if name[:4] not in ("RAY_", "ORT_")}
    with started(archive.folder, "--out", tmp_path, "--cluster", "local", env=plain) as run:
        wait_until(lambda: any(tmp_path.rglob("*.json")))
        family, ends, commands = run.children(recursive=True), [], []
        for process in (run, *family):
            with suppress(psutil.NoSuchProcess):
                commands += process.cmdline()
                ends += [end for c in process.net_connections() for end in (c.laddr, c.raddr)]
        status, _, stderr = finished(run)
    hosts = {end.ip.removeprefix("::ffff:") for end in ends if end}
    assert {ipaddress.ip_address(host).is_loopback for host in hosts} == {True}
    assert not [word for word in commands if word.endswith("dashboard.py")]
    assert (status, stderr, contents(tmp_path) == archive.results) == (0, "", True)
    wait_until(lambda: have_ended(family))


def test_a_wrong_address_is_told_at_once(archive, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        causes = {f"127.0.0.1:{unheard.getsockname()[1]}": "nothing answers", "x": "HOST:PORT"}
        for address, cause in causes.items():
            outcome = analyze(archive.folder, "--out", tmp_path, "--cluster", address)
            assert (outcome.exit_code, cause in outcome.stderr) == (2, True)
