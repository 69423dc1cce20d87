"""Scenarios beside the baseline, with intervals."""

import solara

from terminal_sim.app.desk import Desk
from terminal_sim.app.folder import zipped
from terminal_sim.app.parts import Button, Choice, Download, Fault, Progress, Report, Upload

LIVE = "/live"
"""No file can have this name."""


@solara.component
def CompareView(desk: Desk) -> None:
    player, saved = desk.player.value, desk.comparison.value
    folder = saved and saved.folder
    options = {LIVE: "My changes in the live view"} if player.panels.peek().changes else {}
    options |= {name: name for name in desk.scenarios}
    asked, set_asked = solara.use_state(list(options)[:1])
    replications, set_replications = solara.use_state(40)
    chosen = [name for name in asked if name in options]

    with solara.Div(classes=["view"]):
        with solara.Div(classes=["form"]):
            Choice("Scenarios to compare", options, chosen, set_asked, multiple=True)
            Upload("Add a scenario file", ".yaml,.yml", desk.add_scenario, multiple=True)
            with solara.Div(classes=["fields"]):
                solara.InputInt("Replications", replications, set_replications, continuous_update=True)
                is_ready = chosen and not desk.comparing.step.value
                Button(
                    "Start", lambda: desk.compare(chosen, replications), is_main=True, disabled=not is_ready
                )
            Progress(desk.comparing)
            Fault(desk.comparing.error.value)
            for name, path in desk.scenario_files.value.items():
                if name in chosen:
                    Download(f"Download {path.name}", path.name, path.read_bytes)
            if saved and saved.loaded.inputs != player.loaded.inputs:
                solara.Warning("This report was made before the inputs changed.", dense=True, icon=False)
            if folder:
                Download("Download the report", "report.html", (folder / "report.html").read_bytes)
                Download("Download the workbook", "results.xlsx", (folder / "results.xlsx").read_bytes)
                Download("Download every table", "comparison.zip", lambda: zipped(folder))
        if folder:
            Report(folder, "Comparison report")
