"""Schedules as boards, flight trackers and other countries' statistics write them."""

import pytest
from builders import small, write_study

import terminal_sim as ts


def load(folder, text):
    terminal = small(airport="ZRH", timezone="Europe/Zurich")
    (write_study(folder, terminal) / "flights.csv").write_text(text, encoding="utf-8")
    return ts.load_study(folder)


def two(headers, first, second):
    return (
        f"flight,std,seats,{headers}\nXA 1,2026-03-02 06:00,100,{first}\nXA 2,2026-03-02 07:00,100,{second}"
    )


def names(study):
    return [flight.name for flight in study.flights]


@pytest.mark.parametrize(
    "columns",
    [
        ("Is arrival", "false", "true"),
        ("Is arrival", "", "Y"),
        ("Departure flag", "1", "0"),
        ("Direction", "Abflug", "Ankunft"),
        ("Direction", "Salida", "Llegada"),
        ("Status", "Gestartet", "Storniert"),
        ("CNX", "N", "Y"),
        ("Remarks", "Cargo door repaired", "Ferry flight"),
        ("Flight type", "Lowcost", "All-Cargo"),
    ],
)
def test_the_second_row_is_no_departure_with_passengers(tmp_path, columns):
    assert names(load(tmp_path, two(*columns))) == ["XA 1"]


@pytest.mark.parametrize(
    ("columns", "key"),
    [
        (("Richtung", "Abflug", "Ankunft"), ("columns", "direction")),
        (("Bewegung", "S", "L"), ("columns", "direction")),
        (("Von", "ZRH", "GVA"), ("columns", "origin")),
        (("Verkehrsart", "Linie", "Fracht"), ("columns", "service")),
    ],
)
def test_an_unread_column_that_may_rule_out_rows_is_a_question(tmp_path, columns, key):
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, two(*columns))
    assert [question.key for question in raised.value.questions] == [key]


def test_an_empty_flag_among_yes_and_no_is_a_question(tmp_path):
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, two("Is arrival", "N", "Y") + "\nXA 3,2026-03-02 08:00,100,")
    assert [question.key for question in raised.value.questions] == [("defaults", "direction")]


def test_a_row_with_only_an_arrival_time_is_an_arrival(tmp_path):
    text = "flight,date,sta,std,seats\nXA 1,2026-03-02,,06:00,100\nXA 2,2026-03-02,07:00,,100"
    assert names(load(tmp_path, text)) == ["XA 1"]


def test_a_departure_at_midnight_without_a_delay_stands_for_a_cancellation(tmp_path):
    text = two("Actual departure,Delay", "06:05,5", "00:00,0") + "\nXA 3,2026-03-02 08:00,100,08:00,0"
    assert names(load(tmp_path, text)) == ["XA 1", "XA 3"]


def test_one_number_at_one_time_may_be_two_airlines_flights(tmp_path):
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, "flight,std,seats,Cie\n10,2026-03-02 06:00,100,XA\n10,2026-03-02 06:00,100,XB")
    assert [question.key for question in raised.value.questions] == [("columns", "airline")]


def test_a_number_with_a_suffix_is_joined_to_its_airline(tmp_path):
    assert names(load(tmp_path, "airline,flight,std,seats\nXA,10D,2026-03-02 06:00,100")) == ["XA 10D"]


def test_a_board_may_give_the_aircraft_of_the_operating_flight_alone(tmp_path):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles" / "flights.yaml").write_text("code_shares: once\ndefaults: {seats: 150}\n")
    text = "flight,std,dest,seats\nXB 1,2026-03-02 06:00,FRA,\nXA 900,2026-03-02 06:00,FRA,180"
    assert [(flight.name, flight.seats) for flight in load(tmp_path, text).flights] == [("XA 900", 180)]


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("Flugnummer,Planzeit,Sitzplätze", "07:00"),
        ("N° de vol,Heure programmée,Sièges", "07:00"),
        ("Vuelo,Hora programada,Asientos", "07:00"),
        ("Callsign,Filed off block time,Seats", "06:00"),  # A flight plan is in UTC.
    ],
)
def test_the_usual_headers_of_other_languages_and_of_flight_plans_are_known(tmp_path, header, time):
    [flight] = load(tmp_path, f"{header}\nXA 1,2026-03-02 {time},100").flights
    assert (flight.name, f"{flight.scheduled:%H:%M}", flight.seats) == ("XA 1", "07:00", 100)
