"""A schedule's days, the rows that are no departures, and how full flights are."""

import pytest
from builders import small, write_study

import terminal_sim as ts

WEEK = {"first_day": "2026-03-02", "last_day": "2026-03-08"}
"""Monday to Sunday."""


def load(folder, text, **options):
    (write_study(folder, small(airport="LKS")) / "flights.csv").write_text(text, encoding="utf-8")
    return ts.load_study(folder, **options)


def flown(study):
    return [f"{flight.name}@{flight.scheduled.day}" for flight in study.flights]


def two(headers, first, second):
    return (
        f"date,flight,std,seats,{headers}\n2026-03-02,A,06:00,100,{first}\n2026-03-02,B,07:00,100,{second}\n"
    )


@pytest.mark.parametrize(
    ("headers", "first", "second"),
    [
        ("Mon,Tue,Wed,Thu,Fri,Sat,Sun", "x,,,,,,", ",,,,,X,x"),
        ("Su,Mo,Tu,We,Th,Fr,Sa", "0,1,0,0,0,0,0", "1,0,0,0,0,0,1"),
        ("Monday,Saturday,Sunday", "1,.,.", "-,6,7"),
        ("Days of Ops", "1......", ".....67"),
        ("From,To", "02.03.2026,02.03.2026", "07.03.2026,08.03.2026"),
        ("Period from,Period to,Days", "02MAR26,08MAR26,1", "02MAR26,08MAR26,67"),
        ("From,To,From,To", "LKS,ZRH,2026-03-02,2026-03-02", "LKS,GVA,2026-03-07,2026-03-08"),
    ],
)
def test_a_season_flies_on_its_own_days(tmp_path, headers, first, second):
    study = load(tmp_path, f"flight,std,seats,{headers}\nA,06:00,9,{first}\nB,07:00,9,{second}\n", **WEEK)
    assert flown(study) == ["A@2", "B@7", "B@8"]
    assert not any("ignored" in notice for notice in study.notices)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nMonday 2 March 2026,,\nA,06:00,9", "row 2: 'Monday 2 March 2026' seems to give the day"),
        ("\nA,06:00,9\nTuesday\nB,06:00,9", "row 3: 'Tuesday' seems to give the day"),
        (",Tage\nA,06:00,9,1.34.67", "row 2: '1.34.67' stands under 'Tage'.*'weekdays': 'Tage'"),
        (",Datum\nA,06:00,9,02.03.2026", "row 2: '02.03.2026' stands under 'Datum'.*'date': 'Datum'"),
        (",\nA,06:00,9,02.03.2026", "row 2: .* without a header. Call it date"),
        (",Freq\nA,06:00,9,3\nB,07:00,9,7", "'Freq' may hold weekdays, or flights a week"),
        (",Days\nA,06:00,9,135\nB,07:00,9,", "row 3: 'Days' is empty in row 3"),
        (",Mon,Tue\nA,06:00,9,,", "row 2: no weekday is marked"),
        (",Mon,Tue\nA,06:00,9,x,?", r"row 2: '\?' under Tuesday is no mark"),
        (",Date,Valid to\nA,06:00,9,2026-03-02,2026-03-08", "skip='Valid to'.*'valid_from': 'Date'"),
    ],
)
def test_days_that_cannot_be_read_are_refused_and_not_dropped(tmp_path, text, message):
    with pytest.raises(ts.InputError, match=message):
        load(tmp_path, "flight,std,seats" + text, **WEEK)


def test_a_date_beside_a_last_day_is_read_either_way_on_request(tmp_path):
    text = "flight,std,seats,Date,Valid to,Days\nA,06:00,9,2026-03-02,2026-03-08,13\n"
    assert flown(load(tmp_path, text, columns={"valid_from": "Date"})) == ["A@2", "A@4"]
    once = load(tmp_path, text, skip="Valid to")
    assert (flown(once), once.notices) == (["A@2"], ("flights.csv: ignored the columns: Days.",))
    assert "weekdays" not in str(ts.check(once))


def test_undated_flights_fly_every_day_with_a_note(tmp_path):
    text = "Printed 01.03.2026\nflight,std,seats\nA,06:00,9\n"
    assert "every day from 2026-03-02 to 2026-03-08." in load(tmp_path, text, **WEEK).notices[0]
    assert load(tmp_path, text, first_day="2026-03-02").notices == ()


