"""Where the work runs: on threads, on a Dask cluster or on a GPU."""

from typing import TYPE_CHECKING

from wordvec_cli.core.messages import import_extra
from wordvec_cli.core.options.corpus import ClusterOptions

if TYPE_CHECKING:
    from wordvec_cli.backends.dask.backend import DaskBackend


def cluster_backend(run: ClusterOptions) -> "DaskBackend | None":
    """Return the cluster that the options name, if any. It can count as well as train."""
    if run.scheduler is None:
        return None
    import_extra("distributed", "dask", "--scheduler")
    from wordvec_cli.backends.dask.backend import DaskBackend

    return DaskBackend(run)
