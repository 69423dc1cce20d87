"""A slip in the terminal file is answered with what to write."""

import pytest
from builders import small, study_of

import terminal_sim as ts


@pytest.mark.parametrize(
    ("facility", "remedy"),
    [
        ({"kind": "Security"}, r"Did you mean 'security'\?"),
        ({"kind": "cafe"}, r"Use one of: check-in, .*food.* your own needs 'service_s' and a stage"),
        ({"kind": "cafe", "service_s": "unknown"}, r"food.* a first guess as 'service_s'"),
    ],
)
def test_an_unknown_kind_is_named_with_the_known_ones(tmp_path, facility, remedy):
    terminal = small()
    terminal["facilities"][4].update(facility)
    with pytest.raises(ts.InputError, match=rf"line 23: '\w+' is not one of the known kinds\. .*{remedy}"):
        study_of(tmp_path, terminal)


@pytest.mark.parametrize(
    ("zone", "remedy"),
    [
        *((zone, "like Europe/Zurich") for zone in ("CEST", "GMT+1", "+01:00", "Europe", "", "/Europe/")),
        ("zurich", "Did you mean 'Europe/Zurich'"),
        ("America/New York", "Did you mean 'America/New_York'"),
    ],
)
def test_an_unknown_time_zone_is_answered_with_a_name(tmp_path, zone, remedy):
    with pytest.raises(
        ts.InputError, match=rf"terminal\.yaml, line \d+: .* not a time zone's name.*{remedy}"
    ):
        study_of(tmp_path, small(timezone=zone))


@pytest.mark.parametrize(
    "part",
    [
        {"demand": {"load_factor": 85}},
        {"standards": {"security": {"target_share": 85}}},
        {"passenger_types": [small()["passenger_types"][0] | {"share": 85}]},
    ],
)
def test_a_percentage_without_its_sign_is_answered_with_both_spellings(tmp_path, part):
    with pytest.raises(ts.InputError, match=r"line \d+: \w+: 85 is more than 1\. .* write 85% or 0\.85\."):
        study_of(tmp_path, small(**part))
