"""The planner's page in a real Chromium, by the names that a user sees."""

import re
from contextlib import contextmanager
from urllib.parse import urlsplit

from browser import serving
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}
LAPTOP = {"width": 1366, "height": 650}
PROJECTOR = {"width": 1920, "height": 1080}


@contextmanager
def served(folder, *arguments, port=0):
    """Yields the page's address. Its studies and its log lie in the folder."""
    log = folder / "server.log"
    options = ("--studies", folder / "studies", "--port", port, "--no-open")
    with serving(log, "serve", *arguments, *options) as address:
        yield address
    said = log.read_text()
    assert "OUTWARD" not in said and "Traceback" not in said, said


class Planner:
    """One tab. When it is closed, it checks that it had no fault and asked nothing of another machine."""

    def __init__(self, context, address, size=LAPTOP):
        self.page = context.new_page()
        self.address = address
        self.requests = []
        self.faults = []
        self.page.set_viewport_size(size)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", lambda socket: self.requests.append(socket.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("response", lambda response: response.status >= 400 and self.faults.append(response.url))
        self.page.goto(address)
        self.wait()
        self.main = self.page.locator("#main")
        self.fault = self.page.locator(".fault:not(:empty)")

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self.page.close()
        if kind is None:
            assert self.faults == []
            hosts = {urlsplit(url).netloc for url in self.requests if not url.startswith(("blob:", "data:"))}
            assert hosts == {urlsplit(self.address).netloc}

    def wait(self):
        """Waits until the screen has been drawn."""
        self.page.locator("#main[data-ready]").wait_for(state="attached")

    @contextmanager
    def moving_on(self):
        """Waits for the screen to which the block's action leads."""
        with self.page.expect_navigation():
            yield
        self.wait()

    def go_to(self, screen):
        with self.moving_on():
            self.page.get_by_role("navigation", name="Screens").get_by_role("link", name=screen).click()

    def follow(self, link):
        with self.moving_on():
            self.main.get_by_role("link", name=link).first.click()

    def reload(self):
        self.page.reload()
        self.wait()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def type(self, label, text):
        self.field(label).fill(str(text))

    def select(self, label):
        """Returns the whole of a field with a list, which shows what is chosen."""
        own_label = self.page.locator(".q-field__label", has_text=re.compile(f"^{re.escape(label)}$"))
        return self.page.locator(".q-select:visible").filter(has=own_label)

    def choose(self, label, *options):
        self.page.bring_to_front()
        self.select(label).locator(".q-select__dropdown-icon").click()
        for option in options:
            self.page.get_by_role("option", name=option).first.click()
        if self.select(label).evaluate("field => field.classList.contains('q-select--multiple')"):
            self.page.keyboard.press("Escape")
        expect(self.page.get_by_role("listbox")).to_have_count(0)

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).click()

    def upload(self, button, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files(paths)

    def download(self, button, folder):
        with self.page.expect_download() as started:
            self.press(button)
        path = folder / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def shows(self, text):
        expect(self.main).to_contain_text(text, use_inner_text=True)

    def is_too_wide(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
