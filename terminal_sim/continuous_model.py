"""A Mesa model that moves in continuous time, and can be copied whenever its clock stands still.

Nothing here knows of terminals.
"""

import copy
import dis
import gc
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Self

import mesa
from mesa.experimental.mesa_signals import Observable, ObservableSignals
from mesa.experimental.mesa_signals.signals_util import create_weakref
from mesa.time import Event, EventGenerator, Priority, Schedule

from calibration.errors import InputError


class _Clock(Observable):
    """Mesa sets `time` before each step and event, and at the end of a run. This takes the model along."""

    def __set__(self, model: "ContinuousModel", time: float) -> None:
        if model._has_started:
            model._move_to(time)
        else:
            super().__set__(model, time)


class ContinuousModel(mesa.Model):
    """A subclass defines `_catch_up`, and calls `_start` once it has been set up."""

    time = _Clock()
    _has_started = False
    _is_moving = False
    """Whether `_catch_up` is under way, or was broken off."""

    def schedule_event(self, function: Callable[[], object], **when: Any) -> Event:
        """Calls a function `at` a time or `after` a while, as Mesa does."""
        callback = _callback(function)
        event = super().schedule_event(callback, **when)
        _keep_alive(callback, event)
        return event

    def schedule_recurring(
        self, function: Callable[[], object], schedule: Schedule, priority: Priority = Priority.DEFAULT
    ) -> EventGenerator:
        """Calls a function again and again, as Mesa does."""
        callback = _callback(function)
        generator = super().schedule_recurring(callback, schedule, priority)
        _keep_alive(callback, generator)
        return generator

    def __copy__(self) -> Self:
        """Returns a deep copy, since two models with a clock each cannot share their agents."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        self._require_rest("copied")
        self._require_no_step_under_way()
        subscribers = {
            signal: [handler for reference in references if (handler := reference())]
            for signal, references in self.subscribers.items()
        }
        for function in itertools.chain(self._functions_to_call(), *subscribers.values()):
            self._require_free_of_model(function)
        return vars(self) | {"subscribers": subscribers, "_next_event_id": next(Event._ids)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Events at one time run in the order of their ids, which start again in each process.
        Event._ids = itertools.count(max(next(Event._ids), state.pop("_next_event_id")))
        subscribers = state.pop("subscribers")
        self.__dict__.update(state)
        self.subscribers = defaultdict(list)
        for signal, handlers in subscribers.items():
            self.subscribers[signal] = [create_weakref(handler) for handler in handlers]

    def _catch_up(self) -> None:
        """Plays all that happens until `time`."""
        raise NotImplementedError

    def _start(self) -> None:
        self._has_started = True
        self._move_to(self.time)

    def _move_to(self, time: float) -> None:
        self._require_rest("run")
        self._require_in_order(time)
        self._require_all_agents()
        earlier = self._time
        self._time: float = time
        self._is_moving = True
        self._catch_up()
        self._is_moving = False
        if time != earlier:
            self.notify("time", ObservableSignals.CHANGED, old=earlier, new=time)

    def _require_rest(self, done: str) -> None:
        if self._is_moving:
            raise InputError(
                f"The model cannot be {done} from within `choose`, or after an error has broken off its run.",
                "Do it in `step` or in a scheduled event. After an error, start from a new model or a copy.",
            )

    def _require_in_order(self, time: float) -> None:
        next_step = self._default_schedule.next_scheduled_time
        if not time >= self.time or (next_step is not None and time > next_step):
            raise InputError(
                f"The clock cannot go from {self.time:g} to {time:g}: it never goes back or skips a step.",
                "Move it with `run_for` or `run_until`, outside any step. If an error has broken off a step, "
                "start from a new model or a copy.",
            )

    def _require_all_agents(self) -> None:
        if len(self.agents) != sum(map(len, self.agents_by_type.values())):
            raise InputError(
                "`model.agents` or `model.agents_by_type` has been changed in place, which Mesa forbids.",
                "Take an agent out with `agent.remove()`, and select without `inplace`.",
            )

    def _require_no_step_under_way(self) -> None:
        """Refuses a copy that would lack the rest of a step, and with it all later steps."""
        for generator in self._event_generators:
            if generator._current_event is not None and generator._current_event not in self._event_list:
                raise InputError(
                    "The model cannot be copied in the middle of a step or of a recurring event.",
                    "Copy it between two runs, or in an event from `schedule_event`. A reporter's value is "
                    "copied, so report an agent's `unique_id` or a cell's `coordinate`, and not the object.",
                )

    def _require_free_of_model(self, callback: object) -> None:
        """Refuses a function that would go on using this model when a copy calls it."""
        while isinstance(callback, partial | MethodType):
            callback = callback.func if isinstance(callback, partial) else callback.__func__
        if isinstance(callback, FunctionType) and _can_reach(callback, self):
            raise InputError(
                f"The model cannot be copied, because its copy would call `{callback.__name__}`, "
                "which uses the original.",
                "Pass the model as an argument, as in `functools.partial(function, model)`, or use a method "
                "of the model. Or schedule the function after making the copy.",
            )

    def _functions_to_call(self) -> Iterator[object]:
        """Yields the functions of the events to come, and the reporters."""
        for event in self._event_list._events:
            if not event.CANCELED:
                yield event.fn()
        for generator in self._event_generators:
            yield generator.function()
            yield generator.schedule.interval
        for collector in vars(self).values():
            if isinstance(collector, mesa.DataCollector):
                by_type = collector.agenttype_reporters.values()
                for reporters in (collector.model_reporters, collector.agent_reporters, *by_type):
                    yield from reporters.values()


def _callback(function: Callable[[], object]) -> Callable[[], object]:
    """Returns the function in a form that Mesa takes, which a lambda is not."""
    return function if isinstance(function, MethodType) else partial(function)


def _keep_alive(callback: Callable[[], object], event: Event | EventGenerator) -> None:
    """Ties a callback to its event, because Mesa silently drops one that nothing else refers to.

    An agent's own events still end with the agent.
    """
    if not isinstance(getattr(callback, "__self__", None), mesa.Agent):
        event.callback = callback


def _can_reach(function: FunctionType, model: mesa.Model) -> bool:
    """Returns whether the variables that a function takes from outside itself lead to the model."""
    pending: list[object] = [function]
    seen = set()
    while pending:
        value = pending.pop()
        if value is model:
            return True
        if id(value) in seen or isinstance(value, type | ModuleType):
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            pending += [value.__closure__, value.__defaults__, value.__kwdefaults__]
            pending += [value.__globals__.get(name) for name in _global_names(value.__code__)]
        else:
            pending += gc.get_referents(value)
    return False


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _global_names(instruction.argval)
