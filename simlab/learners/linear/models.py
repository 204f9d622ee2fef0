"""Fitted linear rules."""

from functools import partial

import numpy as np
from scipy import special

from simlab.core.data import Array, Data
from simlab.learners.base import Models, channels

ABSENT = -1e30  # the intercept of a class that a training set lacked: its probability is 0


class LinearModels(Models):
    """Scores `X @ coef + intercept`, with `coef` (R, S, L, K, p) and `intercept` (R, S, L, K).

    K is 1 for a regression, and for two classes, where a positive score predicts class 1. With
    more classes K is their number and the largest score wins. With `logits`, the probabilities
    are the logistic function or the softmax of the scores.
    """

    smooth = True

    def __init__(
        self, data: Data, status: Array, coef: Array, intercept: Array, logits: bool = False
    ) -> None:
        super().__init__(data, status)
        self.coef = np.ascontiguousarray(coef)
        self.intercept = intercept
        self.logits = logits

    def predict(self, X: Array) -> Array:
        return self.from_scores(self.scores(X).mT)

    def scores(self, X: Array) -> Array:
        """(R, S, L, K, m)."""
        replicates, splits, path, k, p = self.coef.shape
        scores = self.coef.reshape(replicates, X.shape[1], -1, p) @ X.mT
        scores = scores.reshape(replicates, splits, path, k, -1)
        scores += self.intercept[..., None]
        return scores

    def from_scores(self, scores: Array) -> Array:
        """Predictions (..., W) from linear scores (..., K)."""
        if not self.data.classes:
            return scores
        if self.data.classes > 2:
            return channels(
                self.data, scores, partial(special.softmax, axis=-1) if self.logits else None
            )
        labels = (scores > 0).astype(float)
        if not self.data.scores:
            return labels
        both = np.concatenate([-scores, scores], axis=-1)
        return np.concatenate([labels, special.expit(both) if self.logits else both], axis=-1)

    def linear(self) -> "LinearModels":
        return self
