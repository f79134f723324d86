"""Assigns words to an output class, and builds the table that its noise is drawn from."""

from wordvec_cli.core.arrays import Doubles, Int32s
from wordvec_cli.kernels.jit import kernel
from wordvec_cli.kernels.train.draws import below, fill_alias_table, random_bits


@kernel
def assign_class(
    chosen: int,
    classes: int,
    key: int,
    ranked: Int32s,
    shares: Doubles,
    noise: Doubles,
    members: Int32s,
    loads: Doubles,
    output_class: Int32s,
    table: Int32s,
) -> float:
    """Give class `chosen` one word from each run of `ranked`. Return the weight of its noise.

    A word serves as noise only for pairs whose target is another word of its class. Dividing by those
    targets' share gives each word, on average, the push that noise from the whole vocabulary would.
    """
    class_share = 0.0
    for run in range(len(members)):
        rank = run * classes + (chosen ^ below(random_bits(key, run), classes))
        if rank < len(ranked):
            members[run], loads[run] = ranked[rank], noise[ranked[rank]]
            output_class[ranked[rank]] = chosen
            class_share += shares[ranked[rank]]
        else:  # the last run is short
            members[run], loads[run] = members[0], 0.0
    weight = 0.0
    for run in range(len(members)):
        if classes > 1:
            loads[run] /= class_share - shares[members[run]]
        weight += loads[run]
    for run in range(len(members)):
        loads[run] *= len(members) / weight
    fill_alias_table(members, loads, table)
    return weight
