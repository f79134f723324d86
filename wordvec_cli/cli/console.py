"""Notes, warnings and progress bars on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from wordvec_cli.cli.main import one_line
from wordvec_cli.core.report import Advance, bar_factory, log


class _Handler(logging.Handler):
    def __init__(self, beside_bars: bool) -> None:
        super().__init__()
        self._beside_bars = beside_bars

    def emit(self, record: logging.LogRecord) -> None:
        label = "" if record.levelno < logging.WARNING else f"wordvec: {record.levelname.lower()}: "
        line = label + one_line(record.getMessage())
        if self._beside_bars:
            from tqdm import tqdm

            tqdm.write(line, sys.stderr)
        elif sys.stderr is not None:
            sys.stderr.write(line + "\n")


@contextmanager
def _bar(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=0.3) as bar:
        yield bar.update


@contextmanager
def reporting_to_stderr(quiet: bool) -> Iterator[None]:
    bars = not quiet and sys.stderr is not None and sys.stderr.isatty()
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
