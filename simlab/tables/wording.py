"""How names are matched, and the phrases that messages share."""

import shlex
import unicodedata
from collections.abc import Iterable, Sequence

from simlab.core.errors import InputError, unknown
from simlab.core.text import first_few

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


def tidy(text: str) -> str:
    """`text` without the differences that a reader cannot see."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def narrow(text: str) -> str:
    """`text` with ASCII for its full-width characters."""
    return text.translate(_FULL_WIDTH)


def key(name: object) -> str:
    """What is left of a name when case, spaces and underscores are ignored."""
    return tidy(str(name)).casefold().replace(" ", "").replace("_", "")


def find(name: object, known: Sequence[str], kind: str = "column") -> str:
    """The known name that `name` means. An exact match wins over a loose one."""
    if (exact := tidy(str(name))) in known:
        return exact
    matches = [each for each in known if key(each) == key(name)]
    if not matches:
        raise unknown(kind, name, known)
    if len(matches) > 1:
        raise InputError(f"The {kind} {name!r} could be any of {listed(matches)}. Type it exactly.")
    return matches[0]


def option(name: str, value: str | int, *, many: bool = False) -> str:
    """An option in both spellings, such as `decimal=',' (--decimal ,)`."""
    typed = shlex.quote(str(value)) if str(value).isprintable() else repr(value)
    joint = "=" if typed.startswith("-") else " "
    return f"{name}={[value] if many else value!r} (--{name}{joint}{typed})"


def listed(items: Iterable[object], most: int = 12) -> str:
    """The first few items, quoted, and how many more there are."""
    return first_few(map(repr, items), most)
