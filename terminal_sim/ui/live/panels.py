"""What stands beside the plan: the figures, the heat maps, and the passenger who is followed."""

from collections.abc import Awaitable, Callable, Sequence

from nicegui import ui
from nicegui.elements.mixins.text_element import TextElement

from terminal_sim.report.words import ReportTable
from terminal_sim.ui.parts import box, button, details, text
from terminal_sim.workspace.live.figures import Figures
from terminal_sim.workspace.live.heat_map import HeatMap
from terminal_sim.workspace.live.story import NO_TABLE, Story

HOW_TO_FOLLOW = "Click someone on the plan, or go to the plan with the Tab key and press Enter."
VALUES = (
    "All values are in minutes. MAXQ's V is their liking for a place, less the walk and the wait. "
    "The walk to a desk or lane includes that from there to their journey's end. "
    "C is what they expect from the rest of the stage."
)


class Table(ui.element, component="live_table.js"):
    """It is hidden while it has no rows."""

    def __init__(self) -> None:
        super().__init__()
        self.show(NO_TABLE)

    def show(self, table: ReportTable) -> None:
        rows = [list(row) for row in table.rows]
        props = {"headers": list(table.headers), "rows": rows, "text_columns": table.text_columns}
        if any(self.props.get(name) != value for name, value in props.items()):
            self.props.update(props)
            self.update()


class _HeatMap(ui.element, component="live_heat_map.js"):
    def __init__(self, picture: dict[str, object]) -> None:
        super().__init__()
        self.props["picture"] = picture


class Totals:
    def __init__(self) -> None:
        self._tiles = box("tiles", "dl")
        self._sides = text("").classes("quiet sides")
        self._values: dict[str, TextElement] = {}

    def show(self, totals: dict[str, str], titles: Sequence[str]) -> None:
        if list(totals) != list(self._values):
            self._tiles.clear()
            self._values = {}
            for label in totals:
                with self._tiles, box():
                    text(label, "dt")
                    self._values[label] = text("", "dd")
        for label, value in totals.items():
            self._values[label].text = value
        self._sides.text = f"Where they differ: {' → '.join(titles)}" if len(titles) > 1 else ""


class Overview:
    def __init__(self) -> None:
        self._queues = Table()
        self._waits = Table()
        self._maps_box = box("stack")
        self._maps: list[tuple[HeatMap, ui.element, Table]] = []
        self.counts_fault = text("").classes("notice")
        with details("What this rests on"):
            self._notes = box(tag="ul")

    def show_figures(self, figures: Figures) -> None:
        self._queues.show(figures.queues)
        self._waits.show(figures.waits)

    def show_maps(self, maps: Sequence[tuple[HeatMap, dict[str, object]]]) -> None:
        self._maps_box.clear()
        self._maps = []
        with self._maps_box:
            for heat_map, picture in maps:
                with box() as frame:
                    _HeatMap(picture)
                self._maps.append((heat_map, frame, Table()))

    def show_time(self, time_s: int) -> None:
        for heat_map, frame, latest in self._maps:
            bins = heat_map.bins
            share = (time_s - bins.start_s) / (bins.end_s - bins.start_s)
            frame.style(f"--share-played: {min(max(share, 0), 1):.2%}")
            latest.show(heat_map.latest(time_s) or NO_TABLE)

    def show_notes(self, sentences: Sequence[str]) -> None:
        self._notes.clear()
        with self._notes:
            for sentence in sentences:
                text(sentence, "li")


class Follow:
    """Has room for a story for each side of the view."""

    def __init__(
        self, follow_newest: Callable[[], Awaitable[None]], stop: Callable[[], Awaitable[None]]
    ) -> None:
        self._hint = text("").props("role=status")
        with box("actions"):
            button("Follow the newest", follow_newest)
            self._stop = button("Stop following", stop)
        self._stories = [_Story(), _Story()]
        self.show([], [])

    def say(self, words: str) -> None:
        self._hint.text = words

    def show(self, stories: Sequence[Story], titles: Sequence[str]) -> None:
        """Shows the run with the changes first."""
        self.say("" if stories else HOW_TO_FOLLOW)
        self._stop.visible = bool(stories)
        for side, element in enumerate(self._stories, start=1):
            element.visible = side <= len(stories)
            if element.visible:
                element.show(stories[-side], titles[-side] if len(stories) > 1 else "")


class _Story(ui.element):
    def __init__(self) -> None:
        super().__init__("section")
        with self.classes("stack story"):
            self._heading = text("", "h3")
            self._traits = text("").classes("quiet")
            self._doing = text("")
            self._choice = text("").classes("choice")
            self._route = Table()
            with details("The numbers behind the choice") as self._numbers:
                self._values = Table()
                text(VALUES).classes("quiet")
                self._tastes = Table()

    def show(self, story: Story, title: str) -> None:
        self._heading.text = ": ".join(filter(None, [title, story.heading]))
        self._traits.text = story.traits
        self._doing.text = story.doing
        self._choice.text = story.choice
        self._route.show(story.route)
        self._numbers.visible = bool(story.values.rows)
        self._values.show(story.values)
        self._tastes.show(story.tastes)
