"""Frames a second in headless Chromium, while the live view plays with at least 5,000 passengers inside.

uv run python benchmarks/page.py [STUDY and the other arguments of `serve`]

By default the study is the bundled bwi with three times its passengers. A frame counts only if the browser
gets to paint it and its picture is of a new moment. The exit status is 1 if any case has fewer than 30.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from terminal_sim.io.bundled import folder_of

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import chromium
from planner_page import LAPTOP, PROJECTOR, Planner, served
from playwright.sync_api import expect

CROWD = 5_000
GOAL = 30
LONGEST_S = 15
CASES = {
    "Laptop": (LAPTOP, "Nothing"),
    "Projector": (PROJECTOR, "Nothing"),
    "Projector, side by side": (PROJECTOR, "Without my changes"),
}
RECORD = """([crowd, longestMs]) => new Promise((resolve) => {
    const canvases = [...document.querySelectorAll("canvas")];
    const frames = [];
    let shown = canvases[0].dataset.time;
    const look = (nowMs) => {
        const people = canvases.map((canvas) => Number(canvas.ariaLabel.match(/drawn: (\\d+)/)[1]));
        if (people.at(-1) < crowd || nowMs - frames[0]?.[0] > longestMs) return resolve(frames);
        if (canvases[0].dataset.time !== shown) {
            shown = canvases[0].dataset.time;
            frames.push([nowMs, Number(shown), people.reduce((sum, own) => sum + own)]);
        }
        requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
})"""


def crowded_study(folder: Path) -> list[object]:
    """Returns the arguments for a copy of the bundled bwi with more passengers."""
    study = shutil.copytree(folder_of("bwi"), folder / "bwi")
    (study / "scenarios/crowded.yaml").write_text("changes: [{grow: 200%}]\n")
    return [study, "--scenario", "crowded"]


def people_at(tab: Planner, time_s: int) -> int:
    """Moves the clock, and returns how many are then drawn."""
    plan = tab.page.locator(".stage[aria-busy=false] canvas").last
    tab.field("Time").fill(str(time_s))
    expect(plan).to_have_attribute("data-time", str(time_s))
    return int(re.findall(r"drawn: (\d+)", plan.get_attribute("aria-label"))[0])


def first_crowd_s(tab: Planner) -> int:
    slider = tab.field("Time")
    expect(slider).to_be_enabled()
    for time_s in range(int(slider.get_attribute("min")), int(slider.get_attribute("max")), 1800):
        if people_at(tab, time_s) >= CROWD:
            return time_s
    sys.exit(f"The study never has {CROWD:,} passengers inside.")


def played(tab: Planner, start_s: int) -> dict[str, float]:
    """Plays at the usual speed, until the crowd has gone or the time is up."""
    people_at(tab, start_s)
    tab.press("Play")
    frames = pd.DataFrame(tab.page.evaluate(RECORD, [CROWD, 1000 * LONGEST_S]), columns=["ms", "s", "people"])
    tab.press("Pause")
    took_s = (frames.ms.iloc[-1] - frames.ms.iloc[0]) / 1000
    return {
        "fewest drawn": frames.people.min(),
        "most drawn": frames.people.max(),
        "seconds": took_s,
        "frames a second": (len(frames) - 1) / took_s,
        "99% of frames within, ms": frames.ms.diff().quantile(0.99),
        "minutes a second": (frames.s.iloc[-1] - frames.s.iloc[0]) / 60 / took_s,
    }


with tempfile.TemporaryDirectory() as name:
    arguments = sys.argv[1:] or crowded_study(Path(name))
    with served(Path(name), *arguments) as address, chromium() as browser, Planner(browser, address) as tab:
        tab.go_to("Live")
        start_s = first_crowd_s(tab)
        rows = {}
        for case, (size, beside) in CASES.items():
            tab.page.set_viewport_size(size)
            tab.choose("Side by side with", beside)
            expect(tab.page.locator(".stage[aria-busy=false] canvas")).to_have_count(
                1 + (beside != "Nothing")
            )
            rows[case] = played(tab, start_s)

table = pd.DataFrame.from_dict(rows, orient="index")
print(table.round(1).to_string())
sys.exit(int(table["frames a second"].min() < GOAL))
