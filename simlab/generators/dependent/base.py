"""Generators whose true errors follow from their settings, and not from what they draw."""

from simlab.generators.base import Generator


class DependentGenerator(Generator):
    """Its `deployments` are laws of their own, which call none of these methods."""

    _fixed_methods = ("draw", "test_points", "exact_risk")
