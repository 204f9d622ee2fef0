import numpy as np
import pytest

from simlab import generators as g
from simlab.core.data import concatenate
from simlab.engine.scenario import Scenario


class OwnInputs(g.Linear):
    deployments = g.Generator.deployments

    def inputs(self, rng, shape):
        return rng.random((*shape, self.p))


class OwnDraw(g.Linear):
    deployments = g.Generator.deployments

    def draw(self, rng, replicates, n):
        return self.respond(rng, rng.random((replicates, n, self.p)))


@pytest.mark.parametrize(
    "generator",
    [
        g.Linear(1),
        g.Linear(4, rho=0.5, centre=[3], spread=2, noise=g.Heteroscedastic()),
        g.Logistic(3, rho=-0.3, noise=1),
        g.Friedman1(),
        OwnInputs(2),
        OwnDraw(2),
    ],
    ids=repr,
)
@pytest.mark.parametrize("start, stop", [(0, 512), (100, 600), (255, 257)])
def test_datasets_that_span_blocks_are_those_of_the_blocks(generator, start, stop):
    scenario = Scenario(generator, 10, seed=1, test_points=100)
    rngs = map(scenario.stream("data").rng, range(3))
    blocks = concatenate([generator.draw(rng, scenario.block, 10) for rng in rngs])
    data = scenario.data(range(start, stop))
    np.testing.assert_array_equal(data.X, blocks.X[start:stop])
    np.testing.assert_array_equal(data.y, blocks.y[start:stop])
