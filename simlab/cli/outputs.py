"""The files that `simlab estimate` writes. None replaces a file that simlab did not write."""

import io
from pathlib import Path
from typing import Any

from simlab.core.errors import InputError

_FORMATS = (".png", ".pdf", ".svg")
_MARK = "simlab estimate figure"
_HEADINGS = {
    "csv": b"estimator,estimate,fits,status,loss,true_error_lower,true_error_upper",
    "predictions": b"learner,repeat,split,row,observed,predicted",
}
_CONTENTS = {
    "csv": "a table of simlab's estimates",
    "predictions": "a table of simlab's predictions",
}


def check(paths: dict[str, Path], data: Path) -> None:
    """Refuse, before any work, what could not be written. `paths` are by option."""
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise InputError(f"Two of --{', --'.join(paths)} name one file. Give each its own.")
    for option, path in paths.items():
        if option not in _HEADINGS and path.suffix.lower() not in _FORMATS:
            raise InputError(f"--{option} {path} must end in {', '.join(_FORMATS)}.")
        if path.exists() and data.exists() and path.samefile(data):
            raise InputError(f"--{option} {path} would overwrite the data. Choose another file.")
        if (path.is_symlink() or path.exists()) and not _is_ours(option, path):
            contents = _CONTENTS.get(option, "a figure of simlab's")
            raise InputError(
                f"--{option} {path} exists and is not {contents}, so it is never overwritten. "
                "Choose another file."
            )


def _is_ours(option: str, path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if option not in _HEADINGS:
        return _MARK.encode() in path.read_bytes()
    with path.open("rb") as file:
        heading = file.readline(100_000).strip()
    if option == "csv":  # a column that the user added makes the file theirs
        return heading.removesuffix(b",learner,baseline") == _HEADINGS[option]
    further = heading.removeprefix(_HEADINGS[option]).split(b",")
    own = all(each.lstrip(b'"').startswith((b"probability_", b"score_")) for each in further[1:])
    return not further[0] and bool(heading) and own


def check_figures(paths: dict[str, Path], table: Any) -> None:
    """Refuse figures that this target cannot have."""
    for option in sorted(paths.keys() - _HEADINGS):
        if table.task != "classification" or len(set(table.y)) != 2:
            raise InputError(f"--{option} is for two classes. {table.describe()[1]}")


def write_all(paths: dict[str, Path], found: Any, with_headline: bool) -> None:
    """`found` is a `Validation`."""
    from simlab.report import estimates
    from simlab.store.atomic import writing

    held: Any = found.predictions() if paths.keys() - {"csv"} else None
    for option, path in paths.items():
        if option == "csv":
            content = estimates.csv(found, with_headline).encode()
        elif option == "predictions":
            content = estimates.frame_as_csv(held).encode()
        else:
            content = _image(option, path, held, found)
        with writing(path) as file:
            file.write(content)
        print(f"Wrote {path}")


def _image(option: str, path: Path, held: Any, found: Any) -> bytes:
    """The option's figure in the path's format, marked as simlab's."""
    from simlab.plots import validation
    from simlab.plots.saving import UNDATED

    draw = validation.roc if option == "roc" else validation.calibration
    figure = draw(held, found.positive, independent=found.problem.dependence.kind == "independent")
    kind = path.suffix[1:].lower()
    metadata = {"Creator": _MARK, **UNDATED.get(kind, {})}
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=200, metadata=metadata)
    return content.getvalue()
