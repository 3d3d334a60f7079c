"""Reading weights from text, and the rule that every weight must meet."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from algorithms.arrays import Floats, Ints
from sweep.errors import InputError
from sweep.inputs.arrow import Strings, match_pattern, to_numpy
from sweep.inputs.table import quote_excerpt

_DECIMAL = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf(inity)?)$"


def check_weights(weights: Floats, describe_row: Callable[[int], str]) -> None:
    """Reject the first negative or non-finite weight, whose location describe_row gives."""
    bad = ~np.isfinite(weights) | (weights < 0)
    if bad.any():
        row = int(bad.argmax())
        fault = "negative" if weights[row] < 0 else "not a finite number"
        raise InputError(
            f"{describe_row(row)} is {fault}. Weights are confidences, so filter signed values "
            "such as correlations, or take their absolute values. Or set weighted = false."
        )


class WeightParser:
    """Parses a column a block at a time, with decimal points or decimal commas.

    "1,234" may be a decimal or have a thousands separator. It is a decimal only if some value of
    the column, such as "0,5", proves that commas are decimal marks, and none has a point.
    """

    def __init__(self, location: str) -> None:
        self._location = location
        self._marks: set[str] = set()
        self._ambiguous_values: dict[str, str] = {}

    def parse_weights(self, text: Strings, numbers: Ints) -> Floats:
        """Return the weights of the rows with these numbers."""

        def describe_row(row: int) -> str:
            value = text[row].as_py()
            shown = value if value.isprintable() and 0 < len(value) < 30 else quote_excerpt(value)
            return f"{self._location} {numbers[row]}: weight {shown}"

        commas = self._record_mark(",", text, describe_row)
        self._record_mark(".", text, describe_row)
        pointed = pc.replace_substring(text, ",", ".") if commas else text
        try:
            weights: Floats = to_numpy(pointed.cast(pa.float64()))
        except pa.ArrowInvalid:
            row = int(match_pattern(pointed, _DECIMAL).argmin())
            fault = "not a plain number" if text[row].as_py() else "missing"
            raise InputError(
                f"{describe_row(row)} is {fault}. Write a number such as 0.7, or set "
                "weighted = false to ignore the weights."
            ) from None
        check_weights(weights, describe_row)
        return weights

    def check_ambiguity(self) -> None:
        """Reject a value whose decimal mark is still ambiguous after the whole column."""
        for mark, description in self._ambiguous_values.items():
            if self._marks - {mark} or (mark == "," and not self._marks):
                raise InputError(
                    f"{description} is ambiguous: {mark!r} may mark decimals or thousands. "
                    "Write all weights with a decimal point and no thousands separator."
                )

    def _record_mark(self, mark: str, text: Strings, describe_row: Callable[[int], str]) -> bool:
        """Tell whether any value holds a mark, and note what those values prove about it."""
        if mark.encode() not in text.buffers()[2].to_pybytes():
            return False
        marked = to_numpy(pc.match_substring(text, mark))
        grouped = match_pattern(text, rf"^[1-9]\d?\d?[{mark}]\d\d\d$")
        if grouped.any():
            self._ambiguous_values.setdefault(mark, describe_row(int(grouped.argmax())))
        if (marked & ~grouped).any():
            self._marks.add(mark)
        return True
