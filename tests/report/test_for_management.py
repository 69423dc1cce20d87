import csv
import re

import pytest
import yaml
from builders import SMALL, small, study_of
from python_calamine import CalamineWorkbook

import terminal_sim as ts
from terminal_sim.report.findings import findings
from terminal_sim.report.run_tables import crowding


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


@pytest.mark.parametrize("name", ["<script>", "=1+1", "{=1+1}", "@SUM(A1)"])
def test_an_areas_name_stays_text_in_every_file_and_reads_back(tmp_path, name):
    terminal = yaml.safe_load(yaml.safe_dump(SMALL).replace("South", f"'{name}'"))
    study = study_of(tmp_path / "study", terminal, north=[{"close": "North"}])
    results = (
        ts.check(study),
        ts.whatif(study, "north", replications=2),
        ts.plan(study, kinds="security", replications=10),
    )
    for number, result in enumerate(results):
        ts.save(result, tmp_path / f"out{number}")

    assert not any(
        "<script" in path.read_text() for kind in ("html", "svg") for path in tmp_path.glob(f"out*/*.{kind}")
    )
    cells = {
        cell
        for path in tmp_path.glob("out*/**/*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    }
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    for path in tmp_path.glob("out*/results.xlsx"):  # a formula would read as its value
        assert name in [row[n] for row in sheets(path)["facilities"] for n in (0, 1)]
    assert name in ts.read_counts(tmp_path / "out1/north/wait.csv", study).areas
    assert name in {
        opening.facility
        for opening in ts.load_study(tmp_path / "study", openings=tmp_path / "out2/openings.csv").openings
    }


def test_the_workbook_holds_the_numbers_of_the_csv_files(study, tmp_path):
    result = ts.run(study)
    book = sheets(ts.save(result, tmp_path / "out") / "results.xlsx")
    header, *rows = book["throughput"]
    assert sum(row[header.index("Gate")] for row in rows) == result.totals["boarded"]
    assert rows[0][0] == result.throughput.time[0]
    assert [row[2] for row in book["facilities"][1:]] == result.facilities.passengers.tolist()


def test_a_fifth_less_capacity_is_a_service_a_quarter_longer(tmp_path):
    study = study_of(tmp_path, small(measured=["Desks"]), slow=[{"service": "security", "factor": 1.25}])
    result = ts.whatif(study, "slow", replications=4)
    less = result.sensitivity.query("scenario == 'baseline' and capacity == 0.8").iloc[0]
    assert less["security_wait_min"] == pytest.approx(result.runs["slow"].totals["security_wait_min"])
    assert "check-in_wait_min" not in less


def test_the_report_begins_with_the_answer_and_ends_with_each_input_marked(tmp_path):
    study = study_of(tmp_path, small(measured=["Desks", "distances"]), north=[{"close": "North"}])
    html = (ts.save(ts.whatif(study, "north", replications=3), tmp_path / "out") / "report.html").read_text()
    text = " ".join(re.sub(r"<[^>]*>", " ", html).split())
    order = [
        "the wait at South reaches",
        "What to do",
        "How far to trust it",
        "with 20% less",
        "Waits with the scenario",
        "Appendix",
        "What this rests on",
    ]
    assert sorted(order, key=text.index) == order
    assert all(
        row in text
        for row in ("Capacity: check-in Measured", "Capacity: security Assumed", "Distances Measured")
    )


def test_the_sentence_on_capacity_names_what_was_varied_and_what_was_not(tmp_path):
    study = study_of(tmp_path, small(measured=["Desks", "South"]), north=[{"close": "North"}])
    said = " ".join(findings(ts.whatif(study, "north", replications=2)))
    assert "The capacity of North is only assumed." in said
    assert "The capacity of South, Desks is measured or fitted and was not varied" in said


def test_with_every_capacity_measured_none_is_varied(tmp_path):
    study = study_of(tmp_path, small(measured=["check-in", "security"]), north=[{"close": "North"}])
    result = ts.whatif(study, "north", replications=2)
    assert result.sensitivity.empty
    assert "20% less" not in (ts.save(result, tmp_path / "out") / "report.html").read_text()


def test_the_worst_hour_is_a_busy_one_and_a_stray_passenger_makes_none(tmp_path):
    """One passenger in a hundred comes long before the lanes open, and waits for hours."""
    terminal = small(demand={"show_up": {"percent_by_min": {60: 0, 120: 99, 280: 0, 300: 1}}})
    for lane in terminal["facilities"][1:3]:
        lane["open"] = [{"from": "05:30", "to": "22:00", "servers": 20}]
        terminal["areas"][3]["floor_m2"] = terminal["areas"][4]["floor_m2"] = 600
    run = ts.run(study_of(tmp_path, terminal), replications=5)
    assert (run.level_of_service.query("area == 'North'").level == "sub-optimum").any()
    assert not {"North", "South"} & {row[0] for row in crowding(run).rows}
