"""The day and the hour of a schedule for which a terminal is sized."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date, timedelta
from statistics import mean
from typing import NamedTuple

import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.domain.clock import local_time, midnight_s
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.study import Study
from terminal_sim.engine.demand_packing import passengers_per_seat
from terminal_sim.engine.preferences import Preferences

DAYS_A_WEEK = 7


class DesignDay(NamedTuple):
    """Its passengers are those expected on the flights that are scheduled, in both directions."""

    day: date
    is_of_average_week: bool
    """If not, the schedule is shorter than a week, and this is its busiest day."""
    by_day: dict[date, float]
    hour_start_s: float
    """The design hour is the day's busiest 60 minutes."""
    hour_passengers: float
    days_with_busier_hour: int

    @property
    def passengers(self) -> float:
        return self.by_day[self.day]

    @property
    def busier_days(self) -> int:
        return sum(round(passengers) > round(self.passengers) for passengers in self.by_day.values())

    def of(self, study: Study) -> Study:
        """Returns the study cut down to this day. One whose flights are all on it stays whole."""
        if len(self.by_day) == 1:
            return study
        zone = study.terminal.timezone
        start_s = max(study.start_s, midnight_s(self.day, zone))
        end_s = min(study.end_s, midnight_s(self.day + timedelta(1), zone))
        return study.during([(start_s, end_s)])


def design_day_of(study: Study, preferences: Preferences) -> DesignDay:
    """Returns the second busiest day of an average week in the peak month, with its busiest hour."""
    flights = scheduled_in(study)
    times_s = np.array([flight.scheduled_s for flight in flights])
    passengers = np.array([_expected_passengers(flight, study, preferences) for flight in flights])
    by_day: dict[date, float] = defaultdict(float)
    rows_by_day: dict[date, list[int]] = defaultdict(list)
    for row, on_board in enumerate(passengers.tolist()):
        flown_on = local_time(times_s[row], study.terminal.timezone).date()
        by_day[flown_on] += on_board
        rows_by_day[flown_on].append(row)

    has_a_week = len(by_day) >= DAYS_A_WEEK
    day = _busy_day(_peak_month(by_day)) if has_a_week else max(by_day, key=by_day.__getitem__)
    hours = {own: _busiest_hour(times_s[rows], passengers[rows]) for own, rows in rows_by_day.items()}
    start_s, most = hours[day]
    busier = sum(round(in_hour) > round(most) for _, in_hour in hours.values())
    return DesignDay(day, has_a_week, dict(by_day), start_s, most, busier)


def scheduled_in(study: Study) -> list[Flight]:
    """Returns the flights that are scheduled in the period, in that order. Refuses a period without any."""
    flights = sorted(filter(study.is_in_period, study.flights), key=lambda flight: flight.scheduled_s)
    if not flights:
        remedy = Message("Widen it with {} and {}.", Setting("first_day"), Setting("last_day"))
        raise InputError("No flight is scheduled in the period.", remedy)
    return flights


def _expected_passengers(flight: Flight, study: Study, preferences: Preferences) -> float:
    fitted = None if flight.is_arrival else preferences.demand.get(flight.zone)
    return flight.seats * flight.growth * passengers_per_seat(study.terminal, flight, fitted)


def _peak_month(by_day: Mapping[date, float]) -> Mapping[date, float]:
    """Returns the days of the month with the most passengers a day. A month needs a week of them to count."""
    months: dict[date, dict[date, float]] = defaultdict(dict)
    for day, passengers in by_day.items():
        months[day.replace(day=1)][day] = passengers
    long_enough: list[Mapping[date, float]]
    long_enough = [month for month in months.values() if len(month) >= DAYS_A_WEEK]
    return max(long_enough or [by_day], key=lambda month: mean(month.values()))


def _busy_day(by_day: Mapping[date, float]) -> date:
    """Returns the most typical date of the second busiest day of the week."""
    weekdays = Counter(day.weekday() for day in by_day)
    average = dict.fromkeys(weekdays, 0.0)
    for day, passengers in by_day.items():
        average[day.weekday()] += passengers / weekdays[day.weekday()]
    weekday = sorted(average, key=lambda weekday: -round(average[weekday], 3))[:2][-1]
    dates = [day for day in by_day if day.weekday() == weekday]
    return min(dates, key=lambda day: round(abs(by_day[day] - average[weekday]), 3))


def _busiest_hour(times_s: np.ndarray, passengers: np.ndarray) -> tuple[float, float]:
    """Returns the start of the 60 minutes with the most passengers, and their number."""
    before = np.append(0, passengers.cumsum())
    in_hour = before[np.searchsorted(times_s, times_s + 3600)] - before[:-1]
    return float(times_s[in_hour.argmax()]), float(in_hour.max())
