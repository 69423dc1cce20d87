"""Frames a second in headless Chromium, while the live view plays with at least 5,000 passengers inside.

uv run python benchmarks/page.py [STUDY and the other arguments of `serve`]

By default the study is the bundled bwi with 160% more passengers. A frame counts only if the browser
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
PLAYED_S = 12
CASES = {
    "Laptop": (LAPTOP, "Nothing"),
    "Projector": (PROJECTOR, "Nothing"),
    "Projector, side by side": (PROJECTOR, "Without my changes"),
}
RECORD = """(longestMs) => new Promise((resolve) => {
    const canvas = [...document.querySelectorAll("canvas")].at(-1);
    const untilMs = performance.now() + longestMs;
    const frames = [];
    const look = (nowMs) => {
        const timeS = Number(canvas.dataset.time);
        const people = Number(canvas.ariaLabel.match(/drawn: (\\d+)/)[1]);
        if (timeS !== frames.at(-1)?.[1]) frames.push([nowMs, timeS, people]);
        nowMs < untilMs ? requestAnimationFrame(look) : resolve(frames);
    };
    requestAnimationFrame(look);
})"""


def crowded_study(folder: Path) -> list[object]:
    """Returns the arguments for a copy of the bundled bwi with more passengers."""
    study = shutil.copytree(folder_of("bwi"), folder / "bwi")
    (study / "scenarios/crowded.yaml").write_text("changes: [{grow: 160%}]\n")
    return [study, "--scenario", "crowded"]


def people_at(tab: Planner, time_s: int) -> int:
    """Moves the clock, and returns how many are then drawn."""
    plan = tab.page.locator(".stage[aria-busy=false] canvas").last
    tab.field("Time").fill(str(time_s))
    expect(plan).to_have_attribute("data-time", str(time_s))
    return int(re.findall(r"drawn: (\d+)", plan.get_attribute("aria-label"))[0])


def peak_s(tab: Planner) -> int:
    """Returns the half hour at which most are inside."""
    slider = tab.field("Time")
    expect(slider).to_be_enabled()
    times_s = range(int(slider.get_attribute("min")) + 1800, int(slider.get_attribute("max")), 1800)
    people, time_s = max((people_at(tab, time_s), time_s) for time_s in times_s)
    if people < CROWD:
        sys.exit(f"The study has at most {people:,} passengers inside.")
    return time_s


def browser_cpu_s(tab: Planner) -> float:
    """Returns the CPU time of all of Chromium's processes, which a busy machine does not distort."""
    processes = tab.page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return sum(process["cpuTime"] for process in processes["processInfo"])


def played(tab: Planner, start_s: int) -> dict[str, float]:
    """Plays for a while at the usual speed, and returns the figures of the frames with a crowd."""
    people_at(tab, start_s)
    tab.press("Play")
    cpu_before_s = browser_cpu_s(tab)
    frames = pd.DataFrame(tab.page.evaluate(RECORD, 1000 * PLAYED_S), columns=["ms", "time_s", "people"])
    cpu_s = browser_cpu_s(tab) - cpu_before_s
    tab.press("Pause")
    steps = frames.diff()[frames.people >= CROWD].dropna()
    took_s = steps.ms.sum() / 1000
    return {
        "fewest inside": frames.people[steps.index].min(),
        "most inside": frames.people.max(),
        "seconds": took_s,
        "frames a second": len(steps) / took_s,
        "99% of frames within, ms": steps.ms.quantile(0.99),
        "CPU a frame, ms": 1000 * cpu_s / len(frames),
        "minutes a second": steps.time_s.sum() / 60 / took_s,
    }


with tempfile.TemporaryDirectory() as name:
    arguments = sys.argv[1:] or crowded_study(Path(name))
    with served(Path(name), *arguments) as address, chromium() as browser, Planner(browser, address) as tab:
        tab.go_to("Live")
        start_s = peak_s(tab) - 1800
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
