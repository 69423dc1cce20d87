"""Dask workers on loopback, each a process of its own, forked from one that has simulated already."""

import asyncio
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from multiprocessing import forkserver
from unittest.mock import patch

from distributed import Worker

from calibration import cluster_tasks, installation

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pytest", "dask_workers", "warmed_up", "fishbait.batch"])


class Workers:
    """Starts workers of one thread, and ends them."""

    def __init__(self, address):
        self.address = address
        self.started = []
        self._waiting = []
        with patch.dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path)):  # or early 3.12 preloads nothing
            forkserver.ensure_running()

    def start(self, **faults):
        worker = FORKS.Process(target=_work, args=[self.address], kwargs=faults, daemon=True)
        worker.start()
        self.started.append(worker)
        return worker

    def replace_when_dead(self, worker, **faults):
        def wait_and_start():
            worker.join()
            self.start(**faults)

        self._waiting.append(threading.Thread(target=wait_and_start))
        self._waiting[-1].start()

    def end(self):
        for worker in list(self.started):
            worker.kill()
        for thread in self._waiting:
            thread.join()
        for worker in self.started:
            worker.kill()
            worker.join()


def _work(address, dies_in_task=None, numpy=None):
    """Runs a worker, which may be killed in some task, or claim to have another numpy."""
    if numpy:
        installation.own_installation()["versions"]["numpy"] = numpy
        installation.own_digest.cache_clear()
    run_task, tasks = cluster_tasks.run_task, []

    def run_or_die(*arguments):
        tasks.append(arguments)
        if len(tasks) == dies_in_task:
            os.kill(os.getpid(), signal.SIGKILL)
        return run_task(*arguments)

    async def serve():
        own = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
        async with Worker(address, nthreads=1, death_timeout=60, **own) as worker:
            await worker.finished()

    cluster_tasks.run_task = run_or_die
    os.chdir(tempfile.gettempdir())  # where none of the command's files are
    asyncio.run(serve())
