"""The time of whole commands.

    python -m benchmarks.commands [WORD ...]
    python -m benchmarks.commands compiling [--against CHECKOUT] [WORD ...]

The first gives wall times on all cores. The second gives the CPU time of a first use less that of a
later one, in one process, and beside it that of another checkout of simlab: each the median of
three rounds.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent
TEXTBOOK = ROOT / "studies" / "textbook.py"
ROUNDS = 3
STARTER = "the study that `simlab new` writes"
REGRESSORS = ("least-squares", "ridge", "lasso", "knn")
CLASSIFIERS = ("logistic", "lda")
# Without a setting, these would be tuned.
SETTINGS = {"ridge": "alpha=1", "lasso": "alpha=0.1", "knn": "k=5", "polynomial": "degree=2"}


def timed(folder: Path, cache: str, *words: object, source: Path = ROOT) -> tuple[float, float]:
    """Wall and CPU seconds. `cache` names a folder for compiled code: a new one is a first use."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / cache), "PYTHONPATH": str(source)}
    command = [sys.executable, "-m", "simlab", *map(str, words)]
    began = time.perf_counter()
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 20))).add_prefix("x")
    y = table.x0 + table.x1**2 / 2 + rng.normal(size=200)
    table.assign(y=y).to_csv(folder / "numbers.csv", index=False)
    table.assign(y=np.where(y > 0.5, "a", "b")).to_csv(folder / "classes.csv", index=False)
    timed(folder, "new", "new", "starter.py")


def on_table(command: str, learner: str) -> list[object]:
    file = "classes.csv" if learner in CLASSIFIERS else "numbers.csv"
    setting = ["--param", SETTINGS[learner]] if learner in SETTINGS else []
    return [command, file, "--target", "y", "--learner", learner, *setting]


def commands() -> Iterator[tuple[str, float, list[object]]]:
    """A name, the goal in seconds, and the arguments."""
    yield "`simlab --help`", 0.3, ["--help"]
    yield STARTER, 10, ["run", "starter.py"]
    yield "the textbook study", 60, ["run", TEXTBOOK]
    for learner in (*REGRESSORS, *CLASSIFIERS):
        yield f"`advise`, 200 x 20, {learner}", 20, on_table("advise", learner)
    for learner in ("ridge", "lasso", "knn", "tree"):
        tuned: list[object] = ["advise", "numbers.csv", "--target", "y", "--learner", learner]
        yield f"`advise`, 200 x 20, {learner}, tuned", 20, tuned
    for learner in (*REGRESSORS, "polynomial", "tree", "forest", *CLASSIFIERS):
        file = "classes.csv" if learner in CLASSIFIERS else "numbers.csv"
        default: list[object] = ["estimate", file, "--target", "y", "--learner", learner]
        yield f"`estimate`, 200 x 20, {learner} with no settings", 5, default


def walls(folder: Path, words: list[str]) -> None:
    print("| command | first use, s | once compiled, s | goal, s |\n| --- | --- | --- | --- |")
    for index, (title, goal, arguments) in enumerate(commands()):
        if not words or any(word in title for word in words):
            times = []
            for use in range(2):
                out = ["--out", f"out-{index}-{use}"] if arguments[0] in ("run", "advise") else []
                times.append(timed(folder, f"cache-{index}", *arguments, *out)[0])
            print(f"| {title} | {times[0]:.2f} | {times[1]:.2f} | {goal:g} |", flush=True)


def wait(folder: Path, name: str, arguments: list[object], source: Path) -> float:
    if arguments[0] == "run":  # each checkout writes its own starter
        timed(folder, "new", "new", f"starter{name}.py", source=source)
        arguments = [*arguments, f"starter{name}.py", "--out", f"out{name}", "--fresh"]
    first, later = (timed(folder, f"cache{name}", *arguments, source=source)[1] for _ in range(2))
    return first - later


def compiling(folder: Path, words: list[str]) -> None:
    sources = [ROOT]
    if words[:1] == ["--against"]:
        sources.append(Path(words[1]).resolve())
        words = words[2:]
    cases: dict[str, list[object]] = {STARTER: ["run", "--workers", 1]}
    for learner in (*REGRESSORS, "polynomial", *CLASSIFIERS):
        cases[f"`estimate`, 200 x 20, {learner}"] = on_table("estimate", learner)
    print("| command | CPU s | in the other checkout | ratio |\n| --- | --- | --- | --- |")
    for index, (title, arguments) in enumerate(cases.items()):
        if not words or any(word in title for word in words):
            rounds = [
                [
                    wait(folder, f"{index}-{turn}-{side}", arguments, each)
                    for side, each in enumerate(sources)
                ]
                for turn in range(ROUNDS)
            ]
            waits = list(np.median(rounds, axis=0))
            other = f"{waits[1]:.2f} | {waits[0] / waits[1]:.2f}" if waits[1:] else " | "
            print(f"| {title} | {waits[0]:.2f} | {other} |", flush=True)


def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        if words[:1] == ["compiling"]:
            compiling(folder, words[1:])
        else:
            walls(folder, words)


if __name__ == "__main__":
    main(sys.argv[1:])
