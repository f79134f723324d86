"""Picks the backend that the options ask for. Dask and CUDA are imported only if they are chosen."""

from typing import TYPE_CHECKING

from wordvec_cli.backends.local import LocalBackend
from wordvec_cli.core.messages import import_extra
from wordvec_cli.core.options.corpus import ClusterOptions
from wordvec_cli.core.options.training import TrainRunOptions

if TYPE_CHECKING:
    from wordvec_cli.backends.dask.backend import DaskBackend


def cpu_backend(run: ClusterOptions) -> "DaskBackend | LocalBackend":
    """The cluster if the options name one, and else this machine. Both can count as well as train."""
    if run.scheduler is None:
        return LocalBackend(run)
    import_extra("distributed", "dask", "--scheduler")
    from wordvec_cli.backends.dask.backend import DaskBackend

    return DaskBackend(run)


def training_backend(run: TrainRunOptions) -> "DaskBackend | LocalBackend":
    if run.device == "cpu":
        return cpu_backend(run)
    from wordvec_cli.backends.cuda.backend import CudaBackend

    return CudaBackend(run)
