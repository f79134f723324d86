"""Makes one line of the rows that share a value, for `--group-by`. DuckDB sorts them, on disk if need be."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np

from wordvec_cli.core.messages import WordvecError, log, quoted
from wordvec_cli.core.options.corpus import RunOptions, TextOptions
from wordvec_cli.core.parallel import thread_count
from wordvec_cli.streams.temporary import temporary_folder
from wordvec_cli.text import blocks
from wordvec_cli.text.blocks import Lines, Rows
from wordvec_cli.text.tables.cells import arrow_numbers, arrow_strings, string_bytes

_MEMORY = "1GiB"
_MOST_THREADS = 4  # Each needs a share of the memory.
_GROUP_END = 0xFE  # UTF-8 never has this byte.

# The user's names and values never enter a query. Extra columns are called extra0, extra1 and so on.
_TRIMMED = "SELECT * REPLACE (trim(coalesce(value, '')) AS value) FROM batch"
_SORTED = """
SELECT position = last AS is_last, line, groups.* EXCLUDE (value, last)
FROM rows JOIN (
    SELECT value, max(position) AS last, min(position) AS first {extras}
    FROM rows WHERE value <> '' GROUP BY value
) AS groups USING (value)
ORDER BY first, position
"""


def grouped(
    batches: Iterable[Rows], names: list[str], label: str, text: TextOptions, run: RunOptions
) -> Iterator[Rows]:
    """Yield one row per group, in order of appearance, with its first row's number and `names` cells.

    The `columns` of `batches` are Arrow strings, and their `numbers` rise throughout.
    """
    import pyarrow as pa

    extras, rows, size = {f"extra{at}": name for at, name in enumerate(names)}, 0, 0
    with _database(run) as (database, wait):
        for lines, numbers, columns in batches:
            cells = {extra: columns[name] for extra, name in extras.items()}
            cells |= {"position": arrow_numbers(numbers), "line": arrow_strings(lines)}
            table = pa.Table.from_pydict(cells | {"value": columns[text.group_by or ""]})
            database.register("batch", table.__arrow_c_stream__())
            wait(database.execute, ("INSERT INTO rows " if rows else "CREATE TABLE rows AS ") + _TRIMMED)
            rows, size = rows + len(numbers), size + len(lines.data)
        if not rows:
            return
        if lacking := wait(database.sql("SELECT count(*) FROM rows WHERE value = ''").fetchall)[0][0]:
            log.warning(f"{label}: left out {lacking:,} of {rows:,} rows with no {quoted(text.group_by)}")
        firsts = "".join(f", arg_min_null({extra}, position) AS {extra}" for extra in extras)
        at_once = blocks.BLOCK_BYTES * rows // size + 1
        for batch in wait(database.sql(_SORTED.format(extras=firsts)).to_arrow_reader, at_once):
            yield _joined(batch, extras, text.delimiter or " ")


def _joined(batch: Any, extras: dict[str, str], separator: str) -> Rows:
    """Join the lines of each group in a batch of `_SORTED`. The last group may go on in the next batch."""
    data, stops = string_bytes(batch["line"])
    is_last = np.frombuffer(batch["is_last"].cast("uint8").buffers()[1], bool, len(batch))
    codes = np.frombuffer(data, np.uint8).copy()
    codes[stops[is_last] - 1] = _GROUP_END
    data = codes.tobytes().replace(b"\n", separator.encode()).replace(bytes([_GROUP_END]), b"\n")
    stops = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    groups = batch.take(arrow_numbers(np.flatnonzero(np.append(is_last[:-1], True))))
    columns = {name: [cell or "" for cell in groups[extra].to_pylist()] for extra, name in extras.items()}
    return Rows(Lines(data, stops), np.array(groups["first"].to_pylist()), columns)


@contextmanager
def _database(run: RunOptions) -> Iterator[tuple[Any, Callable[..., Any]]]:
    """An empty database that loads no extension, and spills to a folder that is removed afterwards.

    With it comes a function that makes a call on another thread, as DuckDB would hide Ctrl-C or delay it.
    """
    import duckdb

    with temporary_folder(run.temp_dir, "hold temporary files (--temp-dir)") as folder:
        settings: dict[str, Any] = {
            "temp_directory": folder,
            "memory_limit": _MEMORY,
            "threads": min(thread_count(run.threads), _MOST_THREADS),
            **dict.fromkeys(("autoinstall_known_extensions", "autoload_known_extensions"), False),
        }
        try:
            with duckdb.connect(config=settings) as database, ThreadPoolExecutor(1) as pool:
                database.execute("SET enable_progress_bar = false")
                try:
                    yield database, lambda *call: pool.submit(*call).result()
                finally:
                    database.interrupt()
        except (duckdb.Error, OSError) as error:
            cause = str(error).partition("\n")[0]
            remedy = "try a larger --temp-dir"
            raise WordvecError(f"{os.path.dirname(folder)}: --group-by failed ({cause}); {remedy}") from None
