def prepare(folder):
    """Two addresses are enough, and train in a moment."""
    table = folder / "data/demo/sotu.csv"
    table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:60]))
    for speech in sorted(folder.glob("data/demo/speeches/*"))[2:]:
        speech.unlink()
