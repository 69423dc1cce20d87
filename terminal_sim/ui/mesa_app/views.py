"""The app's views beside the plan: what is being run, two plots, and the queues."""

from collections.abc import Iterable
from functools import partial
from html import escape
from importlib.resources import files
from itertools import cycle

import numpy as np
import solara
from matplotlib.axes import Axes
from mesa.visualization import make_plot_component

from terminal_sim.domain.clock import local_time
from terminal_sim.model import STEP_S, TerminalModel
from terminal_sim.report.places import facility_names
from terminal_sim.ui.mesa_app.sliders import SliderModel, queue_column

STYLE = files("terminal_sim.ui.mesa_app").joinpath("views.css").read_text(encoding="utf-8")
LINE_COLOURS = ("#0072B2", "#009E73", "#D55E00", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's, which the colour-blind can tell apart."""
TICKS_MIN = (15, 30, 60, 120, 180, 360, 720)
MOST_TICKS = 7
DAY_MIN = 24 * 60


def status(model: SliderModel) -> solara.Element:
    """Returns the time, the totals so far, what this run changes, and how the queues stand."""
    ending = "" if model.running else " The run is over."
    changes = [model.began_with.description or model.began_with.name] if model.began_with.changes else []
    changes += model.sentences
    with solara.Column(gap="4px") as column:
        solara.Text(f"It is {model.now:%H:%M on %A %d %B}.{ending}", style={"font-size": "20px"})
        solara.Text(f"Passengers: {_totals(model)}.", classes=["totals"])
        solara.Text(" ".join(changes) or "Nothing is changed in this run.", classes=["changes"])
        solara.Text("After you change the scenario or a model parameter, press Reset.")
        solara.HTML("table", _queue_rows(model), classes=["queues"])
    return column


def notes(model: SliderModel) -> solara.Element:
    """Returns the scenario file that says what this run's sliders say, and the notices about the inputs."""
    with solara.Column(gap="4px") as column:
        if model.sentences:
            after = f", after {model.began_with.name}," if model.began_with.changes else ""
            solara.Text(f"With seed {model.seed}, this scenario file{after} gives the same run:")
            solara.HTML("pre", escape(model.scenario_file), classes=["scenario-file"])
        for notice in model.notices:
            solara.Text(notice)
    return column


def passenger_plot(model: SliderModel) -> solara.Element:
    """Returns Mesa's plot of those who are inside."""
    return _plot(model, ["inside"], "Passengers inside", legend=[])


def queue_plot(model: SliderModel) -> solara.Element:
    """Returns Mesa's plot of the queues' length at each kind of desk or lane."""
    kinds = list(dict.fromkeys(model.study.terminal.queue_kinds))
    return _plot(model, map(queue_column, kinds), "Passengers in queues", legend=kinds)


def _totals(model: TerminalModel) -> str:
    """Returns how many are inside now, and what has become of those on the period's flights."""
    terminal = model.study.terminal
    of_departures = ["boarded", "missed"] if terminal.has_departures else []
    of_arrivals = ["exited"] if terminal.has_arrivals else []
    totals = model.totals() | {"inside": model.datacollector.model_vars["inside"][-1]}
    return ", ".join(f"{totals[name]:,.0f} {name}" for name in ["inside", *of_departures, *of_arrivals])


def _queue_rows(model: TerminalModel) -> str:
    queues = model.queues()
    rows = [_row("th", ["Place", "Open", "Queueing", "Expected wait"])]
    terminal = model.study.terminal
    names = facility_names(terminal)
    for index in terminal.desks_and_lanes:
        facility = terminal.facilities[index].id
        name = names[facility]
        queue = queues.loc[facility]
        wait = f"{queue.wait_min:,.0f} min" if queue.servers else "closed"
        rows.append(_row("td", [name, f"{queue.servers:,.0f}", f"{queue.waiting:,.0f}", wait]))
    return "".join(rows)


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _plot(model: TerminalModel, columns: Iterable[str], title: str, legend: list[str]) -> solara.Element:
    colours = dict(zip(columns, cycle(LINE_COLOURS)))
    label = partial(_label, model=model, title=title, legend=legend)
    component, _ = make_plot_component(colours, post_process=label)
    return component(model)


def _label(axes: Axes, model: TerminalModel, title: str, legend: list[str]) -> None:
    """Titles a plot, and gives it the time of day in place of Mesa's steps."""
    axes.get_figure(root=True).set_size_inches(5.6, 2.2)  # type: ignore[union-attr]
    axes.set_title(title, loc="left")
    last_min = max(60, len(model.datacollector.model_vars["inside"]) - 1)
    axes.set(xlim=(0, last_min), ylim=(0, max(10, axes.get_ylim()[1])))
    below = axes.legend(legend, loc="upper left", bbox_to_anchor=(0, -0.12), ncols=3, frameon=False)
    for text in below.get_texts():
        text.set_parse_math(False)
    whole_days_min = DAY_MIN * np.ceil(last_min / MOST_TICKS / DAY_MIN)
    tick_min = next((tick for tick in TICKS_MIN if last_min / tick < MOST_TICKS), whole_days_min)
    ticks = np.arange(0, last_min + 1, tick_min)
    study = model.study
    times = [local_time(study.start_s + STEP_S * tick, study.terminal.timezone) for tick in ticks]
    pattern = "%H:%M" if tick_min < DAY_MIN else "%d %b"
    axes.xaxis.set_visible(False)
    axes.secondary_xaxis("bottom").set_xticks(ticks, [f"{time:{pattern}}" for time in times])
