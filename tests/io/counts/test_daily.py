"""Counts of whole days."""

import pytest
from builders import small, study_of

import terminal_sim as ts

FLIGHTS = "flight,date,std,seats\n" + "".join(f"XA 1,2026-03-{day},08:00,150\n" for day in range(25, 32))


@pytest.mark.parametrize("measure", ["throughput", "occupancy"])
def test_daily_counts_are_read_as_days_and_refused_across_a_change_of_the_clocks(tmp_path, measure):
    study = study_of(tmp_path, small(timezone="Europe/Berlin"), FLIGHTS)

    def read(days):
        rows = "".join(f"2026-03-{day} 00:00,North,{50 + day}\n" for day in days)
        (tmp_path / "counts.csv").write_text(f"time,area,{measure}\n{rows}")
        return ts.read_counts(tmp_path / "counts.csv", study)

    assert read([26, 27, 28]).bins.step_s == 86_400
    with pytest.raises(ts.InputError, match="row 5: the counts are daily"):
        read([27, 28, 29, 30])
