"""Numbers as text, to the digits that their Monte Carlo error supports."""

import math

_MOST_DIGITS = 7  # beyond these, an error is rounding noise rather than Monte Carlo error


def rounded(value: float, mcse: float) -> tuple[str, str]:
    """A value and its standard error, cut at the same place.

    The error keeps one significant digit, or two if the first is 1. Without a usable error, the
    value keeps four.
    """
    if not (math.isfinite(value) and 0 <= mcse < math.inf):
        return plain(value), ""
    if mcse <= abs(value) * 10.0**-_MOST_DIGITS:
        return plain(value, _MOST_DIGITS), plain(mcse, 1)
    first, exponent = f"{mcse:.1e}".split("e")
    last = int(exponent)  # the power of ten of the last digit kept
    if first < "2":
        last -= 1
    elif first >= "9.5":
        last += 1
    value = round(value, -last) + 0.0
    mcse = round(mcse, -last)
    size = _exponent(max(abs(value), mcse))
    if size < 6 and (last >= -6 or size >= -3):
        return f"{value:.{max(-last, 0)}f}", f"{mcse:.{max(-last, 0)}f}"
    digits = size - last
    scale = 10.0**size
    return f"{value / scale:.{digits}f}e{size}", f"{mcse / scale:.{digits}f}e{size}"


def fixed(value: float, mcse: float, places: int) -> tuple[str, str]:
    """A value and its standard error to so many decimals. A smaller error keeps one digit."""
    if not math.isfinite(value):
        return plain(value), ""
    if not 0 <= mcse < math.inf:
        return f"{value:z.{places}f}", ""
    hidden = round(mcse, places) == 0 and mcse > abs(value) * 10.0**-_MOST_DIGITS
    return f"{value:z.{places}f}", plain(mcse, 1) if hidden else f"{mcse:.{places}f}"


def plain(value: float, digits: int = 4) -> str:
    """A number to so many significant digits; empty for NaN."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    short = float(f"{value:.{digits}g}") + 0.0
    if short == 0 or 1e-4 <= abs(short) < 1e6:
        return f"{short:.15g}"
    mantissa, exponent = f"{short:.{digits - 1}e}".split("e")
    return f"{float(mantissa):.15g}e{int(exponent)}"


def _exponent(value: float) -> int:
    return int(f"{value:e}".split("e")[1])
