"""Every way to finish a stage from an observation, as a tree of steps. Inverse RL weighs them all."""

import numpy as np

from terminal_sim.behaviour.observation import Observation, cost_min, duration_s, is_legal, row_of
from terminal_sim.jit import Records, entry

PLAN_STEP = np.dtype(
    [
        ("before", "i8"),  # the step that it follows
        ("first", "i8"),  # the facility with which its plan begins
        ("row", "i8"),  # of the reward table
        ("cost_min", "f8"),  # of the plan so far
        ("elapsed_s", "f8"),
        ("place", "i8"),
        ("kinds_visited", "i8"),
        ("is_last", "?"),
    ],
    align=True,
)


@entry
def unfold(observation: Observation, steps: Records) -> int:
    """Fill in the steps, of which the first is the present, and return how many there are."""
    now = steps[0]
    now.before = 0
    now.cost_min = 0.0
    now.elapsed_s = 0.0
    now.is_last = False
    now.place = observation.scene.place
    now.kinds_visited = observation.scene.kinds_visited
    index = 0
    count = 1
    while index < count:
        here = steps[index]
        for number in range(0 if here.is_last else observation.scene.options):
            option = observation.options[number]
            if count < len(steps) and is_legal(
                observation, option, here.place, here.elapsed_s, here.kinds_visited
            ):
                step = steps[count]
                count += 1
                step.before = index
                step.first = here.first if index else option.facility
                step.row = row_of(observation, option, here.place, here.elapsed_s)
                step.cost_min = here.cost_min + cost_min(observation, option, here.place)
                step.elapsed_s = here.elapsed_s + duration_s(observation, option, here.place)
                step.place = option.place
                step.kinds_visited = here.kinds_visited | option.kind_bit
                step.is_last = not option.kind_bit
        index += 1
    return count
