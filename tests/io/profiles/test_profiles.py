"""A file is read as its profile says, and finds that profile by its headers."""

import re
from pathlib import Path

import pytest
from builders import small, write_study

import terminal_sim as ts

EXPORT = """Flug,Abflug,Sitze,Raum,Term
XA 1,2026-03-14 08:00,150,S,T1
XA 2,2026-03-14 09:00,,N,T1
XA 3,2026-03-14 10:00,170,N2,T1
XA 4,2026-03-14 11:00,180,S,T2
"""
PROFILE = """headers: [Flug, Abflug, Sitze, Raum, Term]
columns: {flight: Flug, std: Abflug, seats: Sitze, international: Raum}
values:
  international: {N*: yes, S: no}
defaults: {seats: 99}
"""


def flights_of(folder, profile, schedule=EXPORT, terminal=None, **options):
    write_study(folder, terminal or small(), schedule)
    (folder / "profiles").mkdir(exist_ok=True)
    (folder / "profiles/flights.yaml").write_text(profile)
    return ts.load_study(folder, **options).flights


def test_columns_patterns_and_defaults_are_obeyed(tmp_path):
    read = [(flight.seats, flight.sector == "international") for flight in flights_of(tmp_path, PROFILE)]
    assert read == [(150, False), (99, True), (170, True), (180, False)]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("keep: {Term: T1}", "123"),
        ("keep: {term: [T2, T3]}\nskip: [Term]", "4"),
        ("drop: {Raum: N*}", "14"),
        ("keep: {Term: T1}\ndrop: {flight: XA 2}", "13"),
    ],
)
def test_filters_choose_the_rows(tmp_path, line, names):
    assert "".join(flight.name[-1] for flight in flights_of(tmp_path, PROFILE + line)) == names


def test_a_value_itself_comes_before_a_pattern_and_may_skip_its_rows(tmp_path):
    profile = PROFILE.replace("S: no", "S: no, N2: skip").replace("  international: {", "  Raum: {")
    assert [flight.name for flight in flights_of(tmp_path, profile)] == ["XA 1", "XA 2", "XA 4"]


def test_a_fault_in_a_row_that_is_filtered_out_stops_nothing(tmp_path):
    schedule = EXPORT + "XA 5,soon,many,?,T2\n"
    assert len(flights_of(tmp_path, PROFILE + "keep: {Term: T1}", schedule)) == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("keep: {Terminal: T1}", "chooses rows by 'Terminal', but there is no such column"),
        ("keep: {Term: T9}", "see that its profile keeps some"),
        ("timezone: Zurich", "line 6: 'Zurich' is not a time zone"),
        ("encoding: klingon", "line 6: 'klingon' is not an encoding"),
        ("colums: {a: b}", "Did you mean 'columns'"),
        ("format: 2", "Upgrade terminal-sim"),
    ],
)
def test_a_slip_in_a_profile_is_named(tmp_path, line, message):
    with pytest.raises(ts.InputError, match=message):
        flights_of(tmp_path, PROFILE + line)


def test_a_misspelt_column_is_not_passed_over(tmp_path):
    with pytest.raises(ts.InputError, match=r"'internatonal' is no column .* 'international'"):
        flights_of(tmp_path, PROFILE.replace("international: Raum", "internatonal: Raum"))


def test_an_export_with_a_further_column_keeps_its_profile(tmp_path):
    schedule = EXPORT.replace("\n", ",x\n")
    assert sum(flight.sector == "international" for flight in flights_of(tmp_path, PROFILE, schedule)) == 2


def test_a_renamed_column_is_a_question(tmp_path):
    with pytest.raises(ts.InputError, match=r"reads 'Raum' as international, .*'international': 'Gebiet'"):
        flights_of(tmp_path, PROFILE, EXPORT.replace("Raum", "Gebiet"))


