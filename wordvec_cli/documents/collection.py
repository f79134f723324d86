"""The documents of a corpus: where each one ends, its id and its text."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

import numpy as np

from wordvec_cli.core.arrays import AnyArray, Int64s
from wordvec_cli.core.messages import OptionError, WordvecError, log, quoted, quoted_list
from wordvec_cli.formats.index import Strings
from wordvec_cli.formats.tensors import Sliceable
from wordvec_cli.streams import Scratch
from wordvec_cli.text.blocks import Block
from wordvec_cli.text.sources import Sources

_OWN_ID = "\0"  # The column for ids that come from no field.


@dataclass(frozen=True, eq=False, kw_only=True)
class OpenSources(Sources):
    """A corpus whose reading has begun. `sample` is the text of its first block."""

    sample: bytes
    opened: Iterable[Block]

    def blocks(self, *ignored: object) -> Iterator[Block]:
        return iter(self.opened)


def document_ends(block: Block, is_line_end: AnyArray) -> Int64s:
    """The positions of the line ends that also end a document, among a block's bytes or its token ids."""
    ends = np.flatnonzero(is_line_end)
    return ends if block.row_ends is None else ends[block.row_ends - 1]


def document_stops(block: Block) -> Int64s:
    """The offset in the block's bytes after each document that ends there."""
    return document_ends(block, np.frombuffer(block.data, np.uint8) == ord("\n")) + 1


class Documents:
    """Collects the ids and a checksum of the blocks that are added, and their text if there is a `store`."""

    def __init__(self, id_field: str | None, store: Scratch | None = None, shown: Sequence[str] = ()) -> None:
        self.columns = [("--id", id_field), *(("--show", name) for name in shown)]
        self.shown, self.checksum = shown, 0
        self.id_column, self._store, self._stops = id_field or _OWN_ID, store, array("q", [0])
        self._ids: dict[str, None] = {}
        self._cells = Strings()

    def reading(self, sources: Sources, per_file: bool | None) -> OpenSources:
        """Begin to read a corpus. If `per_file` is None, it is on for a folder or an archive."""
        blocks = sources.blocks(self.columns)
        first = list(islice(blocks, 1))
        blocks, is_text = chain(first, blocks), bool(first) and first[0].row_ends is None
        is_inside = any(block.relative_path for block in first)  # a folder or an archive
        if per_file and first and not is_text:
            raise OptionError("--per-file is for files of plain text; in a table each row is a document")
        if per_file is None and is_text:
            per_file = is_inside or any(sources.relative_paths.values())
            if not per_file and len(sources.parts) > 1:
                log.info("each line is a document; to take each file as one, give --per-file")
        if per_file:
            blocks = _files_as_rows(blocks)
            if empty := [path for path, size in sources.sizes.items() if not size]:
                log.warning(f"{sources.label}: skipped the empty files {quoted_list(empty)}")
        elif sources.text.where and self.id_column == _OWN_ID and len(sources.parts) <= 1 and not is_inside:
            blocks = map(_numbered_as_in_table, blocks)
        return OpenSources(**vars(sources), sample=first[0].data if first else b"", opened=blocks)

    def add(self, block: Block) -> None:
        self.checksum = zlib.crc32(block.data, self.checksum)
        for at, key in enumerate(block.columns.get(self.id_column, ())):
            if not key or key in self._ids:
                if block.row_numbers is None:
                    raise WordvecError(f"{block.label}: is in the corpus twice; name each file once")
                row = block.row_numbers[at]
                fault = f"the id {quoted(key)} was used before" if key else "the id is empty"
                raise WordvecError(f"{block.label}: row {row}: {fault}; give each row its own, or omit --id")
            self._ids[key] = None
        self._cells.extend(chain.from_iterable(zip(*map(block.columns.__getitem__, self.shown), strict=True)))
        if self._store is not None:
            stops = document_stops(block)
            self._stops.frombytes((stops + self._store.write(block.data)).astype(np.int64).tobytes())

    def ids(self) -> list[str] | None:
        return list(self._ids) or None

    def packed(self) -> dict[str, Sliceable]:
        """Hand over the ids, the shown cells and the ends of the texts, as an index holds them."""
        ids, self._ids = Strings().extend(self._ids), {}
        return ids.arrays("ids") | self._cells.arrays("cells") | {"texts_stops": np.asarray(self._stops)}

    def __len__(self) -> int:
        """The number of texts that are stored."""
        return len(self._stops) - 1

    def text(self, number: int) -> str:
        """A document's text, in which NUL stands for a space inside a token, as in a block."""
        assert self._store is not None
        data = bytearray(self._stops[number + 1] - self._stops[number] - 1)
        self._store.read_into(data, self._stops[number])
        return data.decode()


def _files_as_rows(blocks: Iterable[Block]) -> Iterator[Block]:
    for block, following in pairwise(chain(blocks, [None])):
        assert block is not None
        ends = [] if following and following.file == block.file else [block.data.count(b"\n")]
        yield replace(block, row_ends=np.array(ends, np.int64), columns={_OWN_ID: [block.label] * len(ends)})


def _numbered_as_in_table(block: Block) -> Block:
    assert block.row_numbers is not None and block.row_ends is not None
    numbers = block.row_numbers[: len(block.row_ends)].tolist()
    return replace(block, columns=block.columns | {_OWN_ID: list(map(str, numbers))})
