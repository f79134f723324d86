"""Quick estimates on lanes. Those built into processors differ from make to make; these do not."""

from typing import Any

from llvmlite import ir

from wordvec_cli.kernels.jit import inline
from wordvec_cli.kernels.simd.lanes import Lanes, clamp, fma
from wordvec_cli.kernels.simd.primitives import I32, primitive

INVERSE_ROOT_BITS = 0x5F400000


@primitive(lambda value: value)
def rough_inverse_root(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """1/sqrt, exact at 1 and never 9% too high: halve and negate a float's bits, and so its exponent."""
    floats = values[0].type
    integers = ir.VectorType(I32, floats.count)
    halved = builder.lshr(builder.bitcast(values[0], integers), integers([1] * floats.count))
    return builder.bitcast(builder.sub(integers([INVERSE_ROOT_BITS] * floats.count), halved), floats)


@inline
def capped_exp(power: Lanes) -> Lanes:
    """min(e^x, 1) within 0.01% from x = -10 up, as a cubic in x/256 squared eight times."""
    small = clamp(power, -40.0, 0.0) * (1 / 256)
    result = fma(fma(fma(small, 1 / 6, 0.5), small, 1.0), small, 1.0)
    for _ in range(8):
        result = result * result
    return result
