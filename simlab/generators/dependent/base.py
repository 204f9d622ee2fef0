"""Generators whose true errors follow from their settings, and not from what they draw."""

from simlab.core.errors import InputError
from simlab.generators.base import Generator


class DependentGenerator(Generator):
    """Its `deployments` never call `draw`, so a subclass that changes the law must restate them."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for method in ("draw", "test_points", "exact_risk"):
            if _depth(cls, method) < _depth(cls, "deployments"):
                raise InputError(
                    f"{cls.__name__} overrides {method}, but its true errors would still be those "
                    "of the class that it extends. Override deployments too, or write a function "
                    "that returns Sample(X, y, test=(X_new, y_new))."
                )


def _depth(cls: type, method: str) -> int:
    """How far up its bases a class finds a method."""
    return next(depth for depth, base in enumerate(cls.__mro__) if method in vars(base))
