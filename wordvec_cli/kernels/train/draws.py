"""Random numbers as a function of a key and a counter, so that no draw depends on which thread makes it."""

import numpy as np

from wordvec_cli.core.arrays import Doubles, Int32s
from wordvec_cli.kernels.jit import inline

# Columns of an alias table.
THRESHOLD, OWN, ALIAS = range(3)
_THRESHOLD_ONE = 1 << 30


@inline
def random_bits(key: int | np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator seeded with `key`."""
    bits = np.uint64(key) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def even_bits(key: int, counter: int) -> np.uint64:
    """Term `counter` of a Weyl sequence from `key`. Passed to `draw_alias`, they cover its table evenly.

    The high half steps by the golden ratio, and the low thirty bits by the root of two.
    """
    return np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B91A827999)


@inline
def derived_key(key: int, counter: int) -> int:
    return int(np.int64(random_bits(key, counter)))


@inline
def below(bits: np.uint64, limit: int) -> int:
    """A number from 0 to `limit` - 1, from the high half of `bits`."""
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@inline
def draw_alias(table: Int32s, bits: np.uint64) -> int:
    slot = np.uint64(below(bits, len(table)))
    to_alias = np.int64(bits & np.uint64(_THRESHOLD_ONE - 1)) >= table[slot, THRESHOLD]
    return int(table[slot, np.uint64(OWN + to_alias)])


@inline
def fill_alias_table(words: Int32s, loads: Doubles, table: Int32s) -> None:
    """Build an alias table that draws `words` in proportion to `loads`, which average 1 and are changed."""
    count = len(words)
    for slot in range(count):
        table[slot, THRESHOLD] = _THRESHOLD_ONE
        table[slot, OWN] = table[slot, ALIAS] = words[slot]
    donor = 0
    for slot in range(count):
        needy = slot
        # A donor that falls below 1 behind the sweep is topped up at once; one ahead waits its turn.
        while needy <= slot and loads[needy] < 1:
            while donor < count and loads[donor] <= 1:
                donor += 1
            if donor == count:
                return
            table[needy, THRESHOLD] = loads[needy] * _THRESHOLD_ONE
            table[needy, ALIAS] = words[donor]
            loads[donor] -= 1 - loads[needy]
            loads[needy] = 1
            needy = donor
