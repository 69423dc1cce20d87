"""Work on a Dask cluster. The function goes to each worker once, and a task holds only its item."""

import atexit
import pickle
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import cloudpickle
from distributed import Client, Future, Worker, WorkerPlugin, get_worker

from calibration.errors import ClusterError

CONNECTING_S = 10
PATIENCE_S = 120
"""To wait for the scheduler, and for a worker when there is none."""
ATTEMPTS = 3
PREFIX = "terminal-sim-"


class _Work(WorkerPlugin):
    """The scheduler hands a plugin to every worker, also to one that joins later."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.pickled = cloudpickle.dumps(work)
        self.release = version("terminal-sim")

    def setup(self, worker: Worker) -> None:
        if (own := version("terminal-sim")) != self.release:
            raise RuntimeError(f"{worker.address} has terminal-sim {own}, not {self.release}")
        self.work = pickle.loads(self.pickled)


def _task(plugin: str, item: bytes) -> bytes:
    """Runs the work on an item.

    Its own exception is returned, so whatever Dask raises is the cluster's fault.
    """
    installed: Any = get_worker().plugins[plugin]
    if not hasattr(installed, "work"):  # of one that joins late, Dask only logs that it failed
        installed.setup(get_worker())
    try:
        return cloudpickle.dumps((installed.work(pickle.loads(item)), None))
    except Exception as error:
        return cloudpickle.dumps((None, error))


@dataclass
class Cluster:
    address: str
    _client: Client
    _work: Callable[[Any], Any] | None = None
    """The workers hold one at a time."""
    _in_use: threading.Lock = field(default_factory=threading.Lock)

    def map[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yields the results in the order of the items. Dask repeats the tasks of a worker that is lost."""
        with self._in_use:
            plugin = _Work(work) if work is not self._work else None
            tasks = list(map(cloudpickle.dumps, items))
            with _asking(self.address):
                if plugin:
                    self._install(plugin)
                    self._work = work
                futures = self._client.map(_task, [self._name] * len(tasks), tasks, pure=False)[::-1]
            while futures:
                with _asking(self.address):
                    result, error = pickle.loads(self._result(futures.pop()))
                if error is not None:
                    raise error
                yield result

    def threads(self) -> int:
        with _asking(self.address):
            return sum(self._client.nthreads().values())

    def tidy_up(self) -> None:
        """Take our work off the cluster, and any that a killed command has left."""
        if self._client.status == "running":
            with suppress(Exception):
                names = self._client.run_on_scheduler(_abandoned)
                if self._work:
                    names.append(self._name)
                for name in names:
                    self._client.unregister_worker_plugin(name)
        self._work = None

    @property
    def _name(self) -> str:
        return PREFIX + self._client.id

    def _install(self, plugin: _Work, attempts: int = ATTEMPTS) -> None:
        self._work = None
        try:
            self._client.register_plugin(plugin, name=self._name)
        except OSError:  # a worker was lost just then
            if attempts == 1:
                raise
            self._install(plugin, attempts - 1)

    def _result(self, future: Future) -> bytes:
        staffed_at = time.monotonic()
        while True:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                if self._client.nthreads():
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > PATIENCE_S:
                    raise RuntimeError(f"it has had no worker for {PATIENCE_S} s") from None


def _abandoned(dask_scheduler: Any) -> list[str]:
    in_use = {PREFIX + client for client in dask_scheduler.clients}
    return [name for name in dask_scheduler.worker_plugins if name.startswith(PREFIX) and name not in in_use]


_clusters: dict[str, Cluster] = {}


def cluster_at(address: str) -> Cluster:
    """Returns the connection, which serves the whole process for as long as it holds."""
    if address not in _clusters or _clusters[address]._client.status != "running":
        with _asking(address):
            _clusters[address] = Cluster(address, Client(address, timeout=CONNECTING_S, set_as_default=False))
        _clusters[address].tidy_up()
        atexit.register(_clusters[address].tidy_up)
    return _clusters[address]


@contextmanager
def _asking(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ClusterError(
            f"The scheduler at {address} cannot be used: {str(error).rstrip('.') or type(error).__name__}.",
            "Check that it and its workers run this release of terminal-sim, and repeat the command.",
        ) from None
