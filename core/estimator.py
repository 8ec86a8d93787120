"""Any method as a scikit-learn estimator and transformer."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_consistent_length, column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .families import family_named
from .problem import MIN_ROWS, Problem
from .reading import as_table
from .reading.codes import as_codes
from .reading.matching import matched
from .rows import LoadedRows
from .support.arrays import Floats, Mask
from .support.errors import VarsiftError
from .validation import select


class Selector(SelectorMixin, BaseEstimator):
    """Select variables with a varsift method; then predict with its model, or pass on the chosen columns.

    `at` is the point on the method's knob (by default its own choice), and `options` are the method's.
    `family` is by default read from y, as in Problem. Naming it also tells scikit-learn whether this is a
    classifier, which decides whether its folds are stratified. A DataFrame may hold categories.

    Counts may have an `exposure`. For `family="cox"`, y has two columns, the time and the status; or it is a
    structured array with the status first, as scikit-survival has it. Predictions are then relative risks.

    Every column is a candidate. Gaps, and labels that training lacked, take the training mean or commonest
    level; with `missing="drop"`, their rows are not fitted, predicted or scored. `notices_` holds what
    the problem and the model have to say.
    """

    def __init__(
        self,
        method: str = "pac",
        at: float | None = None,
        options: Mapping[str, Any] | None = None,
        family: str | None = None,
        missing: str = "fill",
    ) -> None:
        self.method, self.at, self.options, self.family = method, at, options, family
        self.missing = missing

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        if _classifies(self.family):
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags(multi_class=not self._is_binary)
        elif self.family:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags(poor_score=True)
        return tags

    def fit(
        self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None, exposure: Any = None
    ) -> Self:
        """Rows are independent unless `groups` is given. Then the method's folds and tests go by those."""
        if y is None:
            raise VarsiftError("Selector requires y to be passed, but the target y is None.")
        frame = self._frame(X, reset=True)
        y, status = _time_and_status(y) if self._has_status else (y, None)
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(frame, y, groups, sample_weight, exposure)
        if _classifies(self.family):
            check_classification_targets(y)
            if len(set(y.tolist())) == 1:
                raise VarsiftError("y holds only one class, so there is nothing to explain.")
        names = as_table(frame[:0]).frame.columns  # as the problem will spell them
        by_role = {
            "y": y,
            "group": None if groups is None else column_or_1d(groups),
            "weights": None if sample_weight is None else _checked_weights(sample_weight),
            "exposure": None if exposure is None else column_or_1d(exposure),
            "status": status,
        }
        columns = {role: _unused(role, names) for role, cells in by_role.items() if cells is not None}
        frame = frame.assign(**{name: _as_labels(by_role[role]) for role, name in columns.items()})
        roles = {"group": None, "time": None, **columns}
        target = str(roles.pop("y"))
        problem = Problem(frame, target, include=names, family=self.family, missing=self.missing, **roles)
        if self._is_binary and len(problem.outcome_family.outcome.levels) > 2:
            raise VarsiftError(
                "Only binary classification is supported by the logistic family. Use the multinomial."
            )
        options: dict[str, Any] = {"folds": None, **(self.options or {})}
        path = select(problem, self.method, **options)
        self.model_ = (path.default if self.at is None else path.at(self.at)).without_rows()
        self.support_ = names.isin(self.model_.encoding.variable_names)
        self.notices_ = list(dict.fromkeys([*problem.notices, *self.model_.notices]))
        self.__dict__.pop("classes_", None)
        if _classifies(problem.family):
            self.classes_ = np.unique(y)
        return self

    def predict(self, X: Any, exposure: Any = None) -> np.ndarray:
        """NaN, or None among classes, for a row that cannot be predicted. The exposure is 1 by default."""
        result = self._predictions(X, exposure)
        if not hasattr(self, "classes_"):
            return result.prediction.to_numpy()
        labels = self.classes_[np.nan_to_num(self._probabilities(result)).argmax(1)]
        known = result.prediction.notna().to_numpy()
        return labels if known.all() else np.where(known, labels, np.array(None))

    def _may_classify(self) -> bool:
        if hasattr(self, "model_"):
            return hasattr(self, "classes_")
        return self.family is None or _classifies(self.family)

    @available_if(_may_classify)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._probabilities(self._predictions(X, None))

    def score(self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None) -> float:
        """On the rows that the model can predict: R², accuracy, deviance R² for counts, or Harrell's C."""
        predicted = self.predict(X, exposure)
        known = pd.notna(predicted)
        measure = accuracy_score if hasattr(self, "classes_") else r2_score
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        if self.model_.family.partner_role:
            return self._score_of_events(X, y, exposure, known, weights)
        return float(measure(column_or_1d(y)[known], predicted[known].tolist(), sample_weight=weights))

    def _score_of_events(self, X: Any, y: Any, exposure: Any, known: Mask, weights: Floats | None) -> float:
        family, encoding = self.model_.family, self.model_.encoding
        y, partner = _time_and_status(y) if self._has_status else (y, exposure)
        cells = pd.Series(column_or_1d(y)[known], name=family.outcome.name)
        partner = (
            None if partner is None else pd.Series(column_or_1d(partner)[known], name=family.outcome.partner)
        )
        events, at_risk = family.read(cells, partner)
        rows = LoadedRows(
            encoding, encoding.read(self._variables(X))[known], events, weights, exposure=at_risk
        )
        return family.measures([self.model_.predictor.scored(rows)])[
            "concordance" if self._has_status else "r2"
        ]

    def transform(self, X: Any) -> Any:
        """A DataFrame stays one, with its categories."""
        if isinstance(X, pd.DataFrame):
            support = self.get_support()
            return self._checked(X, reset=False).loc[:, support]
        return super().transform(X)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    @property
    def _has_status(self) -> bool:
        return self.family is not None and family_named(self.family).partner_role == "status"

    @property
    def _is_binary(self) -> bool:
        return self.family is not None and family_named(self.family).takes_event

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        least = MIN_ROWS if reset else 1
        return validate_data(self, X, reset=reset, ensure_all_finite="allow-nan", ensure_min_samples=least)

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        frame = pd.DataFrame(self._checked(X, reset))
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(frame.shape[1])])
        return frame.set_axis(names, axis=1)

    def _variables(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        encoding = self.model_.encoding
        frame = matched(as_table(self._frame(X, reset=False)), encoding.variable_names, encoding.categories)
        if self.missing == "fill":  # then a label that training lacked is one more gap
            for j, levels in encoding.levels.items():
                column = frame.iloc[:, j].astype("category")
                frame.isetitem(j, column.mask(as_codes(column, levels) < 0))
        return frame

    def _predictions(self, X: Any, exposure: Any) -> pd.DataFrame:
        frame = self._variables(X)
        if name := self.model_.outcome.exposure:
            frame[name] = 1.0 if exposure is None else column_or_1d(exposure)
        elif exposure is not None:
            raise VarsiftError("This model was fitted without an exposure. Give one to `fit` too.")
        return self.model_.predict(frame)

    def _probabilities(self, predictions: pd.DataFrame) -> np.ndarray:
        order = as_codes(pd.Series(self.classes_), self.model_.family.classes)
        return predictions.iloc[:, 1:-1].to_numpy()[:, order.astype(int)]


def _classifies(family: str | None) -> bool:
    return family is not None and family_named(family).estimator_type == "classifier"


def _unused(name: str, names: pd.Index) -> str:
    while name in names:
        name += "_"
    return name


def _checked_weights(sample_weight: Any) -> np.ndarray:
    weights = np.asarray(sample_weight, dtype=float)
    if weights.ndim != 1 or not weights.any():
        raise VarsiftError("sample_weight needs one weight for each row, and they cannot all be zero.")
    return weights


def _time_and_status(y: Any) -> tuple[np.ndarray, np.ndarray]:
    table = pd.DataFrame(y)
    if table.shape[1] != 2:
        raise VarsiftError("For a time to an event, y needs two columns: the time, and the status.")
    time, status = (table.iloc[:, j].infer_objects().to_numpy() for j in range(2))
    return (status, time) if time.dtype == bool else (time, status)


def _as_labels(y: Any) -> Any:
    """Text is taken as it stands: a class may well be called NA."""
    return pd.Categorical(y) if isinstance(y[0], str) else y
