"""Scenarios as the page's forms make and edit them."""

import shutil
from typing import get_args

import pytest
import yaml
from pydantic import BaseModel

import terminal_sim as ts
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.yaml_text import with_values
from terminal_sim.scenarios.changes import BY_WORD
from terminal_sim.scenarios.scenario import ScenarioFile
from terminal_sim.workspace.scenarios import files
from terminal_sim.workspace.scenarios.editing import Editor, add_uploads, summaries
from terminal_sim.workspace.scenarios.fields import Rows
from terminal_sim.workspace.scenarios.forms import DETAILS, FORMS, form_of
from terminal_sim.workspace.workspace import Workspace

BY_HAND = """\
# Agreed with operations.
description: Works  # for the board

changes:
    # The scanners.
    - {limit: Security, servers: 3, from: "05:00", to: 10:00}   # two lanes
    # The fog.
    - delay: all    # also arrivals
      minutes: 030
      from: '06:00'  # sunrise
    - cancel: XA 111

# The end.
"""
EVERY_KIND = """\
changes:
  - {close: [Cafe, kind shop], from: "2026-03-14 06:00", to: "2026-03-14 08:00"}
  - {open: Security, servers: 6, keep_hours: yes, from: "22:00", to: "02:00"}
  - {resize: Desks, servers: 12}
  - {limit: [Security, Fast track], each: 4}
  - {limit: security, servers: 4}
  - {service: Booths, factor: 1.125, for: [visitor, not citizen and connecting]}
  - {service: Desks, service_s: 1e2}
  - {change_facility: E-gates, only_for: [], priority_for: assisted, rejects: 0.15}
  - {close_link: [Gates A, Lounge]}
  - {delay: XA*, minutes: 90, announced: "03:10", from: "06:00"}
  - {cancel: XA 111}
  - {move: zone A, gate: C12, zone: A, use: Desks}
  - {grow: -2.5%, flights: departures}
  - {show_up_earlier_min: -20}
  - {share: {visitor: 60%, business: 0.1}}
  - {bags_later_min: 15}
  - {deboarding: {by: bus, bus_passengers: 50}}
  - add_flight: {flight: XI 901, std: "07:10", seats: 220, zone: B, international: true, load_factor: 90%}
  - add_area: {id: West, inside: Hall, outline: [[-3, 2], [2, 2], [2, 9.5]], waits_include_deboarding: 0}
  - add_link: {from: Hall, to: West, length_m: 60}
  - add_link: {from: West, to: Lounge, length_m: 60, one_way: true}
  - add_facility:
      area: West
      kind: security
      servers: 2
      service_s: unknown
      open: [{from: "04:00", to: "09:00"}, {from: "09:00", to: "12:00", servers: 1}]
      service_factor: {visitor: 2}
      pace: {by_weekday: [1, 1, 1, 1, 1, 1.2, 1.25], variation: {day_sd: 0.1}}
"""


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(BUNDLED / "regional", tmp_path / "study", ignore=shutil.ignore_patterns("scenarios"))
    return Workspace(tmp_path / "study")


def editor_of(workspace, written=files.EMPTY, name="mine"):
    return Editor(workspace, files.add_upload(workspace, f"{name}.yaml", written.encode()).name)


def ids(editor):
    return files.change_ids(editor.summary().changes)


def add(editor, kind, entries):
    editor.store_change(FORMS[kind], FORMS[kind].entries({}) | entries)


def edit(editor, index, entries):
    change_id = ids(editor)[index]
    form = form_of(editor.change(change_id))
    editor.store_change(form, form.entries(editor.change(change_id)) | entries, change_id)


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for part in get_args(annotation) for model in models_in(part)]


def keys_of_schema(model):
    for name, field in model.model_fields.items():
        key = field.alias or name
        inner = [f"{key}/{own}" for model in models_in(field.annotation) for own in keys_of_schema(model)]
        yield from inner or [key]


def keys_of_form(form):
    for field in form.all_fields:
        has_columns = isinstance(field, Rows) and not field.is_mapping
        yield from [f"{field.key}/{column.key}" for column in field.columns] if has_columns else [field.key]


