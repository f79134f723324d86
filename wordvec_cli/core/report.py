"""How the library talks while it works: notes and warnings by `logging`, progress by a pluggable bar."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from wordvec_cli.core.keywords import for_caller


def _reword(record: logging.LogRecord) -> bool:
    record.msg, record.args = for_caller(record.getMessage()), None
    return True


log = logging.getLogger("wordvec_cli")
log.addFilter(_reword)

Advance = Callable[[int], object]
BarFactory = Callable[[str, int | None, str], AbstractContextManager[Advance]]


@contextmanager
def _no_bar(label: str, total: int | None, unit: str) -> Iterator[Advance]:
    yield lambda amount: None


bar_factory: ContextVar[BarFactory] = ContextVar("bar_factory", default=_no_bar)


def progress(label: str, total: int | None, unit: str) -> AbstractContextManager[Advance]:
    """Open a progress bar, and get a function that moves it on."""
    return bar_factory.get()(label, total, unit)
