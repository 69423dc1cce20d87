"""Makes Mesa's Play button wait for the picture, so that no play interval is too short.

Mesa steps the model in a thread of its own, whether or not the last frame has been drawn. At short intervals
it then changes the model under the drawing, and sends frames faster than the browser shows them.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import ipyvue
import mesa
import solara
import traitlets
from mesa.visualization.utils import update_counter
from solara.server import kernel_context

PATIENCE_S = 10
"""After so long the model goes on without the browser's receipt, which a broken connection may have lost."""
POLL_S = 0.005


class Receipt(ipyvue.VueTemplate):
    """An invisible widget that reports each frame's number once the browser has it."""

    frame = traitlets.Int().tag(sync=True)
    report = traitlets.Any()
    template = traitlets.Unicode("""
        <template><span hidden></span></template>
        <script>
        module.exports = {
            mounted() { this.received(this.frame) },
            watch: { frame(number) { this.received(number) } },
        }
        </script>
    """).tag(sync=True)

    def vue_received(self, frame: int) -> None:
        self.report(frame)


class Pacer:
    """Lets the models of one browser tab step only while nothing is being drawn or sent."""

    def __init__(self) -> None:
        self._stepping = threading.Lock()
        self._received = 0
        self._player = threading.local()
        is_served = kernel_context.has_current_context()  # in a notebook it is not
        kernel = kernel_context.get_current_context() if is_served else None
        self._handling_event = kernel.lock if kernel else nullcontext()
        self._is_closed = kernel.closed_event if kernel else threading.Event()

    def pace(self, model: mesa.Model) -> None:
        """Makes each step of the model wait for its turn."""
        model.step = partial(self._take_turn, model, model.step)

    def receive(self, frame: int) -> None:
        """Notes that the browser has this frame."""
        self._received = frame

    def wait_for_rest(self) -> None:
        """Returns once a step that is under way has ended."""
        with self._stepping:
            pass

    def _take_turn(self, model: mesa.Model, step: Callable[[], None]) -> None:
        is_click = _is_event_thread()
        if not is_click and self._is_left_from_before_reset(model):
            return
        deadline = time.monotonic() + PATIENCE_S
        while not self._is_closed.is_set():
            with self._handling_event, self._stepping:
                frame = update_counter.peek()
                if time.monotonic() > deadline:
                    self._received = frame
                if is_click or self._received >= frame:
                    step()
                    return
            time.sleep(POLL_S)

    def _is_left_from_before_reset(self, model: mesa.Model) -> bool:
        """Returns whether this thread has played another model. Mesa lets it step the new one once more."""
        return vars(self._player).setdefault("model", model) is not model


def _is_event_thread() -> bool:
    """Returns whether this thread handles the browser's clicks and receipts, and so must not wait for one."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@solara.component
def Pacing(model: solara.Reactive[mesa.Model]) -> None:
    """Paces the model, and each that Reset makes. It must come before whatever draws the model."""
    pacer = solara.use_memo(Pacer, [])
    solara.use_memo(lambda: pacer.pace(model.value), [model.value])
    pacer.wait_for_rest()  # with "Use Threads", a frame can be asked for in the middle of a step
    Receipt.element(frame=update_counter.value, report=pacer.receive)