@pytest.mark.parametrize("word", BY_WORD)
def test_each_kind_of_change_has_a_form_with_a_field_for_each_key(word):
    written_for_total = {"servers"} if word == "limit" else set()
    assert set(keys_of_form(FORMS[word])) | written_for_total == set(keys_of_schema(BY_WORD[word]))


def test_all_else_in_a_file_has_a_field():
    assert {*keys_of_form(DETAILS), "format", "changes"} == set(keys_of_schema(ScenarioFile))


def test_each_change_entered_anew_from_what_its_form_shows_means_the_same(workspace):
    changes = yaml.load(EVERY_KIND, yaml.BaseLoader)["changes"]
    assert {word for change in changes for word in change} >= set(BY_WORD)
    assert editor_of(workspace, EVERY_KIND).summary().faults == []
    for change in changes:
        form = form_of(change)
        entries = form.entries(change)
        assert form.unknown_keys(change) == []
        assert form.change(entries, change, workspace.terminal()) == change
        entered = form.change(entries, {}, workspace.terminal())
        original, new = ScenarioFile.model_validate({"changes": [change, entered]}).changes
        assert vars(new) == vars(original)


def test_closing_two_of_five_lanes_leaves_three_for_the_commands(workspace):
    editor = editor_of(workspace)
    add(editor, "close-some", {"limit": "Security", "closed": "2", "from": "5", "to": "0900"})
    line = '  - {limit: Security, servers: 3, from: "05:00", to: "09:00"}'
    assert editor.scenario.text() == f"format: 1\nchanges:\n{line}\n"
    assert ts.load_study(workspace.folder).scenario("mine").changes[0].change.most == 3
    assert editor.summary().review.notices == ()


def test_a_closure_that_shuts_another_number_than_was_entered_is_pointed_out(workspace):
    editor = editor_of(workspace)  # from 09:00, four of Security's five lanes are open
    add(editor, "close-some", {"limit": "Security", "closed": "1", "from": "10:00", "to": "12:00"})
    add(editor, "close-some", {"limit": "Security", "closed": "2", "from": "13:00", "to": "14:00"})
    add(editor, "resize", {"resize": ["Desks"], "servers": "13"})
    add(editor, "close-some", {"limit": "Desks", "closed": "2", "to": "9"})  # of the terminal's ten
    assert editor.summary().review.notices == (
        "Change 1 changes nothing, since at most 4 are open then anyway.",
        "Change 2 closes at most 1 more, since at most 4 are open then anyway.",
        "Change 4 closes up to 5, since up to 13 would be open then.",
    )


@pytest.mark.parametrize(
    ("kind", "entries", "error"),
    [
        ("close-some", {"limit": "Security", "closed": "6"}, "How many close: .* at most the 5 that it has"),
        ("close-some", {"limit": "Security", "closed": " "}, "How many close: Fill this in"),
        ("close", {"close": ["Cafe"], "from": "25"}, "From: '25' is not a time"),
        ("close", {"close": ["Cafe"], "from": "6", "to": "6"}, "“From” and “Until” are the same"),
        ("delay", {"delay": ["all"], "minutes": "2000"}, "Delay: This must be less than or equal to 1440"),
        ("cancel", {"cancel/typed": "ZZ 1"}, "'ZZ 1' is no flight in the period"),
        ("cancel", {"cancel": ["all"]}, "leaves no flight"),
        ("limit", {"limit": ["Security"], "total": "2", "each": "1"}, "either “Most open in all” or"),
        ("close_link", {"close_link": "Lounge\tPassport"}, "have no way to their gate"),
        ("deboarding", {}, "This changes nothing yet"),
        ("share", {"share/0/who": "visitor"}, r"Share \(row 1\): Fill this in"),
        ("add_area", {"add_area/id": "West"}, "“Floor space” is missing"),
        ("add_flight", {"add_flight/flight": "X 1", "add_flight/seats": "9"}, "either “Departs at” or"),
    ],
)
def test_a_faulty_change_is_refused_in_the_forms_words_and_not_stored(workspace, kind, entries, error):
    editor = editor_of(workspace)
    with pytest.raises(ts.InputError, match=error):
        add(editor, kind, entries)
    assert editor.scenario.text() == files.EMPTY


