"""A real server and a real Chromium, for the tests and the benchmark of the page."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
PATIENCE_MS = 120_000
needs_chromium = pytest.mark.skipif(
    not CHROMIUM and "CI" not in os.environ, reason="needs Chromium on the PATH"
)

SERVER = """
import sys

PLACES = {"socket.connect": 1, "socket.sendto": 1, "socket.getaddrinfo": 0, "socket.gethostbyname": 0}

def stay_home(event, arguments):
    if event in PLACES and "127.0.0.1" not in str(arguments[PLACES[event]]):
        print("OUTWARD", event, arguments, flush=True)
        raise OSError("the server may not reach out")

sys.addaudithook(stay_home)
from %s import main
main()
"""


@contextmanager
def serving(log, *arguments, module="terminal_sim.cli.main"):
    """Yields the address. Any attempt of the server's to reach another machine is refused, and logged."""
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-c", SERVER % module, *map(str, arguments)],
            stdout=output,
            stderr=output,
            env=os.environ | {"HOST": "127.0.0.2"},  # which Solara would obey
        )
    try:
        while not (address := re.search(r"http://[\d.]+:\d+", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        while not _is_listening(address[0]):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield address[0]
        server.send_signal(signal.SIGINT)
        server.wait(60)
    finally:
        server.kill()


def _is_listening(address):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", int(address.rpartition(":")[2])))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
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
        self.page.on("response", lambda one: one.status >= 400 and self.faults.append(one.url))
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
            float(self.area(area).locator("rect").get_attribute(one)) for one in ("width", "height")
        )
        return [(x, y) for x, y in dots if left <= x <= left + width and top <= y <= top + height]


def _minutes(text):
    hours, minutes = re.search(r"(\d\d):(\d\d)", text).groups()
    return 60 * int(hours) + int(minutes)
