"""A real server and a real Chromium, for the tests and the benchmark of the page."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
PATIENCE_MS = 120_000
needs_chromium = pytest.mark.skipif(
    not CHROMIUM and "CI" not in os.environ, reason="needs Chromium on the PATH"
)
OTHER_HOST = "127.0.0.2"
needs_other_host = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")
WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
KERNEL = "/jupyter/api/kernels/0/channels"
"""The path of Solara's websocket."""

SERVER = """
import runpy, sys

PLACES = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0, "socket.gethostbyname": 0}

def stay_home(event, arguments):
    if event in PLACES and "127.0.0." not in str(arguments[PLACES[event]]):
        print("OUTWARD", event, arguments, flush=True)
        raise OSError("the server may not reach out")

sys.addaudithook(stay_home)
"""


@contextmanager
def serving(log, *arguments, module="terminal_sim.cli.main", script=None):
    """Yields the address that the module's `main`, or the script, prints.

    Any attempt of the server's to reach another machine is refused, and logged.
    """
    if script:
        start = f"runpy.run_path({str(script)!r}, run_name='__main__')"
    else:
        start = f"from {module} import main; main()"
    environment = os.environ | {
        "HOST": OTHER_HOST,  # which Solara would obey
        "SOLARA_HOME": str(log.parent / "solara"),  # as on its first use, when it reports the most
        "BROWSER": "echo OPENED %s",  # in place of a browser, a line in the log
    }
    environment.pop("PYTEST_CURRENT_TEST", None)  # which would keep Solara from reporting
    with log.open("w") as output:
        command = [sys.executable, "-c", SERVER + start, *map(str, arguments)]
        server = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        while not (printed := re.search(r"The page is at (\S+\w)\W", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        while not _is_listening(urlsplit(printed[1])):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield printed[1]
        server.send_signal(signal.SIGINT)
        server.wait(60)
    finally:
        server.kill()


def _is_listening(url):
    with socket.socket() as probe:
        return not probe.connect_ex((url.hostname, url.port))


def ask(address, path="/", headers=None, method="GET"):
    """Returns the response to one request, with its `text`. No redirection is followed."""
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=PATIENCE_MS / 1000)) as connection:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP elsewhere.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.*"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[rules])
        context = browser.new_context(viewport={"width": 1366, "height": 650})
        context.set_default_timeout(PATIENCE_MS)
        yield context


class Tab:
    """A page of Mesa's `SolaraViz`, by the names that a user sees."""

    def __init__(self, context, address):
        self.page, self.requests, self.faults = context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", self._listen)
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("response", lambda response: response.status >= 400 and self.faults.append(response.url))
        self._unanswered = set()
        self.page.goto(address)

    def _listen(self, websocket):
        def note_sent(frame):
            message = json.loads(frame)
            if message["header"]["msg_type"] == "comm_msg":
                self._unanswered.add(message["header"]["msg_id"])

        def note_received(frame):
            if isinstance(frame, str) and '"idle"' in frame:
                self._unanswered.discard(json.loads(frame)["parent_header"].get("msg_id"))

        self.requests.append(websocket.url)
        websocket.on("framesent", note_sent)
        websocket.on("framereceived", note_received)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name, times=1):
        for _ in range(times):
            self.button(name).click()

    def choose(self, label, option):
        self.page.locator(".v-select").filter(has=self.page.get_by_label(label, exact=True)).click()
        self.page.get_by_role("option", name=option).click()
        self.page.keyboard.press("Escape")

    def slider(self, label):
        """Returns its handle, which takes keys."""
        return self.page.locator(".v-input", has_text=label).get_by_role("slider")

    def slide(self, label, key, times=1):
        """A slider holds its next value back until the last is answered, so a click could overtake it."""
        for _ in range(times):
            self.slider(label).press(key)
            self._wait_for_answers()

    def _wait_for_answers(self):
        for _ in range(PATIENCE_MS // 20):
            self.page.wait_for_timeout(20)
            if not self._unanswered:
                return
        raise TimeoutError("The server does not answer.")

    def expect_value(self, label, value):
        shown = self.slider(label).get_by_text(value, exact=True)
        expect(shown).to_be_visible()

    def expect_to_fit_a_phone(self):
        """Nothing is cut off at the side or lies over another view, and Play needs no scrolling."""
        self.page.set_viewport_size({"width": 390, "height": 700})
        expect(self.button("▶")).to_be_in_viewport(ratio=1)
        parts = self.page.locator(".mesa-page :is(p, img, svg, table, .v-label, .v-slider, .v-btn)")
        boxes = parts.evaluate_all("parts => parts.map(part => part.getBoundingClientRect())")
        assert boxes
        assert all(box["left"] >= 0 and box["right"] <= 390 for box in boxes)
        views = self.page.locator(".vue-grid-item:visible > div")
        boxes = views.evaluate_all("views => views.map(view => view.getBoundingClientRect())")
        assert all(upper["bottom"] <= lower["top"] for upper, lower in pairwise(boxes))

    def expect_no_fault_and_nothing_sent_out(self, log):
        """Call it once the server has stopped, so that its log is whole."""
        assert not self.faults
        assert all(re.match(r"(http|ws)://127\.0\.0\.\d:|data:|blob:", url) for url in self.requests)
        assert not re.search("OUTWARD|Traceback", log.read_text()), log.read_text()