def test_a_checkpoint_is_added_step_by_step_and_is_then_on_offer(workspace):
    editor = editor_of(workspace)
    add(editor, "add_area", {"add_area/id": "West", "add_area/outline": "0 0; 8 0; 8 10"})
    for start, end in (("Hall", "West"), ("West", "Lounge")):
        link = {"from": start, "to": end, "length_m": "60", "one_way": start == "West"}
        add(editor, "add_link", {f"add_link/{key}": entry for key, entry in link.items()})
    [unfinished] = editor.summary().faults
    assert "could walk back round 'Security'" in unfinished
    facility = {"area": "West", "kind": "security", "servers": "2"}
    add(editor, "add_facility", {f"add_facility/{key}": entry for key, entry in facility.items()})
    flight = {"flight": "ZZ 9", "std": "7.10", "seats": "90", "zone": "A", "sector": "domestic"}
    add(editor, "add_flight", {f"add_flight/{key}": entry for key, entry in flight.items()})
    assert editor.summary().faults == []
    offers = editor.offers()
    assert offers.places()["West"] == "West: 2 lanes"
    assert offers.flights()["ZZ 9"] == "ZZ 9, departure at 07:10"
    with pytest.raises(ts.InputError, match=r"change 2 would no longer work\. Unknown area 'West'"):
        edit(editor, 0, {"add_area/id": "East"})


def test_every_place_and_set_of_flights_on_offer_can_be_chosen(workspace):
    editor = editor_of(workspace)
    offers = editor.offers()
    add(editor, "close", {"close": list(offers.places())})
    add(editor, "delay", {"delay": list(offers.flights()), "minutes": "5"})
    assert offers.places()["security"] == "All 2 facilities of the kind security"
    assert offers.places()["Gates A"].startswith("Domestic gates (Gates A)")


def test_a_file_written_by_hand_keeps_all_that_was_not_edited(workspace):
    editor = editor_of(workspace, BY_HAND)
    edit(editor, 1, {"from": "6.30", "to": "9"})
    expected = BY_HAND.replace("'06:00'  # sunrise", "06:30  # sunrise\n      to: 09:00")
    assert editor.scenario.text().replace("'06:30'", "06:30").replace('"09:00"', "09:00") == expected
    expected = editor.scenario.text()
    add(editor, "close", {"close": ["Cafe"]})
    assert editor.scenario.text() == expected.replace("XA 111\n", "XA 111\n    - {close: Cafe}\n")
    editor.take_out(ids(editor)[3])
    assert editor.scenario.text() == expected
    editor.swap(*ids(editor)[:2])
    lines = expected.splitlines()
    assert editor.scenario.text().splitlines() == lines[:4] + lines[6:11] + lines[4:6] + lines[11:]
    editor.swap(*ids(editor)[:2])
    shown = DETAILS.entries(editor.details())
    editor.store_details("mine", shown | {"description": "no", "cost/capital": "5"}, shown)
    with_cost = expected.replace("Works", "no").replace("\nchanges:", "cost: {capital: 5}\n\nchanges:")
    assert editor.scenario.text() == with_cost


@pytest.mark.parametrize(
    "written",
    [
        "# one\nchanges: [{close: Cafe}, # two\n  {close: Desks}]",
        '{"changes": [{"close": "Cafe"}, {"close": "Desks"}]} # one\n# two\n',
        "changes:\n- close: &c Cafe # one\n  to: 10:00\n-\n  # two\n  open: *c\ndescription: >\n  A\n  b\n",
    ],
)
def test_any_layout_of_a_file_can_be_edited_and_loses_no_comment(written):
    values = yaml.load(written, yaml.BaseLoader)
    first, second = values["changes"]
    new = {"close": "a: #b"}
    for changes in ([second, first], [first, second, new], [new, new], []):
        edited = with_values(written, values | {"changes": changes})
        assert yaml.load(edited, yaml.BaseLoader) == values | {"changes": changes}
        if first in changes:  # the comments of a change that is taken out go with it
            assert "# one" in edited and "# two" in edited


