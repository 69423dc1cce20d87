"""How long a task still takes, at its pace so far."""


class TimeLeft:
    def __init__(self) -> None:
        self._beginnings: dict[str, tuple[float, int]] = {}
        """By task, when it was first heard of, and how much of it was done then."""

    def in_words(self, task: str, done: int, total: int, now_s: float) -> str:
        """Returns how far a task is and, once that can be told, how long it still takes."""
        begun_s, done_before = self._beginnings.setdefault(task, (now_s, done))
        words = f"{task}: {done:,} of {total:,}" if total > 1 else task
        if not done_before < done < total:
            return words
        left_s = (now_s - begun_s) * (total - done) / (done - done_before)
        return f"{words}, about {_duration(left_s)} left"


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
