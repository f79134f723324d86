"""The card as the host sees it: memory, launches, and copies that overlap them."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numba import cuda
from numpy.typing import DTypeLike

from wordvec_cli.core.arrays import AnyArray, Doubles
from wordvec_cli.core.messages import WordvecError
from wordvec_cli.kernels.cuda.jit import SIMULATED, DeviceArray, Kernel
from wordvec_cli.kernels.cuda.warp import WARP

# Places in `Gpu.totals`. Doubles count exactly up to 2^53.
UNITS, LOSS, SAMPLES = range(3)

# What a multiprocessor's registers hold of these kernels at usual sizes. More warps would only queue.
_WARPS_PER_MULTIPROCESSOR = 16
_SIMULATED_WARPS = 3
# Where the errors of the driver, the compiler and the linker come from. They have no common base.
_CUDA_MODULES = ("cuda.", "numba.cuda.cudadrv.")


class Gpu:
    """An open card. Its kernels run on one stream, and so in order. Arrays are contiguous and not empty."""

    def __init__(self) -> None:
        self._context = cuda.current_context()
        card = self._context.device
        self.name: str = "the CUDA simulator" if SIMULATED else card.name
        self.warps: int = (
            _SIMULATED_WARPS if SIMULATED else card.MULTIPROCESSOR_COUNT * _WARPS_PER_MULTIPROCESSOR
        )
        self.stream = cuda.stream()
        self.totals = self.upload(np.zeros(3))

    def free_bytes(self) -> float:
        return float(self._context.get_memory_info().free)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
        return cuda.device_array(shape, np.dtype(dtype))

    def upload(self, values: AnyArray) -> DeviceArray:
        array = self.empty(values.shape, values.dtype)
        self.write(array, values)
        return array

    def upload_fields(self, fields: tuple[Any, ...]) -> Any:
        """Return a copy of a named tuple, with its arrays on the card."""
        return type(fields)(*(self.upload(one) if isinstance(one, np.ndarray) else one for one in fields))

    def write(self, array: DeviceArray, values: AnyArray) -> None:
        array.copy_to_device(values, stream=self.stream)
        self.wait()

    def read(self, array: DeviceArray, values: AnyArray) -> None:
        array.copy_to_host(values, stream=self.stream)
        self.wait()

    def wait(self) -> None:
        self.stream.synchronize()

    def launch(self, kernel: Kernel, warps: int, *arguments: object) -> None:
        """Queue a kernel. Its arguments are device arrays, Python's integers, and named tuples of them."""
        kernel.launch((warps, WARP, self.stream), *arguments)

    def take_totals(self) -> Doubles:
        """Wait for the kernels, and return what they have added up since the last call."""
        totals = np.empty(3)
        self.read(self.totals, totals)
        self.write(self.totals, np.zeros(3))
        return totals


class _Buffer(NamedTuple):
    pinned: AnyArray
    array: DeviceArray
    copied: Any
    released: Any


class DoubleBuffer:
    """Two buffers that take turns: one is filled and copied while kernels read the other.

    A turn is `claim`, `send`, and then the launches that read what was sent.
    """

    def __init__(self, gpu: Gpu, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._kernels, self._copies = gpu.stream, cuda.stream()
        self._current, self._other = (
            _Buffer(
                cuda.pinned_array(shape, np.dtype(dtype)), gpu.empty(shape, dtype), cuda.event(), cuda.event()
            )
            for _ in range(2)
        )

    def claim(self) -> AnyArray:
        """Return host memory to fill. It waits for the turn before last, so the host is never far ahead."""
        self._current.released.record(self._kernels)
        self._current, self._other = self._other, self._current
        self._current.released.synchronize()  # returns at once if it has never been recorded
        return self._current.pinned

    def send(self, count: int) -> DeviceArray:
        """Start to copy the first `count` rows. Kernels launched from now on wait for them."""
        pinned, array, copied, _ = self._current
        sent = array[:count]
        sent.copy_to_device(pinned[:count], stream=self._copies)
        copied.record(self._copies)
        copied.wait(self._kernels)
        return sent

    def put(self, values: AnyArray) -> DeviceArray:
        self.claim()[: len(values)] = values
        return self.send(len(values))


def _first_line(error: Exception) -> str:
    lines = str(error).replace("Error at driver init:", "").strip().splitlines()
    return lines[0].rstrip(".: ") if lines else type(error).__name__


def _failure(error: Exception, what: str, remedy: str) -> WordvecError:
    if re.search("out.of.memory", str(error), re.IGNORECASE):
        what = "the GPU ran out of memory"
        remedy = "stop the other programs that nvidia-smi lists on it, lower --dim, use fewer words"
    return WordvecError(f"{what} ({_first_line(error)}); {remedy}, or leave out --device cuda")


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Grid size")  # a small vocabulary gets few warps on purpose
        if SIMULATED:
            warnings.simplefilter("ignore", RuntimeWarning)  # NumPy's scalars warn where hashes wrap round
        yield


@contextmanager
def open_card() -> Iterator[Gpu]:
    """Open the first card in CUDA_VISIBLE_DEVICES, and turn its errors into one-line messages."""
    try:
        gpu = Gpu()
    except Exception as error:
        raise _failure(
            error, "--device cuda found no usable GPU", "check that nvidia-smi lists one"
        ) from error
    try:
        with _quietly():
            yield gpu
    except Exception as error:
        if not type(error).__module__.startswith(_CUDA_MODULES):
            raise
        raise _failure(error, f"{gpu.name} failed", "check its driver") from error