def test_a_tab_with_an_old_view_undoes_nothing(workspace):
    editor = editor_of(workspace, BY_HAND)
    old_ids, old_text, old_details = ids(editor), editor.scenario.text(), DETAILS.entries(editor.details())
    editor.take_out(old_ids[1])
    editor.store_details("mine", old_details | {"description": "New"}, old_details)
    for late in (
        lambda: editor.take_out(old_ids[1]),
        lambda: editor.swap(*old_ids[:2]),
        lambda: editor.store_text(old_text, files.digest(old_text)),
        lambda: editor.store_details("mine", old_details, old_details),
    ):
        with pytest.raises(ts.InputError, match="in another tab"):
            late()
    editor.take_out(old_ids[2])
    assert [next(iter(change)) for change in editor.summary().changes] == ["limit"]
    assert old_text in [removed.text() for removed in files.removed_scenarios(workspace)]


def test_faulty_changes_are_named_each_and_mended_one_at_a_time(workspace):
    editor = editor_of(workspace, "changes: [{close: Gone}, {close: Cafe}, {grow: 10, form: '06:00'}, what]")
    assert [fault[:9] for fault in editor.summary().faults] == ["Change 1:", "Change 3:", "Change 4:"]
    assert FORMS["grow"].unknown_keys(editor.summary().changes[2]) == ["form"]
    edit(editor, 2, {})
    edit(editor, 0, {"close": ["Gates A"]})
    editor.take_out(ids(editor)[3])
    assert list(editor.summary().review.sentences.values()) == [
        "Nothing is open at Domestic gates (Gates A).",
        "Nothing is open at Cafe.",
        "There are 10% more passengers on all flights.",
    ]


@pytest.mark.parametrize("name", ["a+b", "Baseline", "MINE", "../up", "a/b", ".hidden", " ", "x" * 200])
def test_a_name_that_is_taken_or_means_something_else_is_refused(workspace, name):
    editor_of(workspace, BY_HAND)
    with pytest.raises(ts.InputError):
        files.create(workspace, name)
    assert [path.name for path in workspace.folder.rglob("scenarios/*")] == ["mine.yaml"]


def test_each_upload_is_kept_under_a_free_name_or_refused_by_name(workspace):
    editor_of(workspace, BY_HAND)
    good = b"changes: [{close: Cafe}]"
    uploads = [("Mine.yml", good), ("a+b.yaml", good), ("baseline.yaml", good), ("bad.yaml", b"changes: [")]
    added, faults = add_uploads(workspace, [*uploads, ("x.xlsx", b"PK")])
    assert [sentence.split("“")[1] for sentence in added] == ["Mine-2”.", "a-b”.", "baseline-2”."]
    assert "must be mended" in faults[0] and "bad.yaml, line 1" in faults[0]
    assert faults[1].startswith("x.xlsx was not taken")
    assert [scenario.name for scenario, summary in summaries(workspace) if summary.faults] == ["bad"]
    assert files.scenario_named(workspace, "mine").text() == BY_HAND


def test_a_file_from_a_later_release_is_not_edited(workspace):
    editor = editor_of(workspace, "format: 2\nchanges: []\n")
    with pytest.raises(ts.InputError, match="has format 2"):
        add(editor, "close", {"close": ["Cafe"]})


def test_without_a_schedule_changes_are_checked_against_the_terminal(workspace):
    (workspace.folder / "flights.csv").unlink()
    editor = editor_of(workspace)
    add(editor, "delay", {"delay/typed": "ZZ 1", "minutes": "5"})
    with pytest.raises(ts.InputError, match="'Gone' is neither a facility"):
        add(editor, "close", {"close": ["Gone"]})
    assert editor.summary().review.sentences == {0: "There is a delay of 5 minutes for ZZ 1."}
