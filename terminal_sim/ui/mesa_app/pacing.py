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

import ipyvue  # type: ignore[import-untyped]
import mesa
import solara
import traitlets
from mesa.visualization.utils import update_counter
from solara.server import kernel_context
from solara.util import CancelledError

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
    """Lets the models of one page step only while nothing is being drawn or sent."""

    def __init__(self) -> None:
        self._received = 0
        self._is_closed = False
        self._player = threading.local()
        is_served = kernel_context.has_current_context()  # in a notebook it is not
        self._event_lock = kernel_context.get_current_context().lock if is_served else nullcontext()
        """Solara holds it while it handles a click or the like, which may draw the model too."""

    def pace(self, model: mesa.Model) -> None:
        """Makes each step of the model wait for its turn."""
        model.step = partial(self._take_turn, model, model.step)

    def receive(self, frame: int) -> None:
        """Notes that the browser has this frame."""
        self._received = frame

    def close(self) -> None:
        """Ends the playing, which Mesa would go on with after its page has gone."""
        self._is_closed = True

    def _take_turn(self, model: mesa.Model, step: Callable[[], None]) -> None:
        if not _is_event_thread():
            self._wait_for_receipt()
            first_model = vars(self._player).setdefault("model", model)
            if self._is_closed or model is not first_model:  # after a reset, Mesa would play one more frame
                raise CancelledError  # which ends the thread quietly
        with self._event_lock:
            step()

    def _wait_for_receipt(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self._received < (frame := update_counter.peek()) and not self._is_closed:
            if time.monotonic() > deadline:
                self._received = frame
            time.sleep(POLL_S)


def _is_event_thread() -> bool:
    """Returns whether this thread handles the browser's clicks and receipts, and so must not wait for one."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


@solara.component
def Pacing(model: solara.Reactive[mesa.Model]) -> None:
    """Paces the model, and each that Reset makes."""
    pacer = solara.use_memo(Pacer, [])
    solara.use_memo(lambda: pacer.pace(model.value), [model.value])
    solara.use_effect(lambda: pacer.close, [])  # what an effect returns is called when the page goes
    Receipt.element(frame=update_counter.value, report=pacer.receive)
