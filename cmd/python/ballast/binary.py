"""Finds the ballast command, and runs it."""

from __future__ import annotations

import inspect
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from .values import spell

_CARRIED = Path(__file__).parent / "bin" / ("ballast.exe" if os.name == "nt" else "ballast")  # by a wheel; see setup.py
_REMEDY = "Install this package with pip and leave $BALLAST unset, or name there a binary from `go install ./cmd/ballast`."
_OF_VALUES = ("node", "unlabelled")  # may be a Series
_PATIENCE = 5  # seconds; the command stops within one of being asked


class BallastError(Exception):
    """A failure, in the command's own words.

    status is the exit status, or None if no command ran. output is what the command had printed, and result
    is that as an object where it was JSON, such as the certificates that miss max_risk.
    """

    def __init__(self, message: str, status: int | None = None, output: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.output = output
        self.result: dict[str, Any] | None = None


class BallastWarning(UserWarning):
    """A likely mistake, or a result that should not be trusted."""


def find() -> str:
    """Returns the absolute path of the binary that $BALLAST names, or else of the one that this package carries or the path has."""
    named = os.environ.get("BALLAST")
    path = shutil.which(os.path.expanduser(named or (_CARRIED if _CARRIED.exists() else "ballast")))
    if path is None:
        cause = f"$BALLAST is {named!r}, which is no program" if named else "the ballast command is not on the path"
        raise BallastError(f"{cause}. {_REMEDY}")
    path = os.path.abspath(path)
    _check(path, os.stat(path).st_mtime_ns)
    return path


def main() -> None:
    """Is the command ballast that pip puts on the path."""
    if os.name == "nt":  # where exec would return at once
        sys.exit(subprocess.call([_CARRIED, *sys.argv[1:]]))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
    os.execv(_CARRIED, ["ballast", *sys.argv[1:]])


@cache
def _check(path: str, modified: int) -> None:
    """Refuses another program, or an older Ballast. A newer one will do, since releases keep their flags and keys."""

    def answer(*words: str) -> str:
        return subprocess.run([path, *words], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace").stdout

    try:
        version = answer("--version").strip()
    except OSError as error:
        raise BallastError(f"{path} cannot be run: {error.strerror}. {_REMEDY}") from None
    if not version.startswith("ballast ") or "(go" not in version:
        raise BallastError(f"{path} is not the ballast command. {_REMEDY}")
    if "--max-error" not in answer("help", "shard-predict"):  # a build from a clone has no version to compare
        raise BallastError(f"{path}, {version}, is too old for this package. {_REMEDY}")


def flags(options: Mapping[str, Any]) -> list[str]:
    """Spells keywords as flags: max_error=0.02 is --max-error=0.02, and lambda_ is --lambda.

    None is left out, a collection repeats the flag, and a dictionary repeats it with KEY=VALUE.
    """
    words = []
    for keyword, given in options.items():
        flag = "--" + keyword.rstrip("_").replace("_", "-")
        if keyword not in _OF_VALUES and type(given).__name__ in ("Series", "DataFrame"):
            raise TypeError(f"{keyword} takes a column's name or a plain value, not a {type(given).__name__}")
        if isinstance(given, Mapping):
            words += [f"{flag}={spell(old)}={spell(new)}" for old, new in given.items()]
        elif isinstance(given, Iterable) and not isinstance(given, (str, bytes)):
            words += [f"{flag}={spell(value)}" for value in given]
        elif given is not None:
            words.append(f"{flag}={spell(given)}")
    return words


def run(*words: str | os.PathLike[str], scratch: Path, **variables: str) -> str:
    """Runs the command with more variables in its environment, and returns its standard output.

    Notes and progress go to standard error as they come. Warnings become BallastWarning, and a failure BallastError.
    Messages name the files in the folder scratch without their path. An interrupt stops the command.
    """
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            [find(), *words],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        with child:
            try:
                cautions, failure = _listen(child.stderr or [], os.path.join(scratch, ""))
                child.wait()
            finally:
                _stop(child)
        output.seek(0)
        printed = output.read().decode()
    for caution in cautions:
        warn_caller(caution)
    if child.returncode < 0:
        failure.append(f"the ballast command was ended by signal {-child.returncode}; the system does that when memory runs out")
    if child.returncode != 0:
        raise BallastError("\n".join(failure) or f"the ballast command exited with {child.returncode}", child.returncode, printed)
    return printed


def _listen(lines: Iterable[str], hidden: str) -> tuple[list[str], list[str]]:
    """Passes on notes and progress, and returns the warnings and the lines of any failure."""
    cautions, failure = [], []
    for line in lines:
        line = line.rstrip("\n").replace(hidden, "")
        if line.startswith(("note: ", "progress: ")):
            print(line, file=sys.stderr)
        elif line.startswith("warning: "):
            cautions.append(line.removeprefix("warning: "))
        elif line and not line.startswith("Usage: "):
            failure.append(line.removeprefix("ballast: "))
    return cautions, failure


def _stop(child: subprocess.Popen[str]) -> None:
    """Ends a child that is still running, after a chance to remove its unfinished files."""
    child.terminate()
    try:
        child.wait(_PATIENCE)
    except subprocess.TimeoutExpired:
        child.kill()


def warn_caller(message: str) -> None:
    """Gives a warning that points to the first caller outside this package."""
    frame, depth = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, BallastWarning, stacklevel=depth)