def test_check_lists_the_ignored_columns_until_they_are_skipped(tmp_path):
    text = two("Stand,Empty,From", "12,,04:00", "14,,05:00")
    assert "flights.csv: ignored the columns: Stand, From." in str(ts.check(load(tmp_path, text)))
    assert load(tmp_path, text, skip=["Stand", "From"]).notices == ()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (two("Flight Status", "Departed", "Cancelled"), "cancelled"),
        (two("Status,Remarks", "Not cancelled,", "Scheduled,CANCELLED"), "cancelled"),
        *(
            (two("Status", "On time", word), "cancelled")
            for word in ("CXX", "Annulliert", "Canceled (weather)", "Flight cancelled due to fog")
        ),
        (two("Type", "Departure", "Arrival"), "arrivals"),
        (two("Type", "D", "A"), "arrivals"),
        (two("flightDirection", "D", "A"), "arrivals"),
        (two("Status", "Departed 06:04", "Arrival"), "arrivals"),
        (two("Status", "['DEP']", "\"['DEL', 'CNX']\""), "cancelled"),
        (two("Origin,Destination", "Lakeside (LKS),Zurich (ZRH)", "Zurich (ZRH),Lakeside (LKS)"), "arrivals"),
        (two("Origin,Destination", "LKS - Lakeside,ZRH", "Geneva GVA,ZRH"), "from another airport"),
        (two("Service Type", "J", "P"), "flights without passengers, by their service type"),
        (two("Service Type", "C", "M"), "flights without passengers, by their service type"),
        (two("Type", "Charter", "Ferry"), "flights without passengers, by their service type"),
        (two("Aircraft", "320", "77X"), "freighters, buses or trains"),
        (two("dep_time,dep_delay", "555,-5", "NA,NA"), "cancelled, since they never departed"),
        (two("Type", "Passenger", "Cargo"), "cargo"),
        (two("From,To", "LKS,ZRH", "ZRH,LKS"), "arrivals"),
        (two("Origin,To", "lks.,ZRH", "GVA,ZRH"), "from another airport"),
        (two("Status", "", "CNX"), "cancelled"),
        (two("A/D,From,To", "D,LKS,ZRH", ",ZRH,LKS"), "arrivals"),
    ],
)
def test_only_departures_that_operate_are_flown(tmp_path, text, reason):
    study = load(tmp_path, text)
    assert (flown(study), study.notices) == (["A@2"], (f"flights.csv: skipped as {reason}: row 3.",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            two("Remarks", "", "May be cancelled"),
            "row 3: 'May be cancelled' under 'Remarks' leaves open whether",
        ),
        (two("Remarks", "", "CNL (25MAR)"), "row 3: .* leaves open whether"),
        (two("Remarks,Notes", ",", ",Cancelled (weather)"), "row 3: .* stands under 'Notes'"),
        (two("From,STA,To", "LKS,,ZRH", "GVA,06:20,FRA"), "'origin': 'From'.* skip='From'"),
        (two("State", "", "Cancelled"), "row 3: 'Cancelled' stands under 'State'.*'status': 'State'"),
        (two("Leg", "Departure", "Arrival"), "row 3: 'Arrival' stands under 'Leg'.*'direction': 'Leg'"),
        *(
            (two(header, "", word), f"row 3: '{word}' under '{header}' leaves open whether")
            for header, word in (("Status", "Hold"), ("Status", "LANDED"), ("Remarks", "Inbound"))
        ),
        (two("Type", "P", "C"), "'P' under 'Type' is not understood"),
        (two("Service Type", "J", "Other"), "row 3: 'Other' under 'Service Type' is not understood"),
        (two("Cancelled", "0", "maybe"), "row 3: 'maybe' under 'Cancelled' is not understood"),
        (two("Richtung", "D", "A"), "'Richtung' is not read, but may tell arrivals from departures"),
        (two("status_code", "D", "C"), "'status_code' is not read, but may say which flights are cancelled"),
        (two("ATD", "", "07:05"), "row 2: 'ATD' is empty in row 2"),
        (two("dep_delay", "-5", "NA"), "row 3: 'dep_delay' is empty in row 3"),
        (two("A/D", "D", "A") + "2026-03-02,C,08:00,100,\n", "row 4: 'A/D' is empty in row 4"),
        (two("note", "\nPier B arrivals", ""), "row 3: 'Pier B arrivals' may head flights"),
        (two("note", "\nCancelled flights", ""), "row 3: 'Cancelled flights' may head flights"),
    ],
)
def test_a_row_that_may_be_no_departure_is_refused(tmp_path, text, message):
    with pytest.raises(ts.InputError, match=message):
        load(tmp_path, text)


@pytest.mark.parametrize("order", [("Departures", "Arrivals"), ("Arrivals", "Departures")])
def test_the_block_under_arrivals_is_left_out(tmp_path, order):
    text = "".join(f"{title},,\nflight,std,seats\n{title[0]},2026-03-02 06:00,9\n,,\n" for title in order)
    study = load(tmp_path, text)
    assert flown(study) == ["D@2"]
    assert f"row 5 ('{order[1]}')" in study.notices[0]


def test_flights_that_all_leave_from_elsewhere_are_noted(tmp_path):
    assert "from ZRH are taken to leave from LKS" in load(tmp_path, two("Origin", "ZRH", "ZRH")).notices[0]


@pytest.mark.parametrize("text", [two("Pax,Load factor", "50,", "0,85%"), two("Load factor", "0.5", "0")])
def test_an_empty_flight_is_noted(tmp_path, text):
    study = load(tmp_path, text)
    assert study.assumed_passengers(study.flights) == pytest.approx(50)
    assert "fly empty: row 3." in study.notices[0]


