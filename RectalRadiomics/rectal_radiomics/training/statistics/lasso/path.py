"""Many LASSO problems on one table, followed together from large penalties to small.

Each problem minimises its weighted mean loss plus lambda x the sum of |coefficient| x the feature's weighted SD. The
problems differ only in their row weights, so a fold is a problem whose held-out rows weigh nothing. Between two
neighbouring lambdas one Newton step on the few features in play nearly always suffices.
"""

import numpy as np

from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.lasso.losses import Loss

_CONSTANT = 1e-10
_NEVER = 1e30  # the penalty of a feature that is constant in a problem
_JITTER = 1e-10  # lets identical features share a coefficient
_LONGEST_STEP = 3.0  # in logits; beyond it Newton's quadratic is no guide
_MOST_STEPS = 100


class LassoProblems:
    """Holds each problem's solution at the last lambda that was asked for."""

    def __init__(self, x: Floats, loss: Loss, weights: Floats) -> None:
        """``x`` is rows by features, best standardised; ``weights`` is problems by rows."""
        self._loss = loss
        self._weights = weights / weights.sum(axis=1, keepdims=True)
        # The first row is the intercept's. The last, of zeros, pads the problems to one size.
        self._design = np.zeros((x.shape[1] + 2, len(x)))
        self._design[0], self._design[1:-1] = 1, x.T
        variance = self._weights @ np.square(self._design).T - np.square(self._weights @ self._design.T)
        self._penalty = np.where(variance > _CONSTANT, np.sqrt(np.abs(variance)), _NEVER)
        self._penalty[:, 0] = 1

        self._beta = np.zeros_like(self._penalty)
        self._beta[:, 0] = loss.intercepts(self._weights)
        self.scores: Floats = np.repeat(self._beta[:, :1], len(x), axis=1)
        """Problems by rows: the linear predictor, for held-out rows too."""
        self._curvature = self._weights.copy()
        self._pull = np.empty_like(self._beta)
        self._refresh(slice(None))
        self.largest_lambda = float(np.abs(self._pull[0, 1:]).max())
        """Where the first problem's first feature enters."""
        self._tension = self._earlier_tension = self._pull / max(self.largest_lambda, _CONSTANT)

    @property
    def intercepts(self) -> Floats:
        return self._beta[:, 0]

    @property
    def coefficients(self) -> Floats:
        return self._beta[:, 1:-1]

    def descend_to(self, penalty: float, tolerance: float) -> None:
        """From the start, solve at one lambda however small."""
        steps = 2 + int(np.log(self.largest_lambda / penalty) / 0.2)
        for on_the_way in np.geomspace(self.largest_lambda, penalty, steps)[1:-1]:
            self.move_to(on_the_way, 0.1)
        self.move_to(penalty, tolerance)

    def move_to(self, penalty: float, tolerance: float) -> None:
        """Solve at a lambda near the last, until the optimality conditions hold within a share of it."""
        # A feature is in the model where its tension, pull / lambda, is 1. Its trend says which enter next.
        entering = np.abs(2 * self._tension - self._earlier_tension) > 1
        unsolved: slice | Indices = slice(None)
        for _ in range(_MOST_STEPS):
            self._newton_step(unsolved, entering, penalty)
            self._refresh(unsolved)
            tension, signs = self._pull[unsolved] / penalty, np.sign(self._beta[unsolved])
            signs[:, 0] = 0
            error = np.abs(tension - signs)
            error[:, 1:] -= signs[:, 1:] == 0
            wrong = error.max(axis=1) > tolerance
            if not wrong.any():
                break
            unsolved, entering = np.arange(len(self._beta))[unsolved][wrong], error[wrong] > 0
        self._earlier_tension, self._tension = self._tension, self._pull / penalty

    def _refresh(self, problems: slice | Indices) -> None:
        """Update the loss's downhill slope along each feature, per unit of that feature's penalty."""
        slopes = self._loss.slopes(self.scores[problems], self._weights[problems])
        self._curvature[problems] = slopes.curvature
        self._pull[problems] = slopes.residuals @ self._design.T / self._penalty[problems]

    def _newton_step(self, problems: slice | Indices, entering: Flags, penalty: float) -> None:
        in_play = entering | (self._beta[problems] != 0)
        in_play[:, 0] = True
        counts = in_play.sum(axis=1)
        used = np.arange(counts.max()) < counts[:, None]
        features = np.full(used.shape, len(self._design) - 1)
        features[used] = np.flatnonzero(in_play) % in_play.shape[1]
        cells = np.arange(len(self._beta))[problems, None], features

        start, pull = self._beta[cells], self._pull[cells]
        signs = np.sign(np.where(start != 0, start, pull))
        signs[:, 0] = 0
        design = self._design[features]
        hessian = (design * self._curvature[problems, None]) @ design.transpose(0, 2, 1)
        hessian.reshape(len(used), -1)[:, :: used.shape[1] + 1] += _JITTER
        target = (pull - penalty * signs) * self._penalty[cells] + (hessian @ start[..., None])[..., 0]
        step = _minimise_keeping_signs(hessian, target, start, signs) - start

        change = (step[:, None] @ design)[:, 0]
        if np.abs(change).max() > _LONGEST_STEP:
            reach = np.abs(change * (self._weights[problems] > 0)).max(axis=1, keepdims=True)
            share = _LONGEST_STEP / np.maximum(reach, _LONGEST_STEP)
            step, change = step * share, change * share
        self._beta[cells] = start + step
        self.scores[problems] += change


def _minimise_keeping_signs(hessian: Floats, target: Floats, start: Floats, signs: Floats) -> Floats:
    """Head for each quadratic's minimum; a coefficient that would change sign on the way stops at zero and leaves."""
    best: Floats = np.asarray(np.linalg.solve(hessian, target[..., None])[..., 0], dtype=float)
    position = start.copy()
    while (best * signs < 0).any():
        crossing = best * signs < 0
        blocked = np.flatnonzero(crossing.any(axis=1))
        reached_at = np.divide(position, position - best, out=np.ones_like(best), where=crossing)
        first = reached_at.min(axis=1, keepdims=True)
        position += first * (best - position)
        problem, leaving = np.nonzero(crossing & (reached_at <= first))
        hessian[problem, leaving] = hessian[problem, :, leaving] = 0
        hessian[problem, leaving, leaving] = 1
        position[problem, leaving] = target[problem, leaving] = 0
        best[blocked] = np.linalg.solve(hessian[blocked], target[blocked, :, None])[..., 0]
    return best
