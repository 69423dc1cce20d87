"""A check lists every question, and stores the answers, so that next week's export needs no option."""

import shutil

import pytest
from builders import small, write_study

import terminal_sim as ts
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.documents import read_document
from terminal_sim.io.profiles.editing import Document
from terminal_sim.report.findings import report_of

ZURICH = small(timezone="Europe/Zurich")
IN_UTC = "All times UTC\nflight,std,seats\nXA 1,2026-03-14 07:00,150\n"
ONE_SENSOR = "time,Value\n2026-03-14 06:00,{}\n2026-03-14 07:00,20\n"


def test_one_check_lists_the_questions_of_all_its_files(command, tmp_path):
    write_study(tmp_path / "study", flights="Kennung,std,Kiste\nXA 1,2026-03-14 08:00,150\n")
    (tmp_path / "study/show-up.csv").write_text("Vorlauf,percent\n60,100\n")
    (tmp_path / "roster.csv").write_text("facility,start,end,servers\nEast,5,6,1\nWest,5,6,1\nNorth,5,6,x\n")
    (tmp_path / "counts.csv").write_text("Wann,area,throughput\n2026-03-14 06:00,North,5\n")
    status, _, errors = command("check study --openings roster.csv --observed counts.csv")
    assert status == 2
    for part in ("flight=Kennung", "seats=Kiste", "minutes=Vorlauf", "'East'", "'West'", "'x'", "time=Wann"):
        assert part in errors
    _, _, of_run = command("run study --openings roster.csv --out out")
    assert of_run.splitlines()[1:7] == errors.splitlines()[1:7]


def test_a_question_is_answered_by_editing_its_line(tmp_path):
    write_study(tmp_path, ZURICH, IN_UTC)
    for _ in range(2):  # a proposed answer is never taken unasked
        with pytest.raises(ts.OpenQuestions, match="The proposed answer is UTC"):
            ts.check_files(tmp_path)
    profile = tmp_path / "profiles/flights.yaml"
    assert profile.read_text().count("'All times UTC' names another time zone") == 1
    profile.write_text(profile.read_text().replace("\ntimezone:", "\ntimezone: local"))
    assert ts.load_study(tmp_path).flights[0].scheduled.hour == 7


@pytest.mark.parametrize(
    ("zone", "hours"), [("UTC", [8, 9]), ("UTC-2", [10, 11]), ("America/New_York", [13, 13])]
)
def test_the_profiles_time_zone_converts(tmp_path, zone, hours):
    write_study(tmp_path, ZURICH, IN_UTC.replace("03-14", "03-01") + "XA 2,2026-07-14 07:00,150\n")
    study = ts.load_study(tmp_path, profiles={"flights": ts.Profile(timezone=zone)})
    assert [flight.scheduled.hour for flight in study.flights] == hours


def test_the_proposed_answers_can_be_accepted(command, tmp_path):
    write_study(tmp_path / "study", ZURICH, IN_UTC)
    assert command("check study --accept")[0] == 0
    assert ts.load_study(tmp_path / "study").flights[0].scheduled.hour == 8


def test_next_weeks_exports_need_no_option(command, tmp_path):
    schedule = "flight,Tag,std,Sitze,gate\nXA 1,{}/03/2026,08:00,150,Z9\n"
    counts = "time,Wert\n2026-03-{0} 06:00,10\n2026-03-{0} 07:00,\n2026-03-{0} 08:00,5\n"
    write_study(tmp_path / "study", flights=schedule.format("04"))
    (tmp_path / "lanes.csv").write_text(counts.format("04"))
    options = "--column date=Tag --column seats=Sitze --column count=Wert --skip gate --date-order day-first"
    status, _, errors = command(
        f"check study --observed lanes.csv {options} --measure throughput --area North --missing closed"
    )
    assert status == 0, errors

    (tmp_path / "next.csv").write_text(schedule.format("11"))
    (tmp_path / "more.csv").write_text(counts.format("11"))
    study = ts.load_study(tmp_path / "study", flights=tmp_path / "next.csv")
    read = ts.read_counts(tmp_path / "more.csv", study)
    assert f"{study.flights[0].scheduled:%F}" == "2026-03-11"
    assert (read.measure, read.areas, read.closed.sum()) == ("throughput", ("North",), 1)
    assert "more.csv: its values are taken for throughput, as were those of lanes.csv." in read.notices


def test_files_with_the_same_headers_keep_their_own_areas(tmp_path):
    write_study(tmp_path)
    for name, area in (("lane1.csv", "North"), ("lane2.csv", "South")):
        (tmp_path / name).write_text(ONE_SENSOR.format(len(area)))
        ts.check_files(tmp_path, tmp_path / name, area=area, measure="throughput")
    study = ts.load_study(tmp_path)
    assert ts.read_counts(tmp_path / "lane1.csv", study).areas == ("North",)
    assert ts.read_counts(tmp_path / "lane2.csv", study).areas == ("South",)
    shutil.copy(tmp_path / "lane1.csv", tmp_path / "lane3.csv")
    with pytest.raises(ts.InputError, match="area"):
        ts.read_counts(tmp_path / "lane3.csv", study)


