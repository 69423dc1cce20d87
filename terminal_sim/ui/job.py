"""Long work, on a thread of its own, so that the page stays in use."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import solara

from calibration.errors import InputError


class Step(NamedTuple):
    task: str
    done: int
    total: int


class Job:
    """Runs one task after another, on one thread with the job that it is `beside`.

    `step` is None in between.
    """

    def __init__(self, wording: Callable[[InputError], str], beside: "Job | None" = None) -> None:
        self.step = solara.reactive(None)
        self.error = solara.reactive("")
        self._wording = wording
        self._thread: ThreadPoolExecutor = beside._thread if beside else ThreadPoolExecutor(1)
        self.can_cancel = solara.reactive(False)
        self._is_cancelled = False

    def start(self, task: str, work: Callable[[], None]) -> None:
        self._is_cancelled = False
        self.can_cancel.value = True
        self.step.value = Step(task, 0, 0)
        self._thread.submit(self._run, task, work)

    def cancel(self) -> None:
        if self.can_cancel.value:
            self._is_cancelled = True
            self.can_cancel.value = False

    def see_through(self) -> None:
        """Refuses to cancel from here on, since stopping would only lose the result."""
        self._is_cancelled = self.can_cancel.value = False

    def close(self) -> None:
        self._is_cancelled = True
        self._thread.shutdown(wait=False, cancel_futures=True)

    def progress(self, task: str, done: int, total: int) -> None:
        """Shows a step.

        Cancelling acts here as Ctrl-C does, once, so that a calibration can still hand back its best so far.
        """
        self.step.value = Step(task, done, total)
        if self._is_cancelled:
            self._is_cancelled = False
            raise KeyboardInterrupt

    def _run(self, task: str, work: Callable[[], None]) -> None:
        try:
            self.error.value = ""
            self.step.value = Step(task, 0, 0)
            work()
        except KeyboardInterrupt:
            pass
        except InputError as error:
            self.error.value = self._wording(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A task failed")
            self.error.value = f"That failed, through a fault in terminal-sim: {error!r}"
        finally:
            self.step.value = None
