"""`autogen report`: writes a recording as a page, or says why it cannot."""

import gc
import os
import re
from bisect import bisect_left, bisect_right
from pathlib import Path

from autogen._atomic import replace_file
from autogen.cli.printers import count_of
from autogen.cli.terminal import progress_line, say
from autogen.compiler.diagnostics import CannotRunError
from autogen.report.contents import read_contents
from autogen.report.document import build_document, is_report
from autogen.report.limits import TooLargeError
from autogen.runtime import SaveError
from autogen.runtime.recording.reader import Recording

_TIME = re.compile(r"(?:\d{1,9}:){0,2}\d{1,15}(?:\.\d*)?")


def write_report(
    source: Path, page_name: str | None, start: str | None, end: str | None
) -> None:
    """Write the page, or raise CannotRunError and write nothing."""
    times = _seconds("--from", start), _seconds("--to", end)
    if not source.is_file():
        raise CannotRunError(f"{source} is not a file")
    if page_name is None:
        page_name = str(source.with_suffix(".html"))
    output = _checked_output(page_name)
    # Millions of values are made and none is in a cycle, so collecting only costs time.
    gc.disable()
    try:
        with Recording(source) as recording:
            indexes = _select(recording, *times)
            page = _build(recording, indexes, source)
            span = _span(recording, indexes)
    except SaveError as error:
        raise CannotRunError(f"{source}: {error}") from None
    finally:
        gc.enable()
    try:
        replace_file(output, page)
    except OSError as error:
        # The error's own text names a temporary file.
        raise CannotRunError(f"cannot write {output}: {error.strerror}") from None
    ticks = count_of(len(indexes), "tick")
    say(f"Wrote {output}: {ticks}, {span}, in {len(page) / 1e6:.1f} MB.")


def _seconds(option: str, text: str | None) -> float | None:
    if text is None:
        return None
    if not _TIME.fullmatch(text):
        raise CannotRunError(f"{option} takes a time such as 90 or 1:30, not {text!r}")
    return sum(float(part) * 60.0**n for n, part in enumerate(text.split(":")[::-1]))


def _checked_output(name: str) -> Path:
    output = Path(name)
    # A Path forgets a final slash or dot, and "-" usually means the standard output.
    is_no_file = name == "-" or os.path.basename(name) in ("", ".")
    is_no_file |= output.exists() and not output.is_file()
    if is_no_file or not output.parent.is_dir():
        raise CannotRunError(
            f"{name or '--output'} must be a file in a folder that exists"
        )
    if output.exists() and output.stat().st_size and not is_report(output):
        raise CannotRunError(
            f"{output} exists and is not a report: choose another --output"
        )
    return output


def _select(recording: Recording, start: float | None, end: float | None) -> range:
    ticks, dt = recording.ticks, recording.header.dt
    # A time that the page or a message shows is rounded to a millisecond.
    first = 0 if start is None else bisect_left(ticks, (start - 0.00051) / dt)
    stop = len(ticks) if end is None else bisect_right(ticks, (end + 0.00051) / dt)
    if first >= stop:
        whole = _span(recording, range(len(ticks)))
        raise CannotRunError(
            f"no tick is between --from and --to: the recording goes {whole}"
        )
    return range(first, stop)


def _build(recording: Recording, indexes: range, source: Path) -> bytes:
    read = 0
    with progress_line() as draw:

        def progress(done: int) -> None:
            nonlocal read
            read = done
            draw("Reading ticks", done, len(indexes))

        try:
            return build_document(
                read_contents(recording, indexes, source.name, progress)
            )
        except TooLargeError as error:
            problem, good = "it is too large for one page", indexes[: error.fitting]
            advice = "Choose a part with --from and --to"
        except SaveError as error:
            problem, good = str(error), indexes[:read]
            advice = "You can leave that out with --from and --to"
    if good:
        first, last = _clock(recording, good[0]), _clock(recording, good[-1])
        advice += f", such as --from {first} --to {last}"
    raise CannotRunError(f"{source}: {problem}. {advice}")


def _span(recording: Recording, indexes: range) -> str:
    return f"from {_clock(recording, indexes[0])} to {_clock(recording, indexes[-1])}"


def _clock(recording: Recording, index: int) -> str:
    milliseconds = round(recording.ticks[index] * recording.header.dt * 1000)
    return f"{milliseconds // 60_000}:{milliseconds % 60_000 / 1000:06.3f}"
