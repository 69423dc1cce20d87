"""A wide file of counts that was saved on Windows names its areas rightly."""

import numpy as np
from builders import checkpoint, study_of

import terminal_sim as ts


def test_a_western_name_finds_its_area_and_dashes_are_gaps(tmp_path):
    terminal = checkpoint()
    terminal["areas"][1]["name"] = "Kontrolle Süd"
    cells = ["–", 60, 62, 64, 66, 68, 70, 72, "–", 74]
    rows = [f"14.03.2026 {hour:02}:00;{cell}\r\n" for hour, cell in enumerate(cells)]
    (tmp_path / "wide.csv").write_bytes("".join(["time;Kontrolle Süd\r\n", *rows]).encode("cp1252"))
    counts = ts.read_counts(tmp_path / "wide.csv", study_of(tmp_path, terminal), measure="throughput")
    assert counts.areas == ("Lanes",)
    np.testing.assert_equal(counts.values[0, -3:], [72, np.nan, 74])
