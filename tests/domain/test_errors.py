"""An error in a file keeps its cause and its remedy on its way to getting a place."""

import pickle

import pytest
from builders import small, study_of

import terminal_sim as ts
from calibration.errors import Message, Place, Setting
from terminal_sim.domain.errors import Fault, errors_at


def test_an_error_that_is_given_a_place_keeps_its_settings():
    with pytest.raises(ts.InputError) as raised, errors_at(Place("fog.yaml", line=3)):
        raise ts.InputError("it is too long.", Message("Change {}.", Setting("last_day")))
    assert str(raised.value) == "fog.yaml, line 3: it is too long. Change `last_day`."
    assert raised.value.settings == [Setting("last_day")]


def test_a_fault_in_the_terminal_file_has_its_line_cause_and_remedy_apart(tmp_path):
    terminal = small()
    terminal["facilities"][0]["area"] = "Dseks"
    with pytest.raises(ts.InputError) as raised:
        study_of(tmp_path, terminal)
    error = raised.value
    assert (error.cause, str(error.remedy)) == ("unknown area 'Dseks'.", "Did you mean 'Desks'?")
    assert "Dseks" in error.place.path.read_text().splitlines()[error.place.line - 1]


def test_a_fault_in_a_scenario_has_them_too(study, tmp_path):
    path = tmp_path / "shut.yaml"
    path.write_text("changes:\n- close: Desks\n- close: Norht\n")
    with pytest.raises(ts.InputError) as raised:
        study.scenario(path)
    assert (raised.value.place, raised.value.remedy) == (Place(path, line=3), "Did you mean 'North'?")


def test_a_fault_survives_pickling():
    copy = pickle.loads(pickle.dumps(Fault(("areas", 2), "no id.", "Add one.")))
    assert (copy.location, str(copy)) == (("areas", 2), "no id. Add one.")
