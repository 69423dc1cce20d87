import pytest
from builders import small, write_study

import terminal_sim as ts


def load(folder, header, *cells):
    """All three flights leave at 07:00. The first is the second under another number."""
    rows = [f"{name},2027-02-01 07:00,180,{own}\n" for name, own in zip(NAMES, cells, strict=True)]
    return ts.load_study(write_study(folder, small(), f"flight,std,seats,{header}\n{''.join(rows)}"))


NAMES = ("YY 9001", "ZZ 1", "XX 2")


@pytest.mark.parametrize(
    "table",
    [
        ("mainFlight", "ZZ0001", "ZZ 1", "XX 2"),
        ("Operating flight", "zz1", "", ""),
        ("Codeshares", "", "WW 8001 / YY 9001", ""),
        ("Codeshare", "ZZ 1", "", ""),
        ("Dest,Codeshare", "FRA,Y", "FRA,N", "LHR,N"),
        ("Dest,Operating flight", "FRA,N", "FRA,Y", "LHR,Y"),
        ("Dest,codeshareStatus", "FRA,IsCodeshared", "FRA,IsOperator", "FRA,Unknown"),
        ("Dest,Operating carrier", "FRA,ZZ", "FRA,ZZ", "FRA,XX"),
        ("Dest,Registration", "FRA,HB-JLT", "FRA,HBJLT", "FRA,D-AIZA"),
    ],
)
def test_a_code_share_counts_once_as_its_operating_flight(tmp_path, table):
    study = load(tmp_path, *table)
    assert [flight.name for flight in study.flights] == ["XX 2", "ZZ 1"]
    assert "flights.csv: skipped as code shares of a flight that is counted: row 2." in study.notices


@pytest.mark.parametrize(
    "table",
    [
        ("Dest,Codeshare", "JFK,Y", "FRA,N", "LHR,N"),
        ("Operating flight", "WW 5", "", ""),
        ("Dest,Operating carrier", "FRA,OO", "FRA,ZZ", "LHR,XX"),
        ("Dest,Delay", "FRA,5", "FRA,12", "LHR,0"),
    ],
)
def test_a_flight_counts_if_no_other_row_is_its_aircraft(tmp_path, table):
    assert len(load(tmp_path, *table).flights) == 3


@pytest.mark.parametrize(
    ("table", "key"),
    [
        (("Hauptflug", "ZZ 1", "", ""), ("columns", "code_share")),
        (("Dest", "FRA", "FRA", "LHR"), ("code_shares",)),
        (("Codeshare", "perhaps", "", ""), ("values", "code_share", "perhaps")),
    ],
)
def test_rows_that_may_be_code_shares_are_a_question(tmp_path, table, key):
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, *table)
    assert [question.key for question in raised.value.questions] == [key]


@pytest.mark.parametrize(
    ("answer", "names"), [("once", ["XX 2", "ZZ 1"]), ("separate", ["XX 2", "YY 9001", "ZZ 1"])]
)
def test_the_profile_says_whether_flights_that_look_alike_count_once(tmp_path, answer, names):
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles" / "flights.yaml").write_text(f"code_shares: {answer}\n")
    assert [flight.name for flight in load(tmp_path, "Dest", "FRA", "FRA", "LHR").flights] == names
