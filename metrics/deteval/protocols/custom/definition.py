"""What a user declared about a metric, checked once."""

import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, get_args

import msgspec

from deteval.errors import InputError, some
from deteval.protocols.base import Metric
from deteval.protocols.custom import Data, Summary

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Definition:
    name: str
    function: Callable[..., Any]
    summarize: Summary | None  # none for a function of the whole data set
    metric: Metric
    data: Data
    changes: Mapping[int, str]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w@.+-]*", self.name):
            raise self.error("a name is letters, digits and any of _@.+-. Give one with name=.")
        if self.metric.better not in ("higher", "lower", None):
            raise self.error(f"better is {self.metric.better!r}; give 'higher', 'lower' or None.")
        if not self.metric.low < self.metric.high:
            raise self.error(f"its range, {self.metric.low} to {self.metric.high}, is empty.")
        if self.data not in get_args(Data):
            raise self.error(f"data is {self.data!r}; choose from {some(get_args(Data))}.")
        if set(self.changes) != set(range(2, len(self.changes) + 2)):
            raise self.error(f"`changes` lists the revisions {some(self.changes)}; they run 2, 3, 4 and so on.")

    def error(self, message: str) -> InputError:
        return InputError(f"The metric {self.name}: {message}")

    @property
    def origin(self) -> str:
        function = inspect.unwrap(self.function)
        file = function.__code__.co_filename if inspect.isfunction(function) else type(function).__module__
        return f"{getattr(function, '__qualname__', type(function).__qualname__)} in {file}"

    def options_type(self, base: type[msgspec.Struct]) -> Any:
        """The function's parameters after the first two, beside the options of `base` that say how to read."""
        parameters = list(inspect.signature(self.function).parameters.values())
        if len(parameters) < 2:
            raise self.error("its function must take the ground truth and the predictions.")
        fields = []
        for parameter in parameters[2:]:
            if parameter.default is parameter.empty:
                raise self.error(f"its parameter {parameter.name!r} is an option, and so needs a default.")
            if parameter.name in base.__struct_fields__:
                raise self.error(f"{parameter.name!r} is the name of an option for reading files. Rename it.")
            try:
                msgspec.to_builtins(parameter.default)
            except TypeError:
                raise self.error(
                    f"the default of {parameter.name!r} cannot be stored. Give numbers, text, or tuples of them."
                ) from None
            fields.append((parameter.name, self._option_type(parameter), parameter.default))
        return msgspec.defstruct("Options", fields, bases=(base,), kw_only=True)

    def _option_type(self, parameter: inspect.Parameter) -> Any:
        if parameter.annotation is not parameter.empty:
            return inspect.get_annotations(inspect.unwrap(self.function), eval_str=True)[parameter.name]
        # A default of 10 pixels does not rule out 7.5.
        return {bool: bool, int: int | float, float: float, str: str}.get(type(parameter.default), Any)

    def checked(self, value: object) -> float:
        """A value outside the range would pass a floor or ceiling that the model does not meet."""
        if not isinstance(value, Real):
            raise self.error(f"it gave a {type(value).__name__}. Return one number, or NaN where it is undefined.")
        number, low, high = float(value), self.metric.low, self.metric.high
        if math.isinf(number) or number < low - _ROUNDING or number > high + _ROUNDING:
            raise self.error(
                f"it gave {number}, which is not a finite number in its range, {low:g} to {high:g}. "
                "Return NaN where it is undefined, or declare the range with low= and high=."
            )
        return number
