"""Options that say where and with what a job runs. docs/training.md says when they change its bytes."""

from dataclasses import dataclass
from typing import Literal, Self

from wordvec_cli.core.errors import OptionError
from wordvec_cli.core.limits import MAX_THREADS
from wordvec_cli.core.options.base import Options, option, parse_size


@dataclass(frozen=True, kw_only=True)
class ThreadOptions(Options):
    threads: int | None = option(
        None, "Threads to use.", minimum=1, maximum=MAX_THREADS, shown_default="all usable processors"
    )

    @classmethod
    def given(cls, value: object) -> Self:
        """Any run class serves for any other. Fields that it lacks keep their defaults."""
        if isinstance(value, ThreadOptions) and not isinstance(value, cls):
            return cls(**vars(value))
        return super().given(value)


@dataclass(frozen=True, kw_only=True)
class RunOptions(ThreadOptions):
    temp_dir: str | None = option(
        None, "Folder for temporary files.", metavar="FOLDER", shown_default="the system's"
    )


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(RunOptions):
    scheduler: str | None = option(
        None,
        "Run on the Dask cluster at this address. Its workers must see the inputs by the same paths.",
        metavar="ADDRESS",
        shown_default="this machine",
    )


@dataclass(frozen=True, kw_only=True)
class TrainRunOptions(ClusterOptions):
    device: Literal["cpu", "cuda"] = option(
        "cpu",
        "Where to train. GPU runs do not repeat to the byte. The cuda path has been compiled and "
        "simulated, but not yet run on hardware.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.device == "cuda" and self.scheduler is not None:
            raise OptionError("--device cuda cannot run on a cluster; leave out --scheduler or --device")


@dataclass(frozen=True, kw_only=True)
class GloveRunOptions(TrainRunOptions):
    memory: str = option("2G", "Memory for the cells; any more stay in a temporary file.", metavar="SIZE")

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_size(self.memory)
