"""The harm of some works, drawn."""

import math

from matplotlib import dates
from matplotlib.figure import Figure

from terminal_sim.planning.works.works import Works
from terminal_sim.report.drawing import BLUE, GREY, ORANGE, embedded, figure


@embedded
def harm_by_day(answer: Works) -> Figure:
    by_scenario = answer.days.groupby("scenario", sort=False)
    season = [*answer.days["date"], *answer.barred]
    first, last = dates.date2num([min(season), max(season)])
    drawn = figure(0.6 + 2.2 * len(by_scenario))
    for number, (name, days) in enumerate(by_scenario, 1):
        title = f"Further passengers over the target on each day, with {name}"
        axes = drawn.add_subplot(len(by_scenario), 1, number, title=title)
        for is_chosen, colour, label in ((True, ORANGE, "The best weeks"), (False, BLUE, "Other days")):
            own = days[days["is_chosen"] == is_chosen]
            if len(own):
                axes.bar(
                    dates.date2num(list(own["date"])),
                    own["passengers_over_target"],
                    color=colour,
                    label=label,
                )
        for count, day in enumerate(dates.date2num(list(answer.barred))):
            label = "" if count else "Blackout"
            axes.axvspan(day - 0.5, day + 0.5, color=GREY, alpha=0.3, linewidth=0, label=label)
        axes.set_xlim(first - 1, last + 1)
        axes.set_ylim(top=max(1, axes.get_ylim()[1]))
        axes.set_xticks(range(int(first), int(last) + 1, 7 * math.ceil((last - first + 1) / 70)))
        axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return drawn
