"""The joint law of a linear score and the class, from which each loss's true error follows."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from simlab.core.data import Array
from simlab.core.risk import ORDERS, Risk, panel_rule
from simlab.generators.label_noise import label_costs
from simlab.generators.normal import (
    BELL,
    bivariate_cdf,
    knots_at,
    logistic_mixture,
    normal_rule,
    standard_score,
)
from simlab.losses import Loss
from simlab.losses.traits import Rows, ScoreLaw

_FEW = 6  # with more components, panels for each pair of them would cost too much


class Scores(ScoreLaw):
    """The law of (s, y) for each of many linear scores s."""

    @abstractmethod
    def squared(self) -> Array:
        """E (y - s)^2."""

    @abstractmethod
    def marginal(self) -> "NormalScores":
        """A law with the same marginals, in which s and y are independent."""

    def risk(self, loss: Loss, prior: Array, logits: bool) -> Risk | None:
        """The true error, or None. `prior` is the share of each class."""
        if (costs := label_costs(loss, len(prior))) is not None:
            extra = (self.above(np.zeros(1))[..., 0, :] * (costs[:, 1] - costs[:, 0])).sum(-1)
            value = np.clip(prior @ costs[:, 0] + extra, costs.min(), costs.max())
            return self._known(value)
        if loss.residual_power == 2:
            return self._known(self.squared())
        if loss.residual_power == 1:
            return self.expect(lambda y, s: np.abs(y - s), np.arange(len(prior)))
        return loss.of_scores(self, logits)

    def expect(self, rows: Rows, knots: Array) -> Risk:
        classes = np.flatnonzero(self.prior).tolist()

        def mean(order: int) -> Array:
            score, weights = self.nodes(knots, order)
            by_class = [weights[..., y] * rows(y, score) for y in classes]
            return np.concatenate(by_class, axis=-1).sum(-1)

        return Risk.integrated(*map(mean, ORDERS))

    def _known(self, value: Array) -> Risk:
        return Risk(np.asarray(value)[..., None], self.method)


@dataclass(frozen=True)
class NormalScores(Scores):
    """A score that is normal within each of K components, and there independent of the class."""

    joint: Array  # (K, C): the probability of each component and class
    mean: Array  # (..., K)
    sd: Array  # (..., K)

    method = "closed_form"

    @property
    def prior(self) -> Array:
        return self.joint.sum(0)

    def above(self, thresholds: Array, inclusive: bool = False) -> Array:
        def at(chunk: Array) -> Array:
            gap = self.mean[..., None, :] - chunk[..., None]
            shares = special.ndtr(standard_score(gap, self.sd[..., None, :], inclusive))
            return (shares[..., None, :] * self.joint.T).sum(-1)

        chunks = np.array_split(thresholds, min(len(self.joint), thresholds.shape[-1]), axis=-1)
        return np.concatenate([at(chunk) for chunk in chunks], axis=-2)

    def nodes(self, knots: Array, order: int) -> tuple[Array, Array]:
        z, weights = normal_rule(knots_at(knots[..., None, :], self.mean, self.sd), order)
        score = self.mean[..., None] + self.sd[..., None] * z
        joint = weights[..., None] * self.joint[:, None]
        shape = self.mean.shape[:-1]
        return score.reshape(*shape, -1), joint.reshape(*shape, -1, self.joint.shape[1])

    def knots(self) -> Array:
        if len(self.joint) > _FEW:
            return np.empty(0)
        bells: Array = self.mean[..., None] + self.sd[..., None] * BELL
        return bells.reshape(*self.mean.shape[:-1], -1)

    def auc(self) -> Risk:
        gap = self.mean[..., None, :] - self.mean[..., None]
        sd = np.hypot(self.sd[..., None, :], self.sd[..., None])
        wins = special.ndtr(np.where(gap == 0, 0, standard_score(gap, sd)))
        pairs = np.outer(*(self.joint / self.joint.sum(0)).T)
        return self._known((wins * pairs).sum(-1).sum(-1))

    def squared(self) -> Array:
        gaps = self.mean[..., None] - np.arange(self.joint.shape[1])
        return ((gaps**2 + self.sd[..., None] ** 2) * self.joint).sum(-1).sum(-1)

    def expect(self, rows: Rows, knots: Array) -> Risk:
        """One component at a time, which bounds the memory."""
        each = np.arange(len(self.joint))[:, None]
        parts = (NormalScores(self.joint[k], self.mean[..., k], self.sd[..., k]) for k in each)
        risks = [Scores.expect(part, rows, knots).determinations for part in parts]
        return Risk(sum(risks[1:], risks[0]), "quadrature")

    def marginal(self) -> "NormalScores":
        return NormalScores(np.outer(self.joint.sum(1), self.joint.sum(0)), self.mean, self.sd)


@dataclass(frozen=True)
class OverlappingScores(NormalScores):
    """Many components of one SD. They share their nodes, whose number so does not grow with K."""

    panels: int  # enough to make each about as wide as the SD

    def nodes(self, knots: Array, order: int) -> tuple[Array, Array]:
        least = self.mean.min(-1)
        sd = self.sd[..., 0]
        centres = knots_at(self.mean, least, sd)
        even = np.linspace(BELL[0], centres.max(-1) + BELL[-1], self.panels + 1, axis=-1)
        given = knots_at(knots, least, sd).clip(BELL[0], even[..., -1:])
        z, weights = panel_rule(np.sort(np.concatenate([even, given], axis=-1)), order)
        density = weights[..., None, :] * np.exp(-((z[..., None, :] - centres[..., None]) ** 2) / 2)
        shares = density / density.sum(-1, keepdims=True)
        return least[..., None] + sd[..., None] * z, shares.mT @ self.joint


@dataclass(frozen=True)
class LogisticScores(Scores):
    """A score mean + sd z, and a true logit N(level, variance) whose covariance with z is `shared`.

    With the logistic function written as a mixture of normal ones, y = 1 where a normal variable
    is positive, so most losses need only bivariate normal probabilities.
    """

    mean: Array
    sd: Array
    shared: Array
    level: float
    variance: float

    method = "quadrature"

    @cached_property
    def _latent(self) -> tuple[Array, Array, Array]:
        """Each term's weight (J,), standardised mean (J,) and correlation with z (..., J)."""
        weights, scales = logistic_mixture()
        sd = np.sqrt(self.variance + scales**2)
        return weights, self.level / sd, self.shared[..., None] / sd

    @cached_property
    def prior(self) -> Array:
        weights, h, _ = self._latent
        return special.ndtr([-h, h]) @ weights

    def above(self, thresholds: Array, inclusive: bool = False) -> Array:
        weights, h, rho = self._latent
        k = standard_score(self.mean[..., None] - thresholds, self.sd[..., None], inclusive)
        both = (bivariate_cdf(h, k[..., None], rho[..., None, :]) * weights).sum(-1)
        return np.stack([special.ndtr(k) - both, both], axis=-1)

    def knots(self) -> Array:
        return np.empty(0)

    def auc(self) -> Risk:
        """E[y Phi(z)] counts the pairs ordered rightly, beside half of those within class 1."""
        weights, h, rho = self._latent
        excess = (special.owens_t(h, rho / np.sqrt(2 - rho * rho)) * weights).sum(-1)
        return self._known(0.5 + excess / self.prior.prod())

    def squared(self) -> Array:
        weights, h, rho = self._latent
        covariance = self.sd * (weights * np.exp(-h * h / 2) * rho).sum(-1) / np.sqrt(2 * np.pi)
        return self.marginal().squared() - 2 * covariance

    def nodes(self, knots: Array, order: int) -> tuple[Array, Array]:
        z, weights = normal_rule(self._edges(knots), order)
        logit = self.level + self.shared[..., None] * z
        one = np.zeros(z.shape)  # the probability of class 1
        for weight, scale in zip(*logistic_mixture(), strict=True):
            one += weight * special.ndtr(logit * (self._rest + scale**2) ** -0.5)
        score = self.mean[..., None] + self.sd[..., None] * z
        return score, np.stack([weights * (1 - one).clip(0), weights * one], axis=-1)

    @cached_property
    def _rest(self) -> Array:
        """(..., 1): the variance of the true logit given z."""
        return np.maximum(self.variance - self.shared[..., None] ** 2, 0)

    def _edges(self, knots: Array) -> Array:
        """The z of these scores, and where the probability of class 1 is steep."""
        steps = np.array([-12, -6, -3, -1.2, 0, 1.2, 3, 6, 12]) * np.sqrt(self._rest + 3)
        edges = (
            knots_at(knots, self.mean, self.sd),
            knots_at(steps, np.array(self.level), self.shared),
        )
        return np.concatenate(edges, axis=-1)

    def marginal(self) -> NormalScores:
        return NormalScores(self.prior[None], self.mean[..., None], self.sd[..., None])
