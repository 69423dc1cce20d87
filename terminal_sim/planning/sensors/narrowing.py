"""How far readings narrow an answer: a ridge regression over the draws, judged on each draw left out.

The answer is often skewed, as a queue is either short or jammed. So the regression works on its normal
scores, and intervals are turned back into minutes by the answer's own quantiles.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from calibration.rounding import eigenvectors

COMPONENTS = 4
PENALTIES = (0.003, 0.03, 0.3, 3.0)
"""For each draw, on features with a variance of one."""
CLEAR = 2.5
"""Standard errors. The best of many useless sensors can show a smaller gain by chance."""


class Prediction(NamedTuple):
    """What some readings tell of each draw's answer, by a regression that was fitted without that draw."""

    errors: np.ndarray
    """In normal scores."""
    width: float
    """The mean width of the 90% intervals, in the answer's unit."""

    def is_clearly_better_than(self, other: "Prediction") -> bool:
        saved = other.errors**2 - self.errors**2
        return bool(self.width < other.width and saved.mean() > CLEAR * saved.std() / np.sqrt(len(saved)))


def normal_scores(values: np.ndarray) -> np.ndarray:
    """Returns each column's ranks as the quantiles of a standard normal. Ties share one."""
    return ndtri((rankdata(values, axis=0) - 0.5) / len(values))


def features(readings: np.ndarray) -> np.ndarray:
    """Sums up one sensor's [draw, interval] as its level, its peak and its main patterns over the day."""
    logs = np.log1p(readings.astype(float))
    centred = logs - logs.mean(axis=0)
    patterns = centred @ eigenvectors(centred.T @ centred, least_share=1e-9)[1][:, :COMPONENTS]
    sizes = np.column_stack([readings.mean(axis=1), readings.max(axis=1)])
    columns = np.hstack([normal_scores(sizes), np.log1p(sizes), patterns])
    spreads = columns.std(axis=0)
    return (columns - columns.mean(axis=0))[:, spreads > 1e-9] / spreads[spreads > 1e-9]


class Fitted(NamedTuple):
    """What a regression makes of each draw."""

    residuals: np.ndarray
    leverages: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        """Each is exactly the error of the regression that is fitted without that draw."""
        return self.residuals / (1 - self.leverages)


class Ridge(NamedTuple):
    """A ridge regression, whose hat matrix is `root @ root.T`."""

    penalty: float
    root: np.ndarray
    fitted: Fitted

    def with_features(self, block: np.ndarray) -> Fitted:
        """Returns the fit with some further features, by the Woodbury identity."""
        unexplained = block - self.root @ (self.root.T @ block)
        inverse = np.linalg.inv(block.T @ unexplained + self.penalty * np.eye(block.shape[1]))
        gains = unexplained @ inverse
        residuals, leverages = self.fitted
        return Fitted(
            residuals - gains @ (residuals @ block), leverages + np.sum(gains * unexplained, axis=1)
        )


class Narrowing:
    """Predicts one answer from any choice of sensors."""

    def __init__(self, answers: np.ndarray) -> None:
        self._scores = normal_scores(answers)
        self._centred = self._scores - self._scores.mean()
        self._quantiles = (np.sort(self._scores), np.sort(answers))

    def given(self, blocks: Sequence[np.ndarray]) -> Prediction:
        """Returns the prediction from some sensors' `features`. Without any it is the prior's."""
        if not blocks:
            return self._prediction(self._centred, np.full(len(self._scores), self._scores.mean()))
        return self._best(regression.fitted for regression in self._regressions(blocks))

    def with_each(self, known: Sequence[np.ndarray], blocks: Iterable[np.ndarray]) -> Iterator[Prediction]:
        """Yields what `given` returns for the known sensors and each further one, at far less cost."""
        regressions = self._regressions(known)
        for block in blocks:
            yield self._best(regression.with_features(block) for regression in regressions)

    def _regressions(self, blocks: Sequence[np.ndarray]) -> list[Ridge]:
        count = len(self._scores)
        design = np.hstack([np.empty((count, 0)), *blocks])
        patterns, sizes, _ = np.linalg.svd(design, full_matrices=False)
        regressions = []
        for penalty in count * np.array(PENALTIES):
            root = patterns * sizes / np.sqrt(sizes**2 + penalty)
            residuals = self._centred - root @ (self._centred @ root)
            regressions.append(Ridge(penalty, root, Fitted(residuals, np.sum(root**2, axis=1) + 1 / count)))
        return regressions

    def _best(self, by_penalty: Iterable[Fitted]) -> Prediction:
        """Returns the prediction of the penalty that does best on the draws that are left out."""
        errors = min((own.errors for own in by_penalty), key=np.linalg.norm)
        return self._prediction(errors, self._scores - errors)

    def _prediction(self, errors: np.ndarray, predicted: np.ndarray) -> Prediction:
        low, high = (
            np.interp(predicted + end, *self._quantiles) for end in np.quantile(errors, [0.05, 0.95])
        )
        return Prediction(errors, float(np.mean(high - low)))