@pytest.mark.parametrize("cells", [("85", "100"), ("0.85", "1"), ("85%", "100"), ("85%", "1")])
def test_a_load_factor_may_be_in_percent(tmp_path, cells):
    assert [f.load_factor for f in load(tmp_path, two("Load factor (%)", *cells)).flights] == [0.85, 1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(("85", "0.9"), "other rows are in percent"), (("0.85", "1.05"), "Write it like 0.85 or 85%")],
)
def test_a_doubtful_load_factor_is_refused(tmp_path, cells, message):
    with pytest.raises(ts.InputError, match=f"row 3: load_factor is {cells[1]}, .*{message}"):
        load(tmp_path, two("Load factor", *cells))


@pytest.mark.parametrize(
    "text",
    [
        two("ATD,Delay", "06:05,5", ","),
        two("Delay", "15", ""),
        two("ID", "1", "2"),
        two("Cargo,Checked", ",yes", ",yes") + ",,,,Times may change,yes\n",
        two("Via,Notes", "CNX,", ",CNX: 25 pax"),
        two("A/D,Status", "D,Landed", "D,Inbound"),
        two("Remarks", "Late inbound aircraft", ""),
        two("Origin", "LKS", "") + "2026-03-02,C,08:00,100,ZRH\n",
        "Summer schedule (excluding arrivals)\n" + two("note", "", ""),
        "Please note: arrival times are local\n" + two("note", "", ""),
        "flight,std,seats\nA,06:00,100\nSun Express\nB,07:00,100\n",
    ],
)
def test_words_that_only_resemble_a_warning_drop_no_flight(tmp_path, text):
    assert flown(load(tmp_path, text, first_day="2026-03-02")) == ["A@2", "B@2"]


def test_a_note_about_departure_times_does_not_end_the_arrivals(tmp_path):
    text = two("note", "\nArrivals\nTimes of departure are local", "")
    assert flown(load(tmp_path, text)) == ["A@2"]


@pytest.mark.parametrize("end", ["", "00XXX00", "9999-12-31", "2099-12-31"])
def test_a_flight_without_a_last_day_flies_until_the_period_ends(tmp_path, end):
    text = f"flight,std,seats,valid_from,valid_to,days\nA,06:00,9,2026-03-06,{end},1234567\n"
    study = load(tmp_path, text + "B,07:00,9,2026-03-02,2026-03-03,1\n", **WEEK)
    assert flown(study) == ["B@2", "A@6", "A@7", "A@8"]
    assert study.notices == ("flights.csv: the flights without a last day fly until 2026-03-08: row 2.",)


def test_the_scheduled_date_is_offered_first_and_an_actual_one_moves_no_flight(tmp_path):
    text = "flight,actualOffBlock,Datum,std,seats\nA,2026-03-02T07:06:00+01:00,2026-03-02,07:00,9\n"
    text += "B,2026-03-03T00:12:00+01:00,2026-03-02,23:50,9\n"
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, text)
    assert [(question.key, question.proposed) for question in raised.value.questions] == [
        (("columns", "date"), "Datum")
    ]
    for header in ("Datum", "actualOffBlock"):
        assert flown(load(tmp_path, text, columns={"date": header})) == ["A@2", "B@2"]


def test_one_run_asks_about_every_column(tmp_path):
    text = "flight,std,aircraft,status,security,intl\nA,03/04/2026 06:00,Blimp,,West,?\nB,,320,Hold 12,,\n"
    with pytest.raises(ts.InputError) as raised:
        load(tmp_path, text)
    assert all(words in str(raised.value) for words in ("03/04/2026", "Blimp", "Hold *", "West", "'?'"))


@pytest.mark.parametrize(
    ("text", "answer", "flights"),
    [
        (two("ATD", "", "07:05"), "never_departed: cancelled", ["B@2"]),
        (two("ATD", "", "07:05"), "never_departed: operates", ["A@2", "B@2"]),
        (
            two("Status", "Hold 06:10", "Gone"),
            "values: {status: {Hold *: operates, Gone: cancelled}}",
            ["A@2"],
        ),
        (two("Remarks", "", "May be cancelled"), "values: {remarks: {May be*: cancelled}}", ["A@2"]),
        (two("Type", "P", "C"), "values: {service: {P: passengers, C: no passengers}}", ["A@2"]),
        (two("Origin", "ZRH", "GVA"), "keep: {Origin: GVA}", ["B@2"]),
    ],
)
def test_each_answer_in_the_profile_settles_its_question(tmp_path, text, answer, flights):
    with pytest.raises(ts.InputError, match="in the import profile"):
        load(tmp_path, text)
    (tmp_path / "profiles").mkdir()
    (tmp_path / "profiles" / "flights.yaml").write_text(answer)
    assert flown(load(tmp_path, text)) == flights


def test_a_flight_that_never_departed_is_kept_among_the_cancellations(tmp_path):
    study = load(tmp_path, two("dep_time,dep_delay", "NA,NA", "705,5"))
    assert [flight.name for flight in study.cancellations.flights] == ["A"]
