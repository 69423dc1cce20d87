"""The table of connections in a study's folder."""

import pytest
from builders import small
from schedules import load, whole

import terminal_sim as ts

FLIGHTS = """flight,A/D,time,pax,valid from,valid to,gate
XA 1,A,06:00,100,2026-03-14,2026-03-15,Gate
XA 3,A,23:00,100,2026-03-14,2026-03-15,Gate
XA 2,D,08:00,100,2026-03-14,2026-03-15,Bus
"""


def connect(folder, rows, header="inbound,outbound,passengers,date", terminal=None, **options):
    (folder / "connections.csv").write_text(f"{header}\n{rows}")
    return load(folder, FLIGHTS, terminal, **options)


def links(study):
    names = {flight.id: f"{flight.name}@{flight.scheduled.day}" for flight in study.flights}
    return {(names.get(inbound), names[outbound]): count for inbound, outbound, count in study.connections}


def test_a_row_without_a_date_holds_on_every_day_and_one_with_a_date_replaces_it(tmp_path):
    study = connect(tmp_path, "XA 1,XA 2,10,\nxa001,XA2,20,15.03.2026\nXA 3,XA 2,5,\n,XA 2,3,2026-03-14")
    assert links(study) == {
        ("XA 1@14", "XA 2@14"): 10,
        ("XA 1@15", "XA 2@15"): 20,
        ("XA 3@14", "XA 2@15"): 5,
        (None, "XA 2@14"): 3,
    }
    assert "connections" in study.inputs


def test_a_row_may_give_the_day_of_its_departure(tmp_path):
    study = connect(tmp_path, "XA 1,XA 2,7,2026-03-14,2026-03-15", "inbound,outbound,pax,date,dep date")
    assert links(study) == {("XA 1@14", "XA 2@15"): 7}


def test_a_period_keeps_the_inbound_flights_of_its_departures(tmp_path):
    study = connect(tmp_path, "XA 3,XA 2,5,", first_day="2026-03-15", last_day="2026-03-15")
    assert links(study) == {("XA 3@14", "XA 2@15"): 5}


def test_rows_for_one_pair_add_up_and_flights_that_the_schedule_lacks_are_named(tmp_path):
    study = connect(
        tmp_path, "XA 1;XA 2;4\nXA 1;XA 2;6\nXB 9;XA 2;1", "Von;Dep Flight;Pax", columns={"inbound": "Von"}
    )
    assert set(links(study).values()) == {10}
    assert any("row 4" in notice and "It has no arrival XB 9." in notice for notice in study.notices)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "XA 1,XA 2,60,\nXA 3,XA 2,41,",
            "row 2: 101 passengers connect to XA 2 on 2026-03-15, which has 100",
        ),
        ("XA 2,XA 1,5,", "row 2: no row connects an arrival.* no arrival XA 2"),
        ("XA 1,XA 2,,", "row 2: passengers must be a whole number"),
        ("XA 1,,5,", "row 2: the outbound flight is missing"),
        ("XA 1,XA 2,5,31.02.2026", "row 2: '31.02.2026' is not a date"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, message):
    with pytest.raises(ts.InputError, match=rf"connections\.csv, {message}"):
        connect(tmp_path, rows)


def test_a_connection_without_a_route_is_refused_with_its_row(tmp_path):
    terminal = whole(rules=[{"flight": "XA 3", "entrance": "Reclaim"}])
    refusal = "row {}: the gate cannot be reached by 'transfer' passengers .* from XA 3 to XA 2"
    with pytest.raises(ts.InputError, match=r"flights\.csv, " + refusal.format(4)):
        load(tmp_path, FLIGHTS, terminal | {"connections": {"share": 0.1}})
    with pytest.raises(ts.InputError, match=r"connections\.csv, " + refusal.format(3)):
        connect(tmp_path, "XA 1,XA 2,5,\nXA 3,XA 2,5,", terminal=terminal)


def test_a_terminal_without_connecting_passengers_says_that_it_leaves_the_table_unread(tmp_path):
    study = connect(tmp_path, "nonsense", terminal=small())
    assert study.notices[-1].startswith("connections.csv is not read")