def test_a_later_answer_takes_back_an_earlier_one(tmp_path):
    write_study(tmp_path, flights="flight,std,Kiste,Zahl\nZZ 1,2027-02-01 07:00,320,90\n")
    ts.check_files(tmp_path, columns={"seats": "Kiste"}, skip="Zahl")
    ts.check_files(tmp_path, columns={"aircraft": "Kiste", "passengers": "Zahl"})
    read = ts.load_study(tmp_path).headers["flights.csv"]
    assert read == {"flight": "flight", "std": "std", "aircraft": "Kiste", "passengers": "Zahl"}


def test_an_option_that_leads_to_a_fault_is_not_stored(tmp_path):
    write_study(tmp_path)
    with pytest.raises(ts.InputError, match="is not a number"):
        ts.check_files(tmp_path, columns={"load_factor": "flight", "flight": "flight"})
    assert len(ts.load_study(tmp_path).flights) == 2


def test_each_question_stands_above_its_line(tmp_path):
    write_study(tmp_path)
    (roster := tmp_path / "roster.csv").write_text("facility,start,end,servers\nEast,5,6,0\nWest,5,6,1\n")
    with pytest.raises(ts.OpenQuestions):
        ts.check_files(tmp_path, openings=roster)
    profile = tmp_path / "profiles/openings.yaml"
    text = profile.read_text()
    assert text.index("'East'") < text.index(" East:") < text.index("'West'") < text.index(" West:")
    profile.write_bytes(text.replace("East:", "East: North").replace("West:", "West: skip").encode("utf-16"))
    ts.check_files(tmp_path, openings=roster, date_order="day-first")
    assert {(row.facility, row.servers) for row in ts.load_study(tmp_path, openings=roster).openings} == {
        ("North", 0)
    }


def test_a_mistyped_folder_of_profiles_is_refused(tmp_path):
    with pytest.raises(ts.InputError, match="is no folder"):
        ts.load_study(write_study(tmp_path), profiles=tmp_path / "profils")


def test_what_the_user_wrote_is_kept(tmp_path):
    own = """# Ask Anna about this export.
columns: {flight: Flug}  # since May
skip:
  - A  # always empty
  # the next is internal
  - B
values:
  zone:
    010: NULL  # as typed
    'x: y': "06:00"
"""
    write_study(tmp_path, flights="Flug,std,Sitze,C\nZZ 1,2027-02-01 07:00,90,1\n")
    (tmp_path / "profiles").mkdir()
    (profile := tmp_path / "profiles/flights.yaml").write_text(own)
    ts.check_files(tmp_path, columns={"seats": "Sitze"}, skip="C")
    text = profile.read_text()
    for part in (
        "Ask Anna",
        "since May",
        "always empty",
        "is internal",
        "010: NULL  # as typed",
        "'x: y': \"06:00\"",
    ):
        assert text.count(part) == 1
    assert ts.load_study(tmp_path).flights[0].seats == 90
    profile.write_text(untidy := text.replace("seats: ", "seats:    "))
    ts.check_files(tmp_path)
    assert profile.read_text() == untidy


@pytest.mark.parametrize("text", ["*A", "a: b # c", "no", "010", "[x]", "two\nlines", "\x07", "=", "<<", "~"])
def test_a_users_text_stays_text(tmp_path, text):
    document = Document("")
    document.set_default(("values", "zone", text), text, comment=text)
    document.set(("headers",), [text])
    (tmp_path / "flights.yaml").write_text(document.text())
    read = read_document(tmp_path / "flights.yaml", ts.Profile)
    assert (read.values, read.headers) == ({"zone": {text: text}}, (text,))


def test_nothing_is_written_into_a_bundled_study(command, tmp_path):
    (tmp_path / "utc.csv").write_text(IN_UTC)
    for study in ("bwi", BUNDLED / "bwi"):
        assert "--profiles DIR" in command(f"check {study} --flights utc.csv")[2]
    assert not (BUNDLED / "bwi/profiles").exists()
    assert command("check bwi --flights utc.csv --profiles mine --accept")[0] == 0
    assert ts.load_study("bwi", flights="utc.csv", profiles="mine").flights[0].scheduled.hour == 3


def test_a_folder_that_cannot_be_written_still_checks(tmp_path):
    write_study(tmp_path)
    (tmp_path / "profiles").touch()
    assert "The options were not stored" in str(ts.check_files(tmp_path, date_order="day-first"))


def test_the_profile_of_a_counts_file_is_among_a_results_inputs(tmp_path):
    write_study(tmp_path)
    (counts := tmp_path / "lanes.csv").write_text(ONE_SENSOR.format(5))
    digests = []
    for area in ("North", "South", "North"):
        ts.check_files(tmp_path, counts, area=area, measure="throughput")
        digests.append(report_of(ts.check_files(tmp_path, counts)).figures()["inputs"]["observed 1 profile"])
    assert digests[0] == digests[2] != digests[1]
