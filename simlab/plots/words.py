"""Text for figures: users' labels kept literal and fitted to their space, and numbers."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, takewhile

from matplotlib.mathtext import MathTextParser
from rich.cells import cell_len

from simlab.core.errors import InputError
from simlab.core.latex import FORMULA
from simlab.core.text import capital, series
from simlab.losses import NAMED
from simlab.plots.themes import current

_LOSSES = {name: loss.traits.title for name, loss in NAMED.items()}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LETTER_WIDTH = 0.56  # of the type size, a little over the average in DejaVu Sans
_BEFORE_A_TERM = ("/", "\N{MINUS SIGN}", ",", ":")
_TERM_WORTH = 16  # letters
_GREEK = {
    name: unicodedata.lookup(f"GREEK SMALL LETTER {name}")
    for name in ("alpha", "beta", "gamma", "delta", "theta", "mu", "rho", "sigma", "tau", "phi")
}
SPACE = "\N{NO-BREAK SPACE}"


def fitted(text: object, inches: float, size: str | None = None, lines: int | None = 2) -> str:
    """Text wrapped to a width, at the size of labels or at `SMALL_TYPE`.

    It is literal unless the theme asks for mathematics. What overflows `lines` is cut from the
    middle: labels tend to differ at their ends.
    """
    points = current().small_size if size else current().font_size
    letters = max(8, int(inches * 72 / (points * _LETTER_WIDTH)))
    signs = list(_signs(re.sub(r"[ \t\r\n]+", " ", str(text)).strip(" ")))
    wrapped = _wrapped(signs, letters, even=lines is not None)
    if lines is not None and len(wrapped) > lines:
        room = letters if lines > 1 else letters // 2
        end = ["…", *_start(signs[::-1], room - 1)[::-1]]
        wrapped = [*wrapped[: lines - 1], end] if lines > 1 else [_start(signs, room) + end]
    return "\n".join(map("".join, wrapped))


def _signs(text: str) -> Iterator[str]:
    """The pieces that cannot be broken: letters, with dollar signs escaped, and formulas."""
    pattern = rf"{FORMULA.pattern}|\\\$|." if current().math else "."
    for sign in (found[0] for found in re.finditer(pattern, text)):
        if FORMULA.fullmatch(sign):
            _require_mathematics(sign, text)
        yield r"\$" if sign == "$" else sign


def _require_mathematics(formula: str, text: str) -> None:
    try:
        MathTextParser("path").parse(formula)
    except ValueError:
        raise InputError(
            f"With math=True, {formula} in {text!r:.80} must be mathematics that Matplotlib can "
            r"set, but it is not. Correct it, or write \$ for a dollar sign."
        ) from None


def _width(signs: list[str]) -> int:
    """In Latin letters. A Chinese one counts as two, and a command in a formula as one."""
    shown = (re.sub(r"\\\w+", "x", re.sub("[$_^{}]", "", s)) if s[1:] else s for s in signs)
    return cell_len("".join(shown))


def _start(signs: list[str], letters: int) -> list[str]:
    """As many of the signs as fit, and at least one."""
    used = accumulate(_width([sign]) for sign in signs)
    return signs[: max(len(list(takewhile(lambda width: width <= letters, used))), 1)]


def _wrapped(signs: list[str], letters: int, even: bool) -> list[list[str]]:
    """A line ends at its last space, or where its outermost call opens.

    With `even`, the last two are of about one length.
    """
    lines = []
    while signs:
        end = len(_start(signs, letters))
        if end < len(signs):
            spaces = [at for at in range(1, end + 1) if signs[at] == " "]
            spaces = [at for at in spaces if "=" not in signs[at - 1 : at + 2]] or spaces
            lasts = [at for at in spaces if _width(signs[at + 1 :]) <= letters]
            brackets = [at + 1 for at in range(1, end) if signs[at] == "("]
            end = max(spaces, default=min(brackets, default=end))
            if even and lasts:
                end = min(lasts, key=partial(_raggedness, signs))
        lines.append(signs[:end])
        signs = signs[end + 1 :] if signs[end : end + 1] == [" "] else signs[end:]
    return lines


def _raggedness(signs: list[str], space: int) -> int:
    """How much two lines differ if they part at this space. It is worth some to part terms."""
    difference = abs(_width(signs[:space]) - _width(signs[space + 1 :]))
    return difference - _TERM_WORTH if signs[space - 1] in _BEFORE_A_TERM else difference


def numeral(value: float, _position: object = None) -> str:
    """A tick label, without mathtext, which is slow to start."""
    if value == 0 or not math.isfinite(value) or 1e-4 <= abs(value) < 1e6:
        text = f"{value + 0:,.6g}"
    else:
        digits, exponent = f"{value:.3e}".split("e")
        factor = f"{float(digits):g}\N{MULTIPLICATION SIGN}"
        factor = factor[:-2] if abs(float(digits)) == 1 else factor
        text = f"{factor}10{str(int(exponent)).translate(_RAISED)}"
    return text.replace("-", "\N{MINUS SIGN}")


def titled(dim: str, label: object) -> str:
    """One label of a dimension, as it reads in a title."""
    if dim == "n":
        return f"n{SPACE}={SPACE}{label:,}"
    return _LOSSES.get(str(label), str(label)) if dim == "loss" else str(label).removesuffix("()")


def equation(setting: str, value: float) -> str:
    """Such as "k = 5", "β = 0.1" or "max depth = 3"."""
    return f"{_GREEK.get(setting, setting.replace('_', ' '))}{SPACE}={SPACE}{numeral(value)}"


def axis_name(setting: str) -> str:
    """A setting as it reads on an axis: `input_share` is "Input share" and `beta` is "β".

    Symbols such as `p` and `pH` stay.
    """
    if setting == "n":
        return "Sample size n"
    if setting in _GREEK:
        return _GREEK[setting]
    is_words = len(setting) > 1 and setting.isidentifier() and setting.islower()
    return capital(setting.replace("_", " ")) if is_words else setting


def in_series(names: Iterable[str]) -> str:
    """Names of axes within a sentence, such as "bias, SD and mean width"."""
    return series(name if name.isupper() else name[0].lower() + name[1:] for name in names)
