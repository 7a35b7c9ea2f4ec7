"""Workers on a Ray cluster, whose nodes share the storage of the images and of the results."""

import hashlib
import logging
import os
import secrets
import socket
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch
from urllib.parse import urlsplit

import dentometry
from dentometry.analysis.pipeline import Options
from dentometry.analysis.settings import RELEASE
from dentometry.batch.tasks import Task
from dentometry.batch.workers import ONE_THREAD, Workers, usable_cores, watched
from dentometry.core.errors import RefusedError, UsageError
from dentometry.io.files import digest_of, partial_in, write_atomically

T = TypeVar("T")
RETRIES = 3
"""Of a task whose worker or node is lost."""
DISCREET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On any system, this keeps a new node on loopback, and Ray from seeking a route outward.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
_IMPATIENT = {"RAY_NUM_REDIS_GET_RETRIES": "1", "RAY_py_gcs_connect_timeout_s": "10"}
"""Ray would try for many minutes to join a cluster that is gone."""
_AHEAD_PER_CORE = 8
_CONNECT_S = 10
_SMALL_STORE_BYTES = 80 * 2**20
"""Near the least that Ray allows. Only paths and figures pass through it."""


@contextmanager
def discreetly() -> Iterator[None]:
    """For starting Ray. Its API server asks cloud providers' metadata addresses where it runs,
    even with no dashboard and no usage reports, and there is no setting that leaves it out."""
    with patch.dict(os.environ, DISCREET), patch("ray._private.node.Node.start_api_server"):
        yield


@dataclass(frozen=True)
class _Needs:
    """What a node must have in common with the machine that leads the run."""

    paths: tuple[Path, ...]
    options: Options
    code: str
    settings: tuple[str, ...]

    def check(self) -> None:
        node = f"the node {socket.gethostname()}"
        for path in self.paths:
            if not path.exists():
                raise UsageError(
                    f"{node} does not see {path}. Every node needs the same storage at that path."
                )
        if _code() != self.code:
            raise UsageError(f"{node} has another Dentometry ({RELEASE}). Install this one there.")
        if _settings(self.options) != self.settings:
            raise UsageError(f"{node} has another model or other norms. Copy this machine's there.")


@cache
def _code() -> str:
    """Two commits can have one release number."""
    sources = sorted(Path(dentometry.__file__).parent.rglob("*.py"))
    return hashlib.sha256("".join(map(digest_of, sources)).encode()).hexdigest()


def _settings(options: Options) -> tuple[str, ...]:
    return options.digest("ceph"), options.digest("periapical")


def _on_node(needs: _Needs, task: Task[T] | None) -> T | RefusedError | None:
    """Each task checks, since a node may join at any time."""
    needs.check()
    return None if task is None else watched(task)


class _Cluster(Workers):
    def __init__(self, needs: _Needs, jobs: int | None) -> None:
        import ray

        self._needs = needs
        self._remote: Any = ray.remote(num_cpus=1, max_retries=RETRIES)(_on_node)
        self.in_flight = jobs or _AHEAD_PER_CORE * max(
            int(ray.cluster_resources().get("CPU", 1)), 1
        )

    def submit(self, task: Task[T]) -> Future[T | RefusedError]:
        future: Future[T | RefusedError] = self._remote.remote(self._needs, task).future()
        return future

    def _answer(self, task: Task[T], future: Future[T | RefusedError]) -> T | RefusedError:
        from ray import exceptions

        with _plain_errors():
            try:
                return future.result()
            except (exceptions.WorkerCrashedError, exceptions.OutOfMemoryError):
                return task.crashed()

    def check_nodes(self, out: Path) -> None:
        """Before any work. A node may have a folder of its own under the name of `out`."""
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        known = ray.nodes()  # type: ignore[no-untyped-call]
        nodes = [node for node in known if node["Alive"] and node["Resources"].get("CPU")]
        token = partial_in(out)
        write_atomically(token, b"")
        needs = replace(self._needs, paths=(*self._needs.paths, token))
        checks = []
        for node in nodes:
            there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
            remote = self._remote.options(num_cpus=0, scheduling_strategy=there)
            checks.append(remote.remote(needs, None))
        try:
            with _plain_errors():
                ray.get(checks)
        finally:
            token.unlink(missing_ok=True)


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Ray wraps a task's error in a traceback."""
    from ray.exceptions import RayError, RayTaskError

    try:
        yield
    except RayTaskError as error:
        if isinstance(error.cause, UsageError | OSError):
            raise error.cause from None
        raise UsageError(
            f"a node cannot run this Dentometry ({_last_line(error)}). Install it on every node."
        ) from None
    except RayError as error:
        raise RefusedError(
            f"The cluster failed ({type(error).__name__}). The same command goes on from here."
        ) from None


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]


@contextmanager
def cluster(
    address: str, jobs: int | None, inputs: Sequence[Path], out: Path, options: Options
) -> Iterator[Workers]:
    """`address` is `local`, `auto` or HOST:PORT. All paths are absolute."""
    with patch.dict(os.environ, {} if address == "local" else _IMPATIENT), discreetly():
        import ray

        _connect(address, jobs)
        try:
            own_files = [Path(name) for name in (options.model, options.norms) if name]
            paths = tuple(path for path in (*own_files, *inputs) if path.exists())
            needs = _Needs((*paths, out), options, _code(), _settings(options))
            workers = _Cluster(needs, None if address == "local" else jobs)
            workers.check_nodes(out)
            yield workers
        finally:
            ray.shutdown()


def _connect(address: str, jobs: int | None) -> None:
    import ray

    own: dict[str, Any] = {}
    if address == "local":
        # For this run alone. Ray would save one of its own in the user's home.
        os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()
        own = {"num_cpus": jobs or usable_cores(), "object_store_memory": _SMALL_STORE_BYTES}
    elif address != "auto":
        _check_answers(address)
    try:
        ray.init(
            address,
            include_dashboard=False,
            log_to_driver=False,
            logging_level=logging.CRITICAL,
            runtime_env={"env_vars": ONE_THREAD | DISCREET},
            **own,
        )
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise UsageError(
            f"--cluster {address}: Ray cannot be joined ({' '.join(str(error).split())}). "
            "Run this on one of the cluster's nodes, with its versions of Ray and Python."
        ) from None


def _check_answers(address: str) -> None:
    """Sooner and more plainly than Ray does."""
    try:
        place = urlsplit(f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError
        socket.create_connection((place.hostname, place.port), _CONNECT_S).close()
    except ValueError:
        raise UsageError(f"--cluster takes HOST:PORT, auto or local, not '{address}'") from None
    except OSError as error:
        raise UsageError(
            f"--cluster {address}: nothing answers there ({error.strerror or error}). "
            "Give the address that `ray start --head` printed."
        ) from None
