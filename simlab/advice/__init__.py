"""How many rows a study needs, and which estimate to trust. See docs/planning.md."""

from simlab.advice.advising import advise
from simlab.advice.assumptions import Assumptions
from simlab.advice.checking import UnlikeTable
from simlab.advice.choosing import Advice
from simlab.advice.lookalikes import lookalikes
from simlab.advice.planning import planned
from simlab.advice.sample_size import SampleSize
from simlab.advice.several import Several

__all__ = [
    "Advice",
    "Assumptions",
    "SampleSize",
    "Several",
    "UnlikeTable",
    "advise",
    "lookalikes",
    "planned",
]
