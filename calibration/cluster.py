"""Work on a Dask cluster.

The work is a function with all that it refers to. It is published on the scheduler under its checksum, and a
worker fetches it with its first task. So a task holds only items, and a worker that comes late needs no care.
"""

import atexit
import hashlib
import io
import logging
import pickle
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import batched
from pathlib import Path, PurePosixPath
from typing import Any

import cloudpickle
from distributed import Client, Future, KilledWorker

from calibration.cluster_tasks import run_task
from calibration.errors import ClusterError, Message, Setting
from calibration.installation import differences, own_digest, own_installation

CONNECTING_S, ANSWER_S, NO_WORKER_S = 10, 120, 120
"""How long to wait: for the scheduler at first, for any later answer, and for a worker when there is none."""
TASKS_A_THREAD, MOST_ITEMS = 8, 16
"""A task costs Dask some milliseconds. So where each thread gets many tasks, a task holds several items."""
PREFIX = "terminal-sim"


class Cluster:
    """A connection to a scheduler, none of whose workers had another installation when it was made."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._in_use = Counter[str]()
        """By the name of some work, how many calls of `map` need it."""
        self._publishing = threading.Lock()
        with self._asking():
            self.client = Client(address, timeout=CONNECTING_S, set_as_default=False)
        try:
            with self._asking():
                self._require_same_installations()
        except ClusterError:
            self.client.close()
            raise
        with suppress(Exception):  # the scheduler may lack this package
            self._unpublish(self.client.run_on_scheduler(_abandoned))

    def map[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yields the results in the order of the items. Dask repeats the tasks of a worker that is lost."""
        listed = list(items)
        if not listed:
            return
        size = min(MOST_ITEMS, max(1, len(listed) // (TASKS_A_THREAD * self.threads())))
        with self._published(work) as name:
            tasks = [_call(run_task, own_digest(), name, _pickled(own)) for own in batched(listed, size)]
            with self._asking():
                futures = deque(self.client.map(pickle.loads, tasks, pure=False))
            try:
                while futures:
                    with self._asking():
                        results, error = pickle.loads(self._result(futures.popleft()))
                    yield from results
                    if error is not None:
                        raise error
            finally:
                for future in futures:  # after an error, the workers should not go on with these
                    future.release()

    def threads(self) -> int:
        """Returns how many tasks can run at once, and 1 while the cluster waits for its first worker."""
        with self._asking():
            return max(1, sum(self._threads_by_worker().values()))

    def close(self) -> None:
        """Takes our work off the scheduler, and hangs up."""
        if self.client.status == "running":
            with suppress(Exception):
                self._unpublish(self._own_work())
        logger = logging.getLogger("distributed.client")
        was_disabled = logger.disabled
        logger.disabled = True  # if it is trying to connect again, it would print a traceback
        self.client.close()
        logger.disabled = was_disabled

    @contextmanager
    def _published(self, work: Callable[[Any], Any]) -> Iterator[str]:
        """Yields the work's name. It stays until other work comes, as a search sends it again and again."""
        pickled = _pickled(work)
        name = f"{PREFIX}/{self.client.id}/{hashlib.sha256(pickled).hexdigest()}"
        with self._publishing, self._asking():
            earlier = self._own_work()
            if name not in earlier:
                self._unpublish(own for own in earlier if not self._in_use[own])
                self.client.publish_dataset(pickled, name=name)
            self._in_use[name] += 1
        try:
            yield name
        finally:
            with self._publishing:
                self._in_use -= Counter([name])

    def _own_work(self) -> list[str]:
        names = self.client.list_datasets(callback_timeout=ANSWER_S)
        return [name for name in names if _client_behind(name) == self.client.id]

    def _unpublish(self, names: Iterable[str]) -> None:
        for name in names:
            self.client.unpublish_dataset(name, callback_timeout=ANSWER_S)

    def _threads_by_worker(self) -> dict[str, int]:
        return self.client.nthreads(callback_timeout=ANSWER_S)

    def _result(self, future: Future) -> bytes:
        """Waits for a task, for as long as the cluster has workers."""
        is_done = threading.Event()
        future.add_done_callback(lambda _: is_done.set())
        had_workers_s = time.monotonic()
        while True:
            if is_done.wait(1):
                try:
                    return future.result(timeout=ANSWER_S)
                except TimeoutError:
                    pass  # its worker was lost before it had handed the result over
                except Exception:
                    if future.status == "error":  # it may have been finished, lost, and then refused
                        self._require_same_installations()
                    raise
            if self._threads_by_worker():
                had_workers_s = time.monotonic()
            elif time.monotonic() - had_workers_s > NO_WORKER_S:
                raise ClusterError(
                    f"The scheduler at {self.address} has had no worker for {NO_WORKER_S} s.",
                    self._or_go_without("Start a worker and repeat the command"),
                )

    def _require_same_installations(self) -> None:
        answers = self.client.run(pickle.loads, _call(own_installation), on_error="return")
        faults = {worker: fault for worker in sorted(answers) if (fault := _fault_in(answers[worker]))}
        if not faults:
            return
        worker, *others = faults
        cause = (
            f"The worker at {worker} has {faults[worker]}, so its results could differ from this machine's."
        )
        if others:
            cause += f" In all, {len(faults):,} of the {len(answers):,} workers differ from this machine."
        remedy = (
            "Stop each such worker, or give it this machine's terminal-sim and libraries and start it again. "
            "Then repeat the command."
        )
        raise ClusterError(cause, remedy)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Turns whatever Dask raises into one message."""
        try:
            yield
        except ClusterError:
            raise
        except KilledWorker as error:
            raise ClusterError(
                f"{error.allowed_failures + 1} workers died during the same simulation, the last of them at "
                f"{error.last_worker.address}. They may have run out of memory.",
                self._or_go_without("Repeat the command with more memory or fewer threads for each worker"),
            ) from None
        except Exception as error:
            raise ClusterError(
                f"The scheduler at {self.address} cannot be used: {_reason(error)}.",
                self._or_go_without("Check that it is running and repeat the command"),
            ) from None

    def _or_go_without(self, remedy: str) -> Message:
        return Message("{}, or leave out {}.", remedy, Setting("workers", self.address))


_clusters: dict[str, Cluster] = {}


def cluster_at(address: str) -> Cluster:
    """Returns the connection, which serves the whole process for as long as it holds."""
    if address not in _clusters or _clusters[address].client.status != "running":
        _clusters[address] = Cluster(address)
        atexit.register(_clusters[address].close)
    return _clusters[address]


def _fault_in(answer: Any) -> str:
    """Returns how a worker's installation differs from ours, from its answer when it was asked for that."""
    if isinstance(answer, ImportError):
        return "no terminal-sim, or an earlier release of it"
    if isinstance(answer, Exception):  # it may just have been lost, and each task checks its worker anyway
        return ""
    return ", and ".join(differences(answer, own_installation()))


def _reason(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it does not answer"
    if isinstance(error, CancelledError):
        return "the connection was lost, or someone has cancelled the work"
    return str(error).rstrip(". ") or type(error).__name__


def _client_behind(name: object) -> str | None:
    """Returns the id of the client that has published some work, or None for other people's data."""
    prefix, _, rest = str(name).partition("/")
    return rest.partition("/")[0] if prefix == PREFIX else None


def _abandoned(dask_scheduler: Any) -> list[str]:
    """Returns the names of the work that killed commands have left behind. It runs on the scheduler."""
    clients = {name: _client_behind(name) for name in dask_scheduler.extensions["publish"].datasets}
    return [name for name, client in clients.items() if client and client not in dask_scheduler.clients]


def _call(function: Callable[..., Any], *arguments: object) -> bytes:
    """Returns a pickle for which `pickle.loads` makes a call, and returns its result.

    Dask then handles only bytes and a function of Python's own. Given one of ours, a worker that lacks it
    would fail while it reads its messages, where it cannot say why.
    """

    class Call:
        def __reduce__(self) -> tuple[Callable[..., Any], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call())


class _Pickler(cloudpickle.Pickler):
    """Sends a path as a mere name. A worker has none of our files, and may have another operating system."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Path):
            return PurePosixPath, (str(value),)
        return super().reducer_override(value)


def _pickled(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()
