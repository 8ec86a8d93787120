"""Scripts that repeat an analysis. A user's text enters them only as a string literal."""

import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from ..data.reading import Table
from ..model import Model
from ..predictors import Equations
from ..problem import Problem
from .spreadsheets import safe_csv

R_DATA = "varsift-data.csv"
R_RESERVED = {
    "if",
    "else",
    "repeat",
    "while",
    "function",
    "for",
    "in",
    "next",
    "break",
    "TRUE",
    "FALSE",
    "NULL",
    "NA",
    "Inf",
    "NaN",
}


def reading_code(file: str, options: Mapping[str, Any]) -> str:
    return _call("vs.read_table", [repr(file)], options)


def python_script(
    problem: Problem,
    source: str,
    method: str,
    options: Mapping[str, Any],
    at: float | None,
    compared: Mapping[str, Any] | None = None,
    test_source: str = "test_rows",
    truth: Collection[str] | None = None,
) -> str:
    """`source` is the code that gives the table. `compared` holds keyword arguments for `compare`.

    It prints the tables that the app shows, with a simulation's hits if its `truth` is given.
    """
    stated = {
        key: _Code(test_source)
        if isinstance(v, Table | pd.DataFrame)
        else list(v)
        if isinstance(v, tuple) and key != "test"
        else v
        for key, v in problem.options.items()
    }
    lines = [
        "import varsift as vs",
        "",
        f"table = {source}",
        f"problem = {_call('vs.Problem', ['table', repr(problem.target)], stated)}",
        f"path = {_call('vs.select', ['problem', repr(method)], options)}",
        f"at = {'path.default_knob' if at is None else repr(at)}",
        "model = path.at(at)",
        "print(model.description, model.outcome.description, sep='\\n')",
        "print(vs.export.steps_table(path, at))",
        "print(vs.export.model_table(model, problem))",
    ]
    if compared:
        scoring = {} if truth is None else {"truth": list(truth)}
        lines += [
            "",
            f"comparison = {_call('vs.compare', ['problem'], compared)}",
            "print(comparison.verdict)",
            f"print({_call('vs.export.accuracy_table', ['comparison'], scoring)})",
        ]
        if problem.test_rows:
            lines.append(
                f"print({_call('vs.export.accuracy_table', ['comparison'], {'on_test': True} | scoring)})"
            )
    return "\n".join(lines) + "\n"


def r_script(model: Model) -> tuple[str, pd.DataFrame]:
    """A script in plain R that refits the model's terms, and the data that it reads."""
    rows, encoding, outcome = model.own_rows(), model.encoding, model.outcome
    y, *names = _r_names([outcome.name, *encoding.variables])
    data, lines = {y: rows.y}, []
    for j, name in enumerate(names):
        data[name] = rows.values[:, j]
        if j in encoding.levels:
            lines.append(_r_factor(name, encoding.levels[j]))
    if outcome.classes:
        lines.append(_r_factor(y, outcome.classes))
    terms, centred = list(names), {}
    for j in {j for term in encoding.products for j in term} - encoding.levels.keys():
        if abs(mean := data[names[j]].mean()) > 10 * data[names[j]].std():  # or lm would drop its powers
            centred[j] = f"({names[j]} - {mean:.10g})"
    for term in encoding.products:
        powers = Counter(term).items()
        terms.append(
            ":".join(
                f"I({centred.get(j, names[j])}^{power})" if power > 1 else names[j] for j, power in powers
            )
        )
    formula = f"{y} ~ {' + '.join(terms) or '1'}"
    fit = {
        "linear": "lm({}, d)",
        "logistic": "glm({}, binomial, d)",
        "multinomial": "nnet::multinom({}, d, maxit = 1000, reltol = 1e-14)",
    }
    script = [
        f"# Refits a model chosen with varsift. {R_DATA} holds the rows used, with categories numbered from "
        "0.",
        f'd <- read.csv("{R_DATA}", fileEncoding = "UTF-8-BOM")',
        f"original_names <- setNames({_r_strings([outcome.name, *encoding.variables])}, names(d))",
        *lines,
        f"writeLines({_r_strings([outcome.description])})",
    ]
    if model.uncertainty is None:
        script.append(
            "# The chosen model is not an ordinary regression. This is the ordinary fit of its variables."
        )
    if centred:
        script.append(
            "# Powers of values far from zero are centred: the fit is the same, its lower coefficients "
            "differ."
        )
    script += [f"fit <- {fit[outcome.family].format(formula)}", "print(summary(fit))"]
    if model.uncertainty is None and isinstance(model.predictor, Equations):
        table = pd.DataFrame(model.coefficients)
        values = ", ".join(map(repr, table.to_numpy().ravel("F").tolist()))
        labels = f"list({_r_strings(table.index)}, {_r_strings(table.columns)})"
        script += [
            "# The chosen model's own coefficients"
            + (": changes in probability, not in log odds." if model.link == "indicator" else "."),
            f"chosen <- matrix(c({values}), {len(table)}, dimnames = {labels})",
            "print(chosen)",
        ]
    return "\n".join(script) + "\n", pd.DataFrame(data)


def r_bundle(model: Model) -> bytes:
    script, data = r_script(model)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("refit.R", script)
        bundle.writestr(R_DATA, safe_csv(data))
    return buffer.getvalue()


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def _call(function: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    parts = [*arguments, *(f"{key}={value!r}" for key, value in options.items())]
    if sum(map(len, parts)) < 70:
        return f"{function}({', '.join(parts)})"
    return f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _r_names(names: list[str]) -> list[str]:
    """Plain identifiers, so that no name can mean anything in a formula."""
    result: dict[str, None] = {}
    for name in names:
        plain = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        plain = (
            plain
            if plain[:1].isalpha() and plain not in R_RESERVED and not plain.startswith("NA_")
            else f"x_{plain}"
        )
        while plain in result:
            plain += "_"
        result[plain] = None
    return list(result)


def _r_strings(values: Any) -> str:
    return f"c({', '.join(json.dumps(str(value), ensure_ascii=False) for value in values)})"


def _r_factor(name: str, levels: tuple[Any, ...]) -> str:
    return f"d${name} <- factor(d${name}, 0:{len(levels) - 1}, {_r_strings(levels)})"
