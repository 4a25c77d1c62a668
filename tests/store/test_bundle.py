import dataclasses
import io
import zipfile

import numpy as np
import pytest
from saved_cases import assert_same, finished

from mixscope.engine.mixture.model import Candidate
from mixscope.engine.store import bundle
from mixscope.engine.store.bundle import read_bundle, write_bundle
from mixscope.engine.store.errors import Damaged, StoreError, TooLarge
from mixscope.engine.store.lookup import open_analysis

replace = dataclasses.replace


@pytest.fixture(scope="module")
def members():
    write_bundle(finished(), content := io.BytesIO(), "Étude <1>")
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(folder, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "a.mixscope", "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return folder / "a.mixscope"


def test_a_bundle_carries_the_whole_analysis(tmp_path, members):
    analysis, name = read_bundle(packed(tmp_path, members))
    assert_same(finished(), analysis)
    assert name == "Étude <1>"
    assert open_analysis(tmp_path / "a.mixscope").selected == finished().selected


def test_nothing_is_written_under_a_name_from_the_archive(tmp_path, members):
    scratch = tmp_path / "deep" / "scratch"
    scratch.mkdir(parents=True)
    escapes = {"../../out.npz": b"x", str(tmp_path / "absolute"): b"x"}
    read_bundle(packed(tmp_path, members | escapes), scratch=scratch)
    manifest = b'{"format": 1, "parts": {"matrix": "../../out.npz"}}'
    with pytest.raises(Damaged):
        read_bundle(packed(tmp_path, members | escapes | {"manifest.json": manifest}), scratch=scratch)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.mixscope"]


@pytest.mark.parametrize("random_bytes", [0, 1_000_000])
def test_a_bundle_that_unpacks_past_the_limit_is_refused(tmp_path, members, monkeypatch, random_bytes):
    monkeypatch.setattr(bundle, "MAX_BYTES", 2_000_000)
    content = np.random.default_rng(0).bytes(random_bytes).ljust(3_000_000, b"0")
    path = packed(tmp_path, members | {"table/table.bin": content})
    assert path.stat().st_size < random_bytes + 100_000
    with pytest.raises(StoreError, match="limit of 2 MB"):
        read_bundle(path)


def test_a_bundle_is_written_only_if_it_can_be_opened(tmp_path, members, monkeypatch):
    size, path = sum(map(len, members.values())), tmp_path / "a.mixscope"
    monkeypatch.setattr(bundle, "MAX_BYTES", size - 1)
    with pytest.raises(TooLarge, match="too large for a bundle"):
        write_bundle(finished(), path, "Étude <1>")
    assert not path.exists()
    monkeypatch.setattr(bundle, "MAX_BYTES", size)
    write_bundle(finished(), path, "Étude <1>")
    assert_same(finished(), read_bundle(path)[0])


def test_compression_inside_a_part_or_of_an_unbounded_kind_is_refused(tmp_path, members):
    part = next(name for name in members if name.startswith("matrix"))
    with zipfile.ZipFile(io.BytesIO(members[part])) as inner:
        squeezed = packed(tmp_path, {name: inner.read(name) for name in inner.namelist()}).read_bytes()
    with pytest.raises(Damaged):
        read_bundle(packed(tmp_path, members | {part: squeezed}))
    with pytest.raises(Damaged):
        read_bundle(packed(tmp_path, members, zipfile.ZIP_LZMA))


def test_a_newer_bundle_is_refused_as_newer(tmp_path):
    with pytest.raises(StoreError, match=r"newer Mixscope \(format 7"):
        read_bundle(packed(tmp_path, {"manifest.json": '{"format": 7}'}))


@pytest.mark.parametrize("manifest", ["", "[]", '{"format": 1}', '{"format": 1, "parts": {}}', "[" * 100_000])
def test_a_senseless_manifest_gives_a_plain_message(tmp_path, members, manifest):
    with pytest.raises(Damaged, match="bundle is damaged"):
        read_bundle(packed(tmp_path, members | {"manifest.json": manifest}))


def test_random_damage_is_either_reported_or_changes_nothing(tmp_path, members):
    whole, rng, reported = packed(tmp_path, members).read_bytes(), np.random.default_rng(0), 0
    for position in rng.integers(len(whole), size=60):
        content = bytearray(whole)
        content[position] ^= 1 << rng.integers(8)
        (tmp_path / "a.mixscope").write_bytes(content)
        try:
            assert_same(finished(), read_bundle(tmp_path / "a.mixscope")[0])
        except StoreError:
            reported += 1
    assert reported > 30


def with_parameters(analysis, **changes):
    last = analysis.comparison.best()
    forged = replace(last, parameters=replace(last.parameters, **changes))
    rest = [fit for fit in analysis.comparison.fits if fit is not last]
    return replace(analysis, comparison=replace(analysis.comparison, fits=(*rest, forged)))


FORGERIES = {
    "means of another width": lambda a: with_parameters(a, means=np.zeros((2, 9))),
    "an impossible covariance": lambda a: with_parameters(a, covariances=-np.ones((2, 2, 2))),
    "weights that are no numbers": lambda a: with_parameters(a, weights=np.full(2, np.nan)),
    "a wider matrix": lambda a: replace(a, matrix=replace(a.matrix, X=np.ones((80, 3)))),
    "rows outside the table": lambda a: replace(a, matrix=replace(a.matrix, rows=a.matrix.rows + 1)),
    "an unknown id column": lambda a: replace(a, selection=replace(a.selection, id_column="other")),
    "an unfitted choice": lambda a: replace(a, choice=replace(a.choice, retained=Candidate("VVV", 40))),
}


@pytest.mark.parametrize("forge", FORGERIES.values(), ids=FORGERIES)
def test_a_well_formed_bundle_whose_parts_disagree_is_refused(tmp_path, forge):
    write_bundle(forge(finished()), tmp_path / "a.mixscope")
    with pytest.raises(Damaged):
        read_bundle(tmp_path / "a.mixscope")
