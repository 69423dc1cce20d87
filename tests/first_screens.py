"""What every kind of report must do: fit a phone and a sheet of paper, and open in plain words."""

import base64
import html
import re

from browser import CHROMIUM, chromium

from terminal_sim.report.executive_summary import read_executive_summary

PHONE_PX, A4_PX, A4_HEIGHT_PX = 390, 680, 1009
SMALLEST_TEXT_PX = 9.5
JARGON = r"ΔQ|noise floor|candidate|ensemble|\bprior\b|WAPE|replication|held-out|\bservers?\b|\bnan\b"

STICKING_OUT = """width => [...document.querySelectorAll("body *")]
    .filter(part => part.getBoundingClientRect().right > width + 1)
    .filter(part => matchMedia("print").matches || part.closest("header") || !part.closest(".scrolls"))
    .map(part => part.outerHTML.slice(0, 100))"""
PARTED_FROM_THEIR_TABLES = """([width, height]) => {
    // Columns of a sheet's size break by the same rules as pages do, and a script can see where.
    const size = {width: `${width}px`, height: `${height}px`, columnWidth: `${width}px`};
    Object.assign(document.body.style, size, {columnFill: "auto", columnGap: "0", margin: "0"});
    const sheetOf = part => Math.floor((part.getClientRects()[0].left + 1) / width);
    const pairs = [...document.querySelectorAll(".table")].map(table => {
        let first = table.querySelector(".caption, th");
        for (let above = table; (above = above.previousElementSibling)?.matches("h2, h3, h4, .lead"); )
            first = above;
        return [first, table.querySelector("td")];
    });
    const parted = new Set();
    for (let shift = 0; shift < height; shift += 40) {  // so that each heading comes to a sheet's foot
        document.querySelector("header").style.paddingTop = `${shift}px`;
        for (const [first, cell] of pairs) if (sheetOf(first) != sheetOf(cell)) parted.add(first.textContent);
    }
    return [...parted];
}"""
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


def parted_in_print(context, folder, style=""):
    """Returns the headings that can end a sheet of A4 while their table begins the next."""
    page = context.new_page()
    page.goto((folder / "report.html").as_uri())
    page.emulate_media(media="print")
    page.add_style_tag(content=style or " ")
    parted = page.evaluate(PARTED_FROM_THEIR_TABLES, [A4_PX, A4_HEIGHT_PX])
    page.close()
    return parted


def assert_no_picture_scrolls(folder):
    """Each has been drawn for a phone too."""
    assert '<picture class="scrolls"' not in (folder / "report.html").read_text()


def assert_fits_if_chromium(folder):
    """For a test that has other things to check, also on a machine without a browser."""
    if CHROMIUM:
        with chromium() as context:
            assert_fits(context, folder)
