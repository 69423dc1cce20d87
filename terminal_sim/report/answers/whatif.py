"""The report of a what-if: of one scenario, of several, or of options that are ranked."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

import pandas as pd

from terminal_sim.domain.study import Study
from terminal_sim.planning.options.ranking import Ranking
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report import (
    connections,
    maps,
    prediction_basis,
    run_tables,
    trust,
    whatif_findings,
    whatif_flips,
    whatif_options,
)
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Illustration, Report, Result, Section, Tables
from terminal_sim.report.effects.effect import WEIGHTS, Effect
from terminal_sim.report.effects.ordering import effects_of, headline, main_effects
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.folder import scenario_folders
from terminal_sim.report.key_figures import usual_figures
from terminal_sim.report.places import of_reported_waits
from terminal_sim.report.run_findings import left_out, who_came
from terminal_sim.report.whatif_plots import BANDS, Shown, cost_and_service, main_picture, panel
from terminal_sim.report.words import listed

MOST_ACTIONS = 4
MOST_IN_PICTURE = 2
MOST_PANELS = 3


class WhatIfReport(Report[WhatIf]):
    """`truth` is the same comparison made with the demo's hidden preferences."""

    title = "What if"

    def __init__(self, result: WhatIf, truth: WhatIf | None = None) -> None:
        super().__init__(result)
        self.truth = truth

    @property
    def study(self) -> Study:
        return self.result.baseline.study

    @cached_property
    def effects(self) -> dict[str, list[Effect]]:
        """Each scenario's effects. The scenario with the largest comes first, or else the best option."""
        found = {name: effects_of(self.result, name) for name in self.result.scenarios}
        if ranking := self.result.ranking:
            return {name: found[name] for name in ranking.options["option"] if name in found}
        return dict(sorted(found.items(), key=lambda pair: -pair[1][0].weight if pair[1] else 0))

    def summarise(self) -> ExecutiveSummary:
        whatif = self.result
        baseline = whatif.baseline
        preferences = baseline.preferences
        passengers = f"Of the baseline's {baseline.totals['passengers']:,.0f} passengers"
        by_scenario = [whatif_findings.of_scenario(whatif, *pair) for pair in self.effects.items()]
        findings = by_scenario[0] if len(by_scenario) == 1 else list(map(" ".join, by_scenario))
        caveats = [
            *trust.caveats(baseline, has_varied_days=True),
            of_reported_waits(self.study.terminal),
            *left_out(baseline, *whatif.runs.values()),
        ]
        summary = ExecutiveSummary(
            question=self._question(),
            warnings=preferences.warnings,
            answer=self._answer(),
            key_figures=self._key_figures(),
            confidence=trust.confidence(len(baseline.replications), preferences),
            actions=tuple(self._actions()),
            caveats=tuple(filter(None, caveats)),
            would_change=tuple(filter(None, map(self._of_capacity, self.effects))),
            findings=tuple(filter(None, [*findings, who_came(baseline, passengers)])),
        )
        if whatif.ranking:
            return whatif_options.recommending(summary, whatif, whatif.ranking, self.effects)
        return summary

    def picture(self) -> Illustration:
        if self._in_picture:
            return main_picture(self.result, self._in_picture, self.truth)
        ranking = self.result.ranking
        run = self.result.runs[ranking.recommended if ranking else next(iter(self.effects))]
        return maps.wait_map(run) or maps.level_of_service_plan(run)

    def details(self) -> list[Section]:
        ranking = self.result.ranking
        options = [whatif_options.side_by_side(ranking, cost_and_service(ranking))] if ranking else []
        return [*options, *_flips(ranking), *map(self._of_scenario, self.effects)]

    def appendix(self) -> list[Section]:
        pairs = (
            f"Each scenario and the baseline, which is the terminal without it, had "
            f"{len(self.result.baseline.replications):,} replications, in pairs with the same passengers. "
            "The range of a difference holds nine in ten of those pairs. A peak is each replication's own, "
            "averaged, and so can lie a little above the line of a plot. A line of waits has a gap where "
            "hardly anyone joins the queue."
        )
        ranking = self.result.ranking
        rule = [whatif_options.told_apart(ranking)] if ranking else []
        return [Section("How the scenarios were compared", [pairs, WEIGHTS]), *rule, trust.TERMS]

    def basis(self) -> list[Row]:
        preferences = self.result.baseline.preferences
        return prediction_basis.of_prediction(self.study, preferences, self.scenario_rows())

    def scenario_rows(self) -> list[Row]:
        """Returns the rows of the basis that say what each scenario changes."""
        whatif = self.result
        runs = [whatif.runs[name] for name in whatif.scenarios]
        rows = [prediction_basis.of_scenario(run.scenario, run.study) for run in runs]
        if whatif.ranking and whatif.ranking.base.changes:
            _, status, detail = prediction_basis.of_scenario(whatif.ranking.base, self.study)
            rows.insert(0, ("Base of every option", status, detail))
        return rows

    def figures(self) -> dict[str, Any]:
        whatif = self.result
        baseline = whatif.baseline
        asked = [run.scenario for run in whatif.runs.values()]
        figures = baseline.settings | prediction_basis.made_by(baseline.preferences, asked)
        if ranking := whatif.ranking:
            figures |= whatif_options.figures(ranking)
            if ranking.base.changes:
                figures["inputs"][f"base {ranking.base.name}"] = ranking.base.sha256
        scenarios = {name: whatif.figures(name).loc[WHOLE].to_dict("index") for name in whatif.scenarios}
        return figures | {"scenarios": scenarios}

    def tables(self) -> Tables:
        whatif = self.result
        options = whatif_options.tables(whatif.ranking) if whatif.ranking else {}
        sensitivity = {"sensitivity": whatif.sensitivity} if len(whatif.sensitivity) else {}
        return {**options, "comparison": whatif.comparison, **sensitivity}

    def sheets(self) -> Tables:
        """Returns the tables, and each of a run's tables for all scenarios together."""
        by_run = {name: run_tables.for_planners(run) for name, run in self.result.runs.items()}
        sheets = dict(self.tables())
        for table in by_run["baseline"]:
            by_scenario = {name: own[table] for name, own in by_run.items()}
            sheets[table] = pd.concat(by_scenario, names=["scenario"]).reset_index(0)
        return sheets

    def parts(self) -> Mapping[str, Result]:
        folders = scenario_folders(self.result.runs)
        return {folders[name]: run for name, run in self.result.runs.items()}

    @cached_property
    def leading(self) -> list[Shown]:
        """The effects that matter: each scenario's largest, then each one's second, and so on."""
        ranking = self.result.ranking
        names = [name for name in self.effects if not ranking or name == ranking.recommended]
        by_scenario = [[Shown(name, own) for own in main_effects(self.effects[name])] for name in names]
        return list(filter(None, chain.from_iterable(zip_longest(*by_scenario))))

    @property
    def _in_picture(self) -> list[Shown]:
        """The first effects, of which one with a place comes before missed flights, which have none."""
        return sorted(self.leading[:MOST_IN_PICTURE], key=lambda shown: not shown.effect.area)

    def _question(self) -> str:
        if len(self.effects) > 1:
            return f"What changes with {listed([f'{name!r}' for name in self.result.scenarios], 'or')}?"
        [name] = self.effects
        description = self.result.runs[name].scenario.description.rstrip(".")
        return f"What changes with '{name}'?{f' {description}.' if description else ''}"

    def _answer(self) -> str:
        name, effects = next(iter(self.effects.items()))
        if len(self.effects) == 1:
            return f"With '{name}', {headline(effects)}."
        if not effects:
            return f"With each of the {len(self.effects)} scenarios, {headline(effects)}."
        return f"Of the {len(self.effects)} scenarios, '{name}' changes most: {headline(effects)}."

    def _key_figures(self) -> tuple[KeyFigure, ...]:
        def labelled(name: str, figure: KeyFigure) -> KeyFigure:
            if len(self.effects) == 1:
                return figure
            return figure.model_copy(update={"label": f"{figure.label}, with '{name}'"})

        first = next(iter(self.effects))
        usual = usual_figures(self.result.runs[first], self.result.baseline)
        figures = (labelled(name, effect.figure) for name, effect in self.leading)
        return first_few(figures, (labelled(first, figure) for figure in usual))

    def _actions(self) -> Iterator[str]:
        for name, effects in self.effects.items():
            actions = [effect.action for effect in main_effects(effects) if effect.action]
            actions = list(dict.fromkeys(actions))[:MOST_ACTIONS] or ["The change calls for no measures."]
            if len(self.effects) == 1:
                yield from actions
            else:
                yield f"For '{name}': {' '.join(actions)}"

    def _of_capacity(self, name: str) -> str:
        """Says what other capacities would do. Of several scenarios, only the first is worth the words."""
        if name != next(iter(self.effects)):
            return ""
        sentences = whatif_findings.of_other_capacities(self.result, name)
        return f"For '{name}': {sentences}" if sentences and len(self.effects) > 1 else sentences

    def _of_scenario(self, name: str) -> Section:
        whatif = self.result
        run = whatif.runs[name]
        shown = [Shown(name, effect) for effect in main_effects(self.effects[name])]
        shown = [own for own in shown[:MOST_PANELS] if own not in self._in_picture]
        panels = [panel(whatif, own, self.truth) for own in shown]
        has_bands = any(own.effect.area for own in shown)
        changes = Section(
            "What changes",
            [f"The baseline is the same period without the scenario. {BANDS if has_bands else ''}"],
            panels,
            [
                whatif_findings.differences(whatif, name, self.truth),
                connections.table(run, whatif.baseline),
                run_tables.missed(run),
            ],
        )
        waits = Section(
            "Waits with the scenario",
            pictures=[maps.wait_map(run)],
            tables=[
                run_tables.queues(run),
                *run_tables.of_arrivals(run),
                run_tables.by_capacity(run, whatif_findings.sensitivity_of(whatif, name)),
            ],
        )
        space = Section(
            "Level of Service with the scenario",
            pictures=[maps.level_of_service_plan(run, whatif.baseline)],
            tables=[run_tables.crowding(run, whatif.baseline)],
        )
        return Section(f"The scenario '{name}'", subsections=[changes, waits, space])


def _flips(ranking: Ranking | None) -> list[Section]:
    return [whatif_flips.what_would_change(ranking.flips)] if ranking and ranking.flips else []


REPORT = WhatIfReport