def test_a_file_of_another_shape_does_not_take_the_profile(tmp_path):
    schedule = "flight,std,seats\nXA 1,2026-03-14 08:00,150\n"
    assert len(flights_of(tmp_path, PROFILE + "keep: {Term: T1}", schedule)) == 1
    assert "flights profile" not in ts.load_study(tmp_path).inputs


def test_a_filter_that_no_longer_fits_the_export_is_noted(tmp_path):
    flights_of(tmp_path, PROFILE + "keep: {Term: T1}", EXPORT)
    (tmp_path / "flights.csv").write_text("Flug,std,Sitze,Term,Halle\nXA 1,2026-03-14 08:00,150,T2,1\n")
    study = ts.load_study(tmp_path, columns={"flight": "Flug", "seats": "Sitze"})
    assert any("without the profile flights.yaml" in notice for notice in study.notices)


def test_of_two_columns_with_one_header_the_profile_names_one(tmp_path):
    schedule = "Flight,Time,Flight,Time,seats\nXA 1,2026-03-14 07:00,XA 2,2026-03-14 08:00,150\n"
    with pytest.raises(ts.OpenQuestions) as refusal:
        flights_of(tmp_path, "", schedule)
    assert [question.choices for question in refusal.value.questions] == [
        ("Flight #1", "Flight #2"),
        ("Time #1", "Time #2"),
    ]
    ts.check_files(tmp_path, columns={"flight": "Flight #2", "std": "Time #2"})
    [flight] = ts.load_study(tmp_path).flights
    assert (flight.name, flight.scheduled.hour) == ("XA 2", 8)


def test_a_profile_that_was_read_is_among_the_inputs(tmp_path):
    digests = set()
    for seats in ("99", "98"):
        flights_of(tmp_path, PROFILE.replace("99", seats))
        digests.add(ts.load_study(tmp_path).inputs["flights profile"])
    assert len(digests) == 2


def test_the_stated_encoding_is_used(tmp_path):
    flights_of(tmp_path, PROFILE)
    (tmp_path / "profiles/flights.yaml").write_text(PROFILE + "encoding: cp1250")
    (tmp_path / "flights.csv").write_bytes(EXPORT.replace("XA 1", "Łódź 1").encode("cp1250"))
    assert ts.load_study(tmp_path).flights[0].name == "Łódź 1"


def test_arguments_come_before_the_profile_and_that_before_the_terminal_file(tmp_path):
    schedule = "flight,std,A,B,C\nXA 1,2026-03-14 08:00,1,2,3\n"
    terminal = small(columns={"seats": "A"}, skip=["B"])
    assert flights_of(tmp_path, "", schedule, terminal)[0].seats == 1
    assert flights_of(tmp_path, "columns: {seats: B}", schedule, terminal)[0].seats == 2
    assert flights_of(tmp_path, "columns: {seats: B}", schedule, columns={"seats": "C"})[0].seats == 3


def test_the_manuals_profile_reads_an_export(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/tables.md").read_text().partition("## Import profiles")[2]
    schedule = (
        "A/D,Flug,Abflug,Raum,Terminal,Remark\n"
        "D,XA 1,2026-03-14 08:00,N,T1,\nD,ZZ91,2026-03-14 08:00,S,T1,\nD,XA 2,2026-03-14 08:00,S,T2,\n"
    )
    example = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0]
    [flight] = flights_of(tmp_path, example, schedule, small(timezone="Europe/Zurich"))
    assert (flight.name, flight.scheduled.hour, flight.sector == "international", flight.seats) == (
        "XA 1",
        9,
        True,
        150,
    )


def test_python_gives_a_profile_as_a_value(tmp_path):
    profile = ts.Profile(
        columns={"flight": "Flug", "std": "Abflug"}, keep={"Term": "T2"}, defaults={"seats": 120}
    )
    study = ts.load_study(write_study(tmp_path, flights=EXPORT), profiles={"flights": profile})
    assert [(flight.name, flight.seats) for flight in study.flights] == [("XA 4", 120)]
