"""Word vectors: train them, query them, and measure and remove their bias. The names are those of `api`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordvec_cli.api import *  # noqa: F403
else:
    from wordvec_cli.api import __all__, __dir__, __getattr__  # noqa: F401
