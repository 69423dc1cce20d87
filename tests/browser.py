"""A real server and a real Chromium, for the tests and the benchmark of the page."""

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
    """The page, by the names that a user sees."""

    def __init__(self, context, address):
        self.page, self.requests, self.faults = context.new_page(), [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda socket: self.requests.append(socket.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("response", lambda response: response.status >= 400 and self.faults.append(response.url))
        self.page.goto(address)
        self.clock = self.page.locator(".clock")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name, times=1):
        for _ in range(times):
            self.button(name).click()

    def go_to(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def choose(self, label, option):
        self.page.locator(".v-select").filter(has=self.page.get_by_label(label, exact=True)).click()
        self.page.get_by_role("option", name=option).click()
        self.page.keyboard.press("Escape")

    def type(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Tab")

    def upload(self, label, path):
        self.page.locator(".upload", has_text=re.compile(f"^\\s*{label}")).locator("input").set_input_files(
            path
        )

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.press(name)
        started.value.save_as(path := folder / started.value.suggested_filename)
        return path

    def skip_to(self, time):
        """In half hours, then in minutes."""
        while (left := _minutes(time) - _minutes(now := self.clock.inner_text())) > 0:
            self.press("Skip 30 min" if left >= 30 else "Step 1 min")
            expect(self.clock).not_to_have_text(now)

    def total(self, name):
        return self.page.locator(f"[data-total={name}]")

    def area(self, name):
        return self.page.locator(f'[data-area="{name}"]')

    def dots(self, activity="", area=None):
        """Where they are drawn: all of them, or those in an area's box."""
        paths = self.page.locator(f".frame path{'.' * bool(activity)}{activity}").evaluate_all(
            "paths => paths.map(path => path.getAttribute('d')).join('')"
        )
        dots = [(int(x), int(y)) for x, y in re.findall(r"M(-?\d+) (-?\d+)h0", paths)]
        if area is None:
            return dots
        left, top = map(float, re.findall(r"[\d.]+", self.area(area).get_attribute("transform")))
        width, height = (
            float(self.area(area).locator("rect").get_attribute(side)) for side in ("width", "height")
        )
        return [(x, y) for x, y in dots if left <= x <= left + width and top <= y <= top + height]


def _minutes(text):
    hours, minutes = re.search(r"(\d\d):(\d\d)", text).groups()
    return 60 * int(hours) + int(minutes)
