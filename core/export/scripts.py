"""Scripts that repeat an analysis. A user's text enters them only as a string literal."""

import io
import zipfile
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..models import Model
from ..problem import Problem
from ..reading import Table
from ..support.r_code import r_identifiers, r_strings
from .spreadsheets import safe_csv

R_DATA = "varsift-data.csv"
LONG_CALL = 70  # characters of arguments, from which each gets a line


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
    resamples: int | None = None,
) -> str:
    """`source` is the code that gives the table. `compared` holds keyword arguments for `compare`.

    It prints the tables that the app shows, with a simulation's hits if its `truth` is given.
    """
    stated = {name: _stated(name, value, test_source) for name, value in problem.options.items()}
    lines = [
        *["from pandas import Timestamp"]
        * any(isinstance(row, pd.Timestamp) for row in stated.get("skip_rows", ())),
        "import varsift as vs",
        "",
        f"table = {source}",
        f"problem = {_call('vs.Problem', ['table', repr(problem.target)], stated)}",
        f"path = {_call('vs.select', ['problem', repr(method)], options)}",
        f"at = {'path.default_knob' if at is None else repr(at)}",
        "model = path.at(at)",
        "print(model.description, model.outcome.description, sep='\\n')",
        *(["print(problem.grouping)"] if problem.grouping else []),
        "print(vs.export.steps_table(path, at))",
        f"print({_call('vs.export.paper_table', ['model'], {'resamples': resamples} if resamples else {})})",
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
    rows, encoding, family = model.own_rows(), model.encoding, model.family
    outcome = family.r_outcome(rows)
    names = [*outcome, *encoding.variable_names]
    *columns, weight, group = r_identifiers([*names, "weight", "group"])
    y, variables = columns[: len(outcome)], columns[len(outcome) :]
    marked = [variable.expects_gaps for variable in encoding.variables]
    values = np.where(marked, rows.raw.values, rows.values)  # the script itself marks and fills those gaps
    cells = zip([*columns, weight, group], [*outcome.values(), *values.T, rows.raw.weights, rows.raw.groups])
    data = pd.DataFrame({name.strip("`"): column for name, column in cells if column is not None})
    identifiers = dict(zip(encoding.variable_names, variables))
    setup = [line for term in encoding.terms for line in term.r_setup(identifiers)]
    formula = " + ".join(term.r_term(identifiers) for term in encoding.terms) or "1"
    script = [
        f"# Refits a model chosen with varsift. {R_DATA} holds the rows used, with categories numbered from "
        "0.",
        f'd <- read.csv("{R_DATA}", skip = 1, header = FALSE)',
        f"names(d) <- {r_strings(data)}",
        f"original_names <- setNames({r_strings(names)}, names(d)[1:{len(names)}])",
        *dict.fromkeys(setup),
        *family.r_setup(y[0]),
        f"writeLines({r_strings([model.outcome.description])})",
    ]
    if not model.is_ordinary_fit:
        script.append(
            "# The chosen model is not an ordinary regression. This is the ordinary fit of its variables."
        )
    script.append(f"fit <- {family.r_call.format(family.r_formula(y, formula))}")
    if rows.weighted:
        # With large weights, glm starts so far out that it diverges.
        script.append(f"fit <- update(fit, weights = {weight} / mean({weight}))")
    script += _summary(model) if rows.are_exchangeable else _robust_errors(group if rows.grouped else None)
    script += family.r_ending()
    if not model.is_ordinary_fit and model.coefficients is not None:
        script += _own_coefficients(model)
    return "\n".join(script) + "\n", data


def _summary(model: Model) -> list[str]:
    if crowding := model.stats.get("crowding"):
        return [
            f"# The model is crowded, so varsift multiplies these standard errors by {crowding**0.5:.4f}.",
            "print(summary(fit))",
        ]
    dispersion = model.stats.get("dispersion", 1.0)
    if dispersion == 1:
        return ["print(summary(fit))"]
    return [
        "# The dispersion is that of the full model, which had every candidate.",
        f"print(summary(fit, dispersion = {dispersion!r}))",
    ]


def _robust_errors(group: str | None) -> list[str]:
    lines = [
        "# The standard errors of summary(fit) do not hold here. These are the jackknife's, by refitting.",
        f"unit <- {f'd${group}' if group else 'seq_len(nrow(d))'}",
        "flat <- function(fit) { b <- coef(fit); if (is.matrix(b)) c(b) else b }",
        "estimate <- flat(fit)",
        "pick <- function(b) if (is.null(names(b))) b[seq_along(estimate)] else b[names(estimate)]",
        "without <- function(u) pick(flat(update(fit, data = d[unit != u, ])))",
        "refits <- do.call(rbind, lapply(unique(unit), without))",
    ]
    if group:
        lines.append("se <- apply(refits, 2, sd) * (nrow(refits) - 1) / sqrt(nrow(refits))")
    else:
        lines.append("se <- sqrt(rowSums((t(refits) - estimate)^2))")
    return [*lines, "print(cbind(estimate, se))"]


def _own_coefficients(model: Model) -> list[str]:
    table = pd.DataFrame(model.coefficients)
    values = ", ".join(map(repr, table.to_numpy().ravel("F").tolist()))
    labels = f"list({r_strings(table.index)}, {r_strings(table.columns)})"
    scale = ": changes in probability, not in log odds" if model.link == "indicator" else ""
    return [
        f"# The chosen model's own coefficients{scale}.",
        f"chosen <- matrix(c({values}), {len(table)}, dimnames = {labels})",
        "print(chosen)",
    ]


def r_bundle(model: Model) -> bytes:
    script, data = r_script(model)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.writestr("refit.R", script)
        bundle.writestr(R_DATA, safe_csv(data))
    return buffer.getvalue()


class _Code(str):
    def __repr__(self) -> str:
        return str(self)


def _call(function: str, arguments: list[str], options: Mapping[str, Any]) -> str:
    parts = [*arguments, *(f"{key}={value!r}" for key, value in options.items())]
    if sum(map(len, parts)) < LONG_CALL:
        return f"{function}({', '.join(parts)})"
    return f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")"


def _stated(name: str, value: Any, test_source: str) -> Any:
    """An option of Problem, as a script writes it."""
    if isinstance(value, Table | pd.DataFrame):
        return _Code(test_source)
    return list(value) if isinstance(value, tuple) and name != "test" else value
