"""Scenarios beside the baseline, with intervals."""

import solara

from terminal_sim.ui.fields import FIELDS
from terminal_sim.ui.parts import Button, Choice, Download, Fault, Progress, Report, Upload
from terminal_sim.ui.workspace import Workspace
from terminal_sim.workspace.folder import zipped

LIVE = "/live"
"""No file can have this name."""


@solara.component
def CompareView(workspace: Workspace) -> None:
    player = workspace.player.value
    saved = workspace.comparison.value
    folder = saved and saved.folder
    options = {LIVE: "My changes in the live view"} if player.panels.peek().changes else {}
    options |= {name: name for name in workspace.scenarios}
    asked, set_asked = solara.use_state(list(options)[:1])
    replications, set_replications = solara.use_state(40)
    chosen = [name for name in asked if name in options]

    with solara.Div(classes=["view"]):
        with solara.Div(classes=["form"]):
            Choice(FIELDS["scenarios"], options, chosen, set_asked, multiple=True)
            Upload("Add a scenario file", ".yaml,.yml", workspace.add_scenario, multiple=True)
            with solara.Div(classes=["fields"]):
                solara.InputInt(
                    FIELDS["replications"], replications, set_replications, continuous_update=True
                )
                is_ready = chosen and not workspace.comparing.step.value
                Button(
                    "Start",
                    lambda: workspace.compare(chosen, replications),
                    is_main=True,
                    disabled=not is_ready,
                )
            Progress(workspace.comparing)
            Fault(workspace.comparing.error.value)
            for name, path in workspace.scenario_files.value.items():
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
