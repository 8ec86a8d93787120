"""The sample data sets that ship with varsift."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..reading import Table, read_table
from .problem import Problem

_HERE = Path(__file__).parent.parent
APP_FOLDER = _HERE / "_app" if (_HERE / "_app").exists() else _HERE.parent  # installed, or a checkout


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str
    credit: str
    target: str
    options: dict[str, Any] = field(default_factory=dict)  # for Problem: the family, and the non-predictors

    @property
    def file(self) -> Path:
        return APP_FOLDER / "sample_data" / f"{self.name}.csv"

    def table(self) -> Table:
        return read_table(self.file, header=1)

    def problem(self, **options: Any) -> Problem:
        return Problem(self.table(), self.target, **self.options | options)


SAMPLES = {
    name: Sample(name, **entry)
    for name, entry in tomllib.loads((APP_FOLDER / "sample_data" / "samples.toml").read_text("utf-8")).items()
}
