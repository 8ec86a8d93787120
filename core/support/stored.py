"""From JSON's lists back to what frozen values hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def with_tuples(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}


def with_arrays(stored: Mapping[str, Any]) -> dict[str, Any]:
    return {key: np.array(value) for key, value in stored.items()}
