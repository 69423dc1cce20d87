"""One calibration's simulations answer for other counts of the same days."""

import json

import pytest
from builders import small, study_of

import terminal_sim as ts


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """A folder with `study`, the log `first` of a fit to the default assumptions, and other counts."""
    folder = tmp_path_factory.mktemp("earlier")
    study = study_of(folder / "study")
    ts.run(study, seed=1).occupancy.to_csv(folder / "first.csv", index=False)
    ts.calibrate(study, ts.read_counts(folder / "first.csv", study), budget=300, log_folder=folder / "first")
    rewards = ts.run(study).rewards
    rewards.loc[rewards.action == "South", "mu"] += 3
    rewards.to_csv(folder / "truth.csv", index=False)
    truth = ts.run(study, rewards=folder / "truth.csv", seed=2)
    truth.occupancy.query("area != 'Desks'").iloc[20:].to_csv(folder / "second.csv", index=False)
    return folder, truth.visits().query("kind == 'security'").facility.eq("South").mean()


def test_other_counts_with_fewer_areas_get_their_own_answer_without_a_search(earlier, command, tmp_path):
    folder, true_share = earlier
    log = {path: path.read_bytes() for path in (folder / "first").iterdir()}
    line = f"calibrate {folder}/study --observed {folder}/second.csv --reuse {folder}/first --out second"
    status, printed, _ = command(line)
    assert (status, "earlier calibration's simulations" in " ".join(printed.split())) == (0, True)
    visits = ts.run(ts.load_study(folder / "study"), fit=tmp_path / "second").visits()
    assert visits.query("kind == 'security'").facility.eq("South").mean() == pytest.approx(
        true_share, abs=0.1
    )
    assert json.loads((tmp_path / "second/summary.json").read_text())["simulations"] == 19  # the pilot runs
    assert {path: path.read_bytes() for path in (folder / "first").iterdir()} == log


def test_another_terminal_other_intervals_and_an_empty_folder_are_refused(earlier, tmp_path):
    folder, _ = earlier
    study = ts.load_study(folder / "study")
    other = study_of(tmp_path / "other", small(walking_m_s=0.9))
    ts.run(study, interval_min=30).occupancy.to_csv(tmp_path / "coarse.csv", index=False)
    for own_study, counts, log, message in [
        (other, folder / "second.csv", folder / "first", "other inputs: the terminal"),
        (study, tmp_path / "coarse.csv", folder / "first", "None of these counts lies in"),
        (study, folder / "second.csv", tmp_path, "holds no simulations"),
    ]:
        with pytest.raises(ts.InputError, match=message):
            ts.calibrate(own_study, ts.read_counts(counts, own_study), reuse=log)


def test_counts_that_give_another_demand_are_refused(tmp_path, study):
    counts = ts.run(study, interval_min=15).throughput.query("area in ['North', 'South']")

    def times(factor):
        counts.assign(throughput=factor * counts.throughput).to_csv(tmp_path / "counts.csv", index=False)
        return ts.read_counts(tmp_path / "counts.csv", study)

    ts.calibrate(study, times(1), budget=50, demand="fit", log_folder=tmp_path / "log")
    with pytest.raises(ts.InputError, match="another demand or other closures"):
        ts.calibrate(study, times(2), demand="fit", reuse=tmp_path / "log")
