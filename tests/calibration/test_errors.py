import pickle

from calibration.errors import InputError, Message, Place, Setting
from terminal_sim.cli.flags import as_option

MAPPING = Setting("columns", "Dep {time}", key="std")
ERROR = InputError(
    "no column is called 'std'.",
    Message("Pass {}, or {}.", MAPPING, Message("change {}", Setting("first_day"))),
    Place("week.csv", row=3),
)


def test_an_error_words_its_settings_for_python_and_for_the_command_line():
    start = "week.csv, row 3: no column is called 'std'. Pass"
    assert str(ERROR) == start + " columns={'std': 'Dep {time}'}, or change `first_day`."
    assert ERROR.message.worded(as_option) == start + " --column std='Dep {time}', or change --from."


def test_an_error_keeps_its_data_on_the_way_back_from_a_worker():
    copy = pickle.loads(pickle.dumps(ERROR))
    assert (copy.place.row, copy.settings) == (3, [MAPPING, Setting("first_day")])
