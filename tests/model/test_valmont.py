"""The example Valmont, with a day of its operational database's export as it is."""

from pathlib import Path

import pandas as pd
import pytest

import terminal_sim as ts

ROOT = Path(__file__).parents[2]
EXPORT = ROOT.parent / "shared/samples/valmont/aodb-may.xlsx"
DAY = "2026-05-12"

pytestmark = pytest.mark.skipif(not EXPORT.exists(), reason="Valmont's export is not beside the checkout")


@pytest.fixture(scope="module")
def study():
    return ts.load_study(ROOT / "examples/valmont", flights=EXPORT, first_day=DAY, last_day=DAY)


@pytest.fixture(scope="module")
def ordinary(study):
    return ts.run(study)


def test_a_day_brings_the_exports_passengers_and_loses_nobody(study, ordinary):
    rows = pd.read_excel(EXPORT, header=2, engine="calamine")
    booked = (
        rows[rows["Sched Time"].dt.strftime("%F") == DAY].groupby("A/D")[["Booked Pax", "Transfer Pax"]].sum()
    )
    totals, flown = ordinary.totals, ordinary.by_flight.groupby("direction").sum(numeric_only=True)
    assert len(study.terminal.passenger_types) == 3
    assert flown.passengers.tolist() == pytest.approx(booked["Booked Pax"].tolist(), rel=0.03)
    assert totals["connecting"] == booked["Transfer Pax"]["D"]
    assert flown.connecting["arrival"] == pytest.approx(booked["Transfer Pax"]["A"], rel=0.03)
    assert totals["passengers"] == sum(totals[name] for name in ("boarded", "exited", "missed", "inside"))
    assert totals["missed"] < 0.01 * flown.passengers["departure"]


def test_an_inbound_that_is_an_hour_late_makes_its_passengers_miss_their_connections(
    study, ordinary, tmp_path
):
    """The flight is the morning's with the most passengers who have under 70 minutes."""
    tight = pd.DataFrame(
        (cohort.inbound.name, cohort.outbound.name, cohort.connecting)
        for cohort in study.cohorts
        if cohort.inbound and cohort.outbound and study.is_in_period(cohort.inbound)
        if cohort.inbound.scheduled.hour in range(6, 10)
        and cohort.outbound.actual_s - cohort.inbound.actual_s < 4200
    ).set_axis(["inbound", "flight", "passengers"], axis=1)
    inbound = tight.groupby("inbound").passengers.sum().idxmax()
    doomed = tight[tight.inbound == inbound]
    (tmp_path / "late.yaml").write_text(f"changes: [{{delay: {inbound}, minutes: 60}}]")
    planned = ts.run(study, scenario=tmp_path / "late.yaml")
    missed = planned.missed.query("inbound == @inbound and cause == 'late inbound flight'")
    assert set(missed.flight) >= set(doomed.flight)
    assert planned.totals["missed_connections"] >= doomed.passengers.sum() > 5
    assert planned.totals["missed_connections"] > ordinary.totals["missed_connections"]

    model = ts.TerminalModel(study)
    model.run_until(5 * 60)
    model.delay(inbound, 60)
    model.run_until(12 * 60)
    live = model.missed().query("inbound == @inbound and cause == 'late inbound flight'")
    pd.testing.assert_frame_equal(live.reset_index(drop=True), missed.reset_index(drop=True))
