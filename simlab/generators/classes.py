"""Classification laws whose class probabilities are known at every x."""

from abc import abstractmethod

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.risk import Risk, jittered_grid
from simlab.generators.base import IndependentRows
from simlab.generators.label_noise import chance_risk, constant_risk, label_costs, least_loss
from simlab.generators.scores import Scores
from simlab.learners.base import Models
from simlab.learners.linear.models import ABSENT, LinearModels
from simlab.losses import BRIER, ZERO_ONE, Loss

_BAYES_GROUPS = 16


def categorical(u: Array, probabilities: Array) -> Array:
    """Codes with these probabilities (..., C), from uniforms (...)."""
    codes = np.zeros(u.shape, np.int64)
    for bound in np.moveaxis(probabilities.cumsum(-1), -1, 0)[:-1]:
        codes += u >= bound
    return codes


def linear_score(rule: LinearModels) -> tuple[Array, Array]:
    """The slopes (R, S, L, p) and the intercept of rules that have one score."""
    intercept = rule.intercept[..., 0]
    # Beside the intercept of a one-class fit, any slopes are lost to rounding.
    one_class = np.abs(intercept) >= -ABSENT / 2
    return np.where(one_class[..., None], 0.0, rule.coef[..., 0, :]), intercept


class Classes(IndependentRows):
    """A law for x, and the probability of each class given x."""

    @abstractmethod
    def probabilities(self, X: Array) -> Array:
        """(..., C) at X (..., p)."""

    @property
    def prior(self) -> Array | None:
        """(C,): the share of each class, if it is known exactly."""
        return None

    @property
    def has_signal(self) -> bool:
        """False only if the class is known to be independent of x."""
        return True

    def scores(self, coef: Array, intercept: Array) -> Scores | None:
        """The law of the class and x . coef + intercept, for `coef` (..., p), if it is known."""
        return None

    def true_logit(self) -> tuple[Array, float] | None:
        """The slopes and intercept of the log odds, if there are two classes and it is linear."""
        return None

    def class_shares(self) -> Array | None:
        return self.prior

    def respond(self, rng: np.random.Generator, X: Array) -> Data:
        probabilities = self.probabilities(X)
        y = categorical(rng.random(X.shape[:-1]), probabilities)
        return Data(X, y, probabilities.shape[-1])

    def integrates(self, loss: Loss) -> bool:
        return loss.integrable

    def expected_loss(self, loss: Loss, X: Array, predictions: Array) -> Array:
        return loss.expected(self.probabilities(X), predictions)

    def loss_at(self, loss: Loss, X: Array, predictions: Array) -> Array:
        return loss.expected(self.probabilities(X), predictions, sample=False)

    @property
    def bayes_reads_inputs(self) -> bool:
        return self.has_signal

    def least_at(self, loss: Loss, X: Array) -> Array | None:
        return least_loss(loss, self.probabilities(X), sample=False)

    def shuffled_risk(self, models: Models, loss: Loss) -> Risk | None:
        return self.linear_risk(models, loss, shuffled=True)

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        if not self.has_signal and (risk := chance_risk(loss, self.prior, models)):
            return risk
        return self.linear_risk(models, loss)

    def linear_risk(self, models: Models, loss: Loss, shuffled: bool = False) -> Risk | None:
        """The error of rules with one linear score; if `shuffled`, for labels independent of x."""
        if (rule := models.linear()) is None or rule.coef.shape[3] > 1:
            return None
        if (law := self.scores(*linear_score(rule))) is None or (prior := self.prior) is None:
            return None
        law = law.marginal() if shuffled else law
        return law.risk(loss, prior, rule.logits)

    def bayes_risk(self, loss: Loss) -> Risk | None:
        if not self.has_signal and (prior := self.prior) is not None:
            return constant_risk(loss, prior)
        return self._linear_bayes(loss) or self._sampled_bayes(loss)

    def _linear_bayes(self, loss: Loss) -> Risk | None:
        if (logit := self.true_logit()) is None or (prior := self.prior) is None:
            return None
        # On codes 0 and 1 the best predictions are the probability and the likelier class.
        loss = {2: BRIER, 1: ZERO_ONE}.get(loss.residual_power, loss)
        slopes, intercept = logit
        costs = label_costs(loss, 2)
        if costs is None and not loss.traits.elicits:
            return None
        if costs is not None:
            regrets = loss.badness(costs[[0, 1], [1, 0]]) - loss.badness(costs.diagonal())
            if not (regrets > 0).all():
                return None
            intercept += np.log(regrets[1] / regrets[0])
        law = self.scores(slopes, np.array(intercept))
        return law.risk(loss, prior, logits=True) if law else None

    def _sampled_bayes(self, loss: Loss) -> Risk | None:
        rng = np.random.default_rng(0)
        p = self.inputs(rng, (2,)).shape[1]
        size = min(2048, max(64, 2**16 // p))  # fewer points where rows are long
        points = (self._spread_points(rng, size, p) for _ in range(_BAYES_GROUPS))
        risks = least_loss(loss, np.stack([self.probabilities(X) for X in points]))
        return None if risks is None else Risk(risks, "monte_carlo")

    def _spread_points(self, rng: np.random.Generator, size: int, p: int) -> Array:
        """Random inputs; with one or two of them, one in each cell of a grid."""
        if p <= 2:
            side = round(size ** (1 / p))
            if (grid := self.from_unit(jittered_grid(rng, side, p))) is not None:
                return grid
        return self.inputs(rng, (size,))
