"""When a what-if says that a queue is back to normal."""

import re
from datetime import timedelta

from builders import DAY, checkpoint, small, study_of, write_study

import terminal_sim as ts
from terminal_sim.report.findings import findings, report_of


def said(study, scenario):
    return " ".join(findings(ts.whatif(study, scenario, replications=20, vary_capacity=False)))


def test_a_checkpoint_that_stays_shut_does_not_recover(shuangliu, tmp_path):
    (tmp_path / "shut.yaml").write_text('changes: [{close: security, from: "09:00", to: "12:00"}]')
    sentences = said(shuangliu, tmp_path / "shut.yaml")
    of_security = re.findall(r"The wait at Security [^.]*\.\d\. (It [^.]*)\.", sentences)
    assert set(of_security) == {"It is not back to normal when the last passengers come"}


def test_a_queue_that_clears_as_the_passengers_thin_out_has_recovered(shuangliu):
    assert "10:00" <= re.search(r"back to normal by (\d\d:\d\d)", said(shuangliu, "q11-closed"))[1] <= "10:45"


def test_a_queue_that_comes_back_later_is_not_passed_over(tmp_path):
    rows = (f"XA {hour},2026-03-14 {hour}:00,100" for hour in range(8, 20))
    twice = [
        {"close": "security", "from": "07:00", "to": "07:30"},
        {"close": "security", "from": "15:00", "to": "15:10"},
    ]
    study = study_of(tmp_path, flights="\n".join(["flight,std,seats", *rows]), twice=twice)
    assert re.search(
        r"back to normal by 0[78]:\d\d\. It is longer than usual again at 15:00", said(study, "twice")
    )


def test_the_last_services_of_a_lane_that_closes_are_no_recovery(tmp_path):
    terminal = small()
    for lanes in terminal["facilities"][1:3]:
        lanes["open"] = [{"from": "06:30", "to": "08:00"}]
    assert "back to normal by" not in said(study_of(tmp_path, terminal, north=[{"close": "North"}]), "north")


def test_a_queue_that_outlasts_the_period_has_not_recovered_although_its_waits_count_ever_less(tmp_path):
    """From 20:00, 100 come in an hour and 60 are served, so 160 wait at midnight."""
    rows = (f"F{n},{DAY + timedelta(minutes=6 * n)},10" for n in range(200, 300))
    slow = [{"service": "Lanes", "factor": 2, "from": "20:00"}]
    folder = write_study(tmp_path, checkpoint(), "\n".join(["flight,std,seats", *rows]), slow=slow)
    study = ts.load_study(folder, first_day=DAY.date(), last_day=DAY.date())
    result = ts.whatif(study, "slow", replications=4, vary_capacity=False)
    sentences = " ".join(findings(result))
    assert "reaches at least" in sentences
    assert "It is not back to normal when the period ends." in sentences
    assert "why they seem to shrink" in (ts.save(result, tmp_path / "out") / "report.html").read_text()
    assert result.baseline.totals["still_waiting"] == 0
    assert 50 < result.runs["slow"].totals["still_waiting"] < 160
    caveats = " ".join(report_of(result).summary.caveats)
    assert re.search(r"With 'slow', the period ends with \d+ passengers still in a queue", caveats)


def test_a_queue_that_only_moves_to_another_time_has_not_grown(tmp_path):
    flights = "flight,std,seats\nXA 1,2026-03-14 08:00,400\nXA 2,2026-03-14 08:30,300\n"
    sentences = said(study_of(tmp_path, flights=flights, early=[{"show_up_earlier_min": 120}]), "early")
    assert "wait at Desks" not in sentences
