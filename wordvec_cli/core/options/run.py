"""Options that say where and with what a job runs. None of them changes its result."""

from dataclasses import dataclass

from wordvec_cli.core.limits import MAX_THREADS
from wordvec_cli.core.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class ThreadOptions(Options):
    threads: int | None = option(
        None, "Threads to use.", minimum=1, maximum=MAX_THREADS, shown_default="all usable processors"
    )


@dataclass(frozen=True, kw_only=True)
class RunOptions(ThreadOptions):
    temp_dir: str | None = option(
        None, "Folder for temporary files.", metavar="FOLDER", shown_default="the system's"
    )
