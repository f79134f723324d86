"""What the kernels are compiled for on this machine."""

import functools
import platform

import llvmlite.binding
import numba


@functools.cache
def has_fused_multiply_add() -> bool:
    """Without it a product is rounded before it is added, and trained values differ in their last bits."""
    if platform.machine().lower() not in ("x86_64", "amd64", "i386", "i686", "x86"):
        return True
    features = numba.config.CPU_FEATURES
    if features is None:
        features = llvmlite.binding.get_host_cpu_features().flatten() if numba.config.ENABLE_AVX else ""
    return not {"+fma", "+fma4"}.isdisjoint(features.split(","))
