"""Frames a second in headless Chromium, hour by hour, while a study plays through at the page's own speed.

uv run python benchmarks/page.py [STUDY and the other arguments of `serve`]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import Tab, chromium, serving

RECORD = """() => {
    window.drawn = [];
    let last = "";
    const look = (now) => {  // a frame counts only if the browser gets to paint it
        const clock = document.querySelector(".clock").textContent;
        const inside = document.querySelector("[data-total=inside]").textContent.replace(",", "");
        if (clock !== last) drawn.push([now / 1000, clock.slice(0, 19), +inside]);
        last = clock;
        requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
}"""

arguments = ["serve", *(sys.argv[1:] or ["bwi"]), "--port", "0", "--no-open"]
with (
    tempfile.TemporaryDirectory() as folder,
    serving(Path(folder, "log"), *arguments) as address,
    chromium() as browser,
):
    tab = Tab(browser, address)
    tab.press("Play")
    tab.page.evaluate(RECORD)
    while "over" not in (clock := tab.clock.inner_text()):
        print(clock, file=sys.stderr, flush=True)
        tab.page.wait_for_timeout(10_000)
    frames = pd.DataFrame(tab.page.evaluate("drawn"), columns=["at_s", "clock", "inside"])

frames["took_s"] = frames["at_s"].diff()
hours = frames.dropna().groupby(frames["clock"].str[:13], sort=False)
table = {"inside": hours["inside"].mean(), "frames a second": 1 / hours["took_s"].mean()}
print(pd.DataFrame(table | {"seconds": hours["took_s"].sum()})[hours.size() > 20].round(1).to_string())
crowded = frames.query("inside >= 2000")["took_s"]
print(f"With 2,000 or more inside: {1 / crowded.mean():.1f} frames a second, over {len(crowded):,} frames")
