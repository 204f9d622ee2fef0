"""Text that stays text in LaTeX."""

import re
import unicodedata

from simlab.core.text import one_line

_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    # Brackets and stars would be read as options of the line break before them.
    **{sign: "{" + sign + "}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\N{MINUS SIGN}": "$-$",
    "\N{GREEK SMALL LETTER OMICRON}": "$o$",
    "\N{GREEK SMALL LETTER FINAL SIGMA}": r"$\varsigma$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
}
FORMULA = re.compile(r"((?<!\\)\$(?:\\.|[^$\\])+\$)")
_GREEK = re.compile(
    r"GREEK SMALL LETTER (\w+)|"
    r"GREEK CAPITAL LETTER (GAMMA|DELTA|THETA|LAMDA|XI|PI|SIGMA|UPSILON|PHI|PSI|OMEGA)"
)


def latex(text: object, math: bool = False) -> str:
    """For pdfLaTeX without extra packages. Greek letters become mathematics.

    With `math`, what stands between dollar signs passes through, and `\\$` is a dollar sign.
    """
    if math:
        pieces = FORMULA.split(one_line(text))
        return "".join(
            piece if at % 2 else _plain_latex(piece.replace(r"\$", "$"))
            for at, piece in enumerate(pieces)
        )
    return _plain_latex(one_line(text))


def _plain_latex(text: str) -> str:
    escaped = "".join(_LATEX.get(sign) or _greek(sign) for sign in text)
    return re.sub(r"-(?=-)", "-{}", escaped)


def _greek(sign: str) -> str:
    if not (found := _GREEK.fullmatch(unicodedata.name(sign, ""))):
        return sign
    name = found[1].lower() if found[1] else found[2].title()
    return "$\\" + name.replace("amda", "ambda") + "$"
