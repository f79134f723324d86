"""What the kernels are compiled for on this machine."""

import functools
import platform

import llvmlite.binding
import numba


def _is_x86() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64", "i386", "i686", "x86")


def has_x86_feature(name: str) -> bool:
    features = numba.config.CPU_FEATURES
    if features is None:
        features = llvmlite.binding.get_host_cpu_features().flatten() if numba.config.ENABLE_AVX else ""
    return _is_x86() and f"+{name}" in features.split(",")


@functools.cache
def has_fused_multiply_add() -> bool:
    """Without it a product is rounded before it is added, and trained values differ in their last bits."""
    return not _is_x86() or has_x86_feature("fma") or has_x86_feature("fma4")
