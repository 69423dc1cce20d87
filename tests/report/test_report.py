import base64
import re

import pytest
import yaml
from builders import SMALL, study_of

import terminal_sim as ts
from terminal_sim.report.findings import findings


def plots(html):
    return [
        base64.b64decode(data).decode()
        for data in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', html)
    ]


def test_a_calibration_report_is_self_contained_and_states_its_figures(calibrated):
    folder, calibration = calibrated
    html = (folder / "fit/report.html").read_text()
    assert f"ΔQ is {calibration.delta_q:,.0f}, " in html
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|srcset|href)="([^"]*)', html))
    drawn = "".join(plots(html))
    assert all(label in drawn for label in ("Counted", "Simulated", "Noise floor"))


def test_counts_that_no_preferences_could_give_are_not_called_a_fit(tmp_path, study):
    counts = ts.run(study).occupancy
    counts.assign(occupancy=3 * counts.occupancy).to_csv(tmp_path / "counts.csv", index=False)
    calibration = ts.calibrate(study, ts.read_counts(tmp_path / "counts.csv", study), budget=50)
    assert (
        "The fit does not reproduce the counts"
        in (ts.save(calibration, tmp_path / "fit") / "report.html").read_text()
    )


def test_users_text_stays_text(tmp_path):
    name = "<b>南$x^$"
    terminal = yaml.safe_load(yaml.safe_dump(SMALL).replace("South", name)) | {
        "name": "<script>alert(1)</script>"
    }
    result = ts.whatif(study_of(tmp_path, terminal, north=[{"close": "North"}]), "north", replications=3)
    html = (ts.save(result, tmp_path / "out") / "report.html").read_text()
    assert "<script>" not in html
    assert "wait at &lt;b&gt;南$x^$ reaches" in html
    assert "&lt;b&gt;南$x^$" in plots(html)[0]
    assert "preferences are assumed" in html


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"close": ["North", "South"]}, "is not back to normal"),
        ({"close": ["North", "South"], "from": "06:00", "to": "06:30"}, "back to normal by 06:4"),
        ({"resize": "Gate", "servers": 1}, "wait at Gate reaches"),
        ({"resize": "Desks", "servers": 13}, "no queue grows"),
    ],
)
def test_the_findings_say_where_a_queue_grows_and_whether_it_recovers(tmp_path, change, words):
    """Half an hour shut holds up some 47 people, whom the lanes then clear at a net 2.6 a minute."""
    assert words in " ".join(findings(ts.whatif(study_of(tmp_path, change=[change]), "change")))


def test_of_several_days_the_plot_shows_the_one_that_changes_most(tmp_path):
    flights = "flight,std,seats\nA,2026-03-14 08:00,200\nB,2026-03-15 08:00,400\nC,2026-03-16 08:00,200\n"
    result = ts.whatif(
        study_of(tmp_path, flights=flights, north=[{"close": "North"}]), "north", replications=3
    )
    assert (
        "From Sunday 15 March 2026"
        in plots((ts.save(result, tmp_path / "out") / "report.html").read_text())[0]
    )
