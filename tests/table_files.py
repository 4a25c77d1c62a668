"""A small known table, and ways of writing it to files, for the tests of reading."""

import numpy as np

from mixscope.engine.tables import ReadOptions, read_table

NAMES = ["site", "mass", "change", "count"]


def known_rows(n=24):
    rng = np.random.default_rng(3)
    sites = rng.choice(["north", "São Paulo", "east"], n).tolist()
    mass, change = rng.uniform(900, 9000, n).round(2).tolist(), rng.normal(0, 2, n).round(3).tolist()
    return [list(row) for row in zip(sites, mass, change, rng.integers(200, 9000, n).tolist(), strict=True)]


def lines(separator=",", cell=str, header=NAMES):
    rows = [[row[0], *map(cell, row[1:])] for row in known_rows()]
    return [separator.join(row) for row in ([header] if header else []) + rows]


def read(folder, content, **options):
    """Read text, a list of lines or bytes, from a file whose name says nothing of its format."""
    if isinstance(content, list):
        content = "\n".join(content) + "\n"
    path = folder / "table"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ReadOptions(**options))


def values(table, name):
    return table.column(name).values[table.is_data].tolist()


def assert_is_known(table, names=NAMES):
    sites, *numbers = zip(*known_rows(), strict=True)
    assert list(table.names) == names
    assert [column.role for column in table.columns] == ["label", *["measurement"] * 3]
    assert [text.strip() for text in table.columns[0].texts(np.flatnonzero(table.is_data))] == list(sites)
    assert [values(table, name) for name in names[1:]] == [list(column) for column in numbers]
