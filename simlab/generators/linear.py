"""The linear model with Gaussian inputs."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from simlab.core.data import Array, Data
from simlab.core.errors import InputError, number
from simlab.core.risk import Risk
from simlab.generators.additive import Additive
from simlab.generators.gaussian_inputs import GaussianInputs
from simlab.generators.noise import Noise, as_noise
from simlab.learners.base import Models
from simlab.losses import Loss


@dataclass(frozen=True)
class Linear(GaussianInputs, Additive):
    """y = x . beta + noise, with standard normal inputs whose correlation is rho^|i - j|.

    `beta` is padded with zeros to length p. `noise` is an SD, or a `Noise`. `centre`, also padded,
    moves the inputs' means, and `spread` is their SD. With `r2`, beta is scaled so that the signal
    has that share of the variance of y.
    """

    p: int
    beta: float | Sequence[float] | Array = (1.0,)
    noise: float | Noise = 1.0
    rho: float = 0.0
    _: KW_ONLY
    centre: float | Sequence[float] | Array = ()
    spread: float = 1.0
    r2: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_inputs()
        if self.r2 is not None:
            self.set_fields(r2=number("Linear's r2", self.r2, 0, 1, ends="[)"))
            self.set_fields(slopes=self._slopes_for(self.r2))

    def _slopes_for(self, r2: float) -> Array:
        variance = as_noise(self.noise).mean_variance
        if not variance or np.isinf(variance):
            raise InputError(
                f"{self} needs a noise whose variance is known, finite and above 0. Change the "
                "noise, or drop r2 and set beta."
            )
        return self.unit_slopes() * np.sqrt(variance * r2 / (1 - r2))

    def mean(self, X: Array) -> Array:
        used = 1 + self.slopes.nonzero()[0].max(initial=0)  # thousands of zeros may follow
        return X[..., :used] @ self.slopes[:used]

    def standardised(self, X: Array) -> Array:
        return (X[..., 0] - self.means[0]) / self.spread

    def has_density(self, example: Data) -> bool:
        return as_noise(self.noise).mean_variance != 0

    def shuffled_risk(self, models: Models, loss: Loss) -> Risk | None:
        return twin.exact_risk(models, loss) if (twin := self._without_slopes(loss)) else None

    def shuffled_bayes_risk(self, loss: Loss) -> Risk | None:
        return twin.bayes_risk(loss) if (twin := self._without_slopes(loss)) else None

    def _without_slopes(self, loss: Loss) -> "Linear | None":
        """A law with zero slopes that gives every rule its error on shuffled y, if there is one."""
        noise = as_noise(self.noise)
        if self.centre or noise.mean_variance is None:
            return None
        if loss.residual_power != 2 and len(noise.normal_mixture()) != 1:
            return None
        variance = noise.mean_variance + np.square(self.whitened(self.slopes)).sum()
        return replace(self, beta=0, noise=float(np.sqrt(variance)), r2=None)

    def exact_deviations(self, models: Models) -> Array | None:
        """The basis is the constant, and then the white normals behind x."""
        if (rule := models.linear()) is None:
            return None
        missed = rule.coef[..., 0, :] - self.slopes
        offset = rule.intercept[..., 0] + self.at_centre(missed)
        return np.concatenate([offset[..., None], self.whitened(missed)], axis=-1)

    def exact_risk(self, models: Models, loss: Loss) -> Risk | None:
        """A linear rule misses f(x) by a normal amount, independent of the noise."""
        if not loss.residual_power or (deviations := self.exact_deviations(models)) is None:
            return None
        noise = as_noise(self.noise)
        offset = deviations[..., 0]
        variance = np.square(deviations[..., 1:]).sum(-1)
        if loss.residual_power == 2:
            known = noise.mean_variance
            return None if known is None else Risk.exact(offset**2 + variance + known)
        return noise.absolute_with_normal(offset, variance)
