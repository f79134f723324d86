"""Sizes past which input is refused. Each lies well above real use; docs/limits.md lists them."""

from wordvec_cli.core.messages import WordvecError

MAX_DIM = 16_384
MAX_WORDS = 100_000_000
MAX_TOKEN_BYTES = 65_536
MAX_WINDOW = 1_000
MAX_THREADS = 1_024
MAX_NEGATIVE = 1_000
MAX_EPOCHS = 100_000
MAX_NGRAM = 32
MAX_RECORD_BYTES = 64 << 20  # how a file was made, which may hold a user dictionary


def require_memory(floats: int, what: str, remedy: str) -> None:
    import proclimits

    budget = proclimits.get_memory_budget()
    needed, allowed = 4 * floats, budget.limit if budget else proclimits.get_machine_memory_bytes()
    if allowed is not None and needed > allowed:
        whose = "this container or job is allowed" if budget else "this machine has"
        raise WordvecError(
            f"{what} would take {needed / 1e9:,.1f} GB, and {whose} {allowed / 1e9:,.1f} GB; {remedy}"
        )
