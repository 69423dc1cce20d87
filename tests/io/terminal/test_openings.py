"""Opening plans as other programs write them."""

import pandas as pd
import pytest
from builders import write_study

import terminal_sim as ts


def test_a_date_without_a_time_is_its_midnight(tmp_path):
    starts = pd.to_datetime(["2026-03-13", "2026-03-14"])
    plan = pd.DataFrame(
        {"facility": "North", "start": starts, "end": starts + pd.Timedelta(days=1), "servers": [1, 0]}
    )
    plan.to_csv(tmp_path / "plan.csv", index=False)
    assert ":" not in (tmp_path / "plan.csv").read_text()
    last = ts.load_study(write_study(tmp_path), openings=tmp_path / "plan.csv").openings[-1]
    assert (last.start_s, last.end_s, last.servers) == (
        starts[1].timestamp(),
        starts[1].timestamp() + 86_400,
        0,
    )


def test_a_column_for_each_facility_goes_by_the_profiles_names(tmp_path):
    (tmp_path / "plan.csv").write_text("start,end,SIKO 1,South\n05:00,06:00,0,1\n")
    profile = ts.Profile(values={"facility": {"SIKO 1": "North"}})
    study = ts.load_study(
        write_study(tmp_path), openings=tmp_path / "plan.csv", profiles={"openings": profile}
    )
    assert {(row.facility, row.servers) for row in study.openings} == {("North", 0), ("South", 1)}


def test_all_overlaps_are_listed_at_once(tmp_path):
    rows = "".join(f"{name},05:00,07:00,1\n{name},06:00,08:00,0\n" for name in ("North", "South"))
    (tmp_path / "plan.csv").write_text("facility,start,end,servers\n" + rows)
    with pytest.raises(ts.OpenQuestions) as refusal:
        ts.load_study(write_study(tmp_path), openings=tmp_path / "plan.csv")
    assert [question.place.row for question in refusal.value.questions] == [3, 5]
