"""Refuses a model that cannot fit, before hours go into it."""

from wordvec_cli.core.errors import WordvecError


def require_memory(floats: int, what: str, remedy: str) -> None:
    import proclimits

    budget = proclimits.get_memory_budget()
    needed, allowed = 4 * floats, budget.limit if budget else proclimits.get_machine_memory_bytes()
    if allowed is not None and needed > allowed:
        whose = "this container or job is allowed" if budget else "this machine has"
        raise WordvecError(
            f"{what} would take {needed / 1e9:,.1f} GB, and {whose} {allowed / 1e9:,.1f} GB; {remedy}"
        )
