"""Notes, warnings and progress bars on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from wordvec_cli.core.messages import Advance, bar_factory, log, message_line

_BAR_DELAY = 0.3  # seconds; quicker work draws none


class _Handler(logging.Handler):
    def __init__(self, beside_bars: bool) -> None:
        super().__init__()
        self._beside_bars = beside_bars

    def emit(self, record: logging.LogRecord) -> None:
        label = "" if record.levelno < logging.WARNING else f"wordvec: {record.levelname.lower()}: "
        line = label + message_line(record.getMessage())
        if self._beside_bars:
            from tqdm import tqdm

            tqdm.write(line, sys.stderr)
        elif sys.stderr is not None:
            sys.stderr.write(line + "\n")


@contextmanager
def _bar(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    from tqdm import tqdm

    with tqdm(
        desc=label, total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=_BAR_DELAY
    ) as bar:
        yield bar.update


def show_progress() -> AbstractContextManager[None]:
    """Within this block, long work draws progress bars and prints its notes, as the commands do."""
    return reporting_to_stderr(quiet=False, as_terminal=True)


@contextmanager
def reporting_to_stderr(quiet: bool, as_terminal: bool = False) -> Iterator[None]:
    bars = not quiet and sys.stderr is not None and (as_terminal or sys.stderr.isatty())
    handler, level = _Handler(bars), log.level
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    token = bar_factory.set(_bar if bars else bar_factory.get())
    try:
        yield
    finally:
        bar_factory.reset(token)
        log.setLevel(level)
        log.removeHandler(handler)
