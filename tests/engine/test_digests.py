"""The bundled studies' visit tables, as digests. A change that should alter no result must keep them all."""

import hashlib
import json
from pathlib import Path

import pytest

import terminal_sim as ts

DIGESTS = json.loads(Path(__file__).with_name("digests.json").read_text())


def digest_of(name, scenario):
    """Times are rounded to a tenth of a second, so that the last digits of a processor do not matter."""
    visits = ts.run(ts.load_study(name), scenario=scenario, rewards="paper", seed=3).visits()
    return hashlib.sha256(visits.to_csv(float_format="%.1f", lineterminator="\n").encode()).hexdigest()


@pytest.mark.parametrize(("name", "scenario"), [(name, own) for name in DIGESTS for own in DIGESTS[name]])
def test_a_bundled_study_has_the_visits_that_were_stored(name, scenario):
    """If you meant to change the simulation, store the new digests, and say why in the commit."""
    assert digest_of(name, scenario) == DIGESTS[name][scenario]
