import pytest
from builders import small, write_study

import terminal_sim as ts
from terminal_sim.io.flights.aircraft import BUNDLED_TYPES, AircraftTypes

TYPES = AircraftTypes(BUNDLED_TYPES)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Airbus A320", ["320", "32A", "A320", "a-320", "A320-214", "Airbus A320 (sharklets)", "A320ceo"]),
        ("Airbus A321neo", ["32Q", "A21N", "A321-271NX", "Airbus A321 Neo"]),
        ("Airbus A350-1000", ["351", "A35K", "A350-1041"]),
        ("Boeing 737-700", ["73G", "B737", "737-7H4"]),
        ("Boeing 737-800", ["738", "73H", "B738", "B737-800", "Boeing 737-8AS(WL)", "737-800 with winglets"]),
        ("Boeing 737 MAX 8", ["7M8", "B38M", "737-8", "B737MAX8"]),
        ("Boeing 777-300", ["77W", "B77W", "777-3DZ(ER)", "Boeing 777-300ER"]),
        ("Boeing 787-9", ["789", "Boeing 787-9 Dreamliner"]),
        ("Embraer 190", ["E90", "E190", "Embraer ERJ-190LR", "ERJ 190-100 IGW"]),
        ("Embraer 195", ["E95", "ERJ 190-200 LR"]),
        ("Dash 8-400", ["DH4", "DH8D", "DHC-8-402", "Bombardier Q400"]),
        ("Bombardier CRJ900", ["CR9", "CRJ-900LR", "Canadair Regional Jet 900"]),
        ("Beechcraft 1900", ["B190"]),
        ("Beechcraft King Air", ["B350"]),
        ("Saab 340", ["SF3", "Saab 340"]),
        ("Freighter", ["77X", "747-8F", "737-800BCF", "B767 Freighter"]),
    ],
)
def test_a_type_is_found_by_its_codes_and_usual_spellings(name, spellings):
    assert {TYPES.find(spelling).name for spelling in spellings} == {name}


@pytest.mark.parametrize("name", ["E350", "A190", "B320", "A738", "Saab 330"])
def test_one_makers_number_is_not_taken_for_anothers(name):
    assert TYPES.find(name) is None


def test_a_studys_own_seats_hold_for_every_spelling_and_other_types_are_still_known(tmp_path):
    (tmp_path / "aircraft.csv").write_text("aircraft,seats\nB773,400\nGlider,2\n")
    types = AircraftTypes(tmp_path / "aircraft.csv")
    assert [types.find(name).seats for name in ("77W", "Boeing 777-300ER", "glider", "789")] == [
        400,
        400,
        2,
        285,
    ]


def load(folder, header, *cells, **options):
    rows = "".join(f"XA {n},2027-02-01 0{n}:00,{cell}\n" for n, cell in enumerate(cells, 1))
    return ts.load_study(write_study(folder, small(), f"flight,std,{header}\n{rows}"), **options)


def test_all_unknown_and_missing_types_are_asked_at_once(tmp_path):
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, "aircraft", "320", "Zeppelin", "", "Balloon")
    asked = [(question.key, question.place.row) for question in raised.value.questions]
    assert asked == [
        (("defaults", "aircraft"), 4),
        (("values", "aircraft", "Zeppelin"), 3),
        (("values", "aircraft", "Balloon"), 5),
    ]


def test_the_notice_names_the_type_that_was_matched(tmp_path):
    assert "B190 (Beechcraft 1900) 19" in load(tmp_path, "aircraft", "B190").notices[0]


def test_codes_of_types_are_offered_as_aircraft_and_never_read_as_seats(tmp_path):
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, "Muster", "320", "738")
    assert [(q.key, q.proposed) for q in raised.value.questions] == [(("columns", "aircraft"), "Muster")]
    with pytest.raises(ts.InputError, match="'Muster' holds types of aircraft, not seats"):
        load(tmp_path, "Muster", "320", "738", columns={"seats": "Muster"})
    study = load(tmp_path, "Muster", "320", "738", columns={"aircraft": "Muster"})
    assert [flight.seats for flight in study.flights] == [180, 180]
