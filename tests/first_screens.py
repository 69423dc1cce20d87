"""What every kind of report must do: fit a phone and a sheet of paper, and open in plain words."""

import base64
import html
import re

from browser import CHROMIUM, chromium

from terminal_sim.report.executive_summary import read_executive_summary

PHONE_PX, A4_PX = 390, 680
SMALLEST_TEXT_PX = 9.5
JARGON = r"ΔQ|noise floor|candidate|ensemble|\bprior\b|WAPE|replication|held-out|\bservers?\b|\bnan\b"

STICKING_OUT = """width => [...document.querySelectorAll("body *")]
    .filter(part => part.getBoundingClientRect().right > width + 1)
    .filter(part => matchMedia("print").matches || part.closest("header") || !part.closest(".scrolls"))
    .map(part => part.outerHTML.slice(0, 100))"""
PICTURES = "[...document.images].map(image => [image.currentSrc, image.width, image.naturalWidth])"


def image_in(address):
    return base64.b64decode(address.partition(",")[2]).decode()


def first_screen_of(folder):
    """Returns the text of a report's first screen, with that of its picture."""
    markup = re.search("<header.*</header>", (folder / "report.html").read_text(), re.DOTALL)[0]
    drawn = [image_in(address) for address in re.findall('src="(data:[^"]*)"', markup)]
    labels = [label for image in drawn for label in re.findall("<text[^>]*>([^<]*)", image)]
    return " ".join(html.unescape(" ".join([re.sub("<[^>]*>", " ", markup), *labels])).split())


def assert_opens_plainly(folder):
    """The first screen has the stored summary's one sentence and its key figures, a picture and no jargon."""
    summary, text = read_executive_summary(folder).summary, first_screen_of(folder)
    assert not re.search(r"\. [A-Z]", summary.answer)
    assert 3 <= len(summary.key_figures) <= 4
    parts = [
        *summary.warnings,
        summary.answer,
        *(own.label for own in summary.key_figures),
        summary.confidence,
    ]
    assert sorted(parts, key=text.rindex) == parts
    assert summary.confidence and summary.actions
    assert not re.findall(JARGON, " ".join([text, *summary.lines()]), re.IGNORECASE)
    markup = (folder / "report.html").read_text()
    assert markup.partition("</header>")[0].count("<figure") == 1
    assert "<script" not in markup


def assert_fits(context, folder):
    """Nothing is wider than a phone, unless it scrolls below the first screen, or wider than A4 in print."""
    page = context.new_page()
    page.set_viewport_size({"width": PHONE_PX, "height": 844})
    page.goto((folder / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_PX
    assert page.evaluate(STICKING_OUT, PHONE_PX) == []
    for address, shown_px, drawn_px in page.evaluate(PICTURES):
        if sizes := re.findall(r"font(?:-size)?: (?:\d+ )?([\d.]+)px[^>]*>[^<]+</text>", image_in(address)):
            assert max(map(float, sizes)) * 96 / 72 * shown_px / drawn_px >= SMALLEST_TEXT_PX
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_PX, "height": 1000})
    assert page.evaluate(STICKING_OUT, A4_PX) == []
    page.close()


def assert_fits_if_chromium(folder):
    """For a test that has other things to check, also on a machine without a browser."""
    if CHROMIUM:
        with chromium() as context:
            assert_fits(context, folder)
