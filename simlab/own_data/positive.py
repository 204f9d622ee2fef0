"""The positive class, which the user may have typed as text."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from simlab.core.errors import InputError, unknown


def positive_label(positive: Any, labels: Sequence[Any]) -> Any:
    """The one of `labels` that `positive` is or spells; None for None. A regression has none."""
    if positive is None:
        return None
    if not labels:
        raise InputError("positive (--positive) is for classes, but y is a number. Drop it.")
    if positive in labels:
        return labels[labels.index(positive)]
    number = pd.to_numeric(str(positive), errors="coerce")
    for label in labels:
        if str(label) == str(positive) or label == number:
            return label
    raise unknown("class", positive, labels)
