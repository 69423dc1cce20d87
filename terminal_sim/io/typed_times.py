"""A time that the user has typed, as a moment."""

import re
from contextlib import suppress
from datetime import datetime

from calibration.errors import InputError, Message, Setting
from terminal_sim.domain.clock import local_time, moment_s
from terminal_sim.domain.study import Study
from terminal_sim.io.tabular.dates import YEARS


def typed_moment_s(typed: datetime | str, setting: Setting, study: Study) -> float:
    """Returns the moment of a date and time. Unless it has an offset, it is in the terminal's time."""
    zone = study.terminal.timezone
    with suppress(ValueError):
        text = re.sub(r"(?<=[ T])(?=\d:)", "0", str(typed).strip())  # 9:30 is 09:30
        if (local := datetime.fromisoformat(text)).year in YEARS:
            return moment_s(local, zone)
    example = f"{local_time(study.start_s, zone):%Y-%m-%d} 11:00"
    raise InputError(
        Message("{} '{}' is not a date with a time.", setting, typed), f'Write it like "{example}".'
    )
