"""Every callback and download, sent directly by people who should get less than the owner."""

import base64
import json
import re
import sqlite3
from contextlib import closing, suppress
from types import SimpleNamespace

import numpy as np
import pytest
from saved_cases import csv_text
from visitor import Visitor

from mixscope.components.panels.results import TABS
from mixscope.components.server.downloads import FILES
from mixscope.components.server.serving import running_server
from mixscope.components.server.settings import Limits, ServerSettings

ROWS = 137
# So far out that it gets a component to itself, whose mean is then the row.
FAR = 7777.25
TABLE = csv_text(ROWS - 1) + f"patient-far,{FAR},{FAR},kind 0\n"
QUICK = {"k_to": 3, "families": ["EII", "EEE", "VVV"], "refits": 20}
DIALOGS = ("share-open", "download-open", "names-open", "score-open", {"choose": "table"})
ASKED_ROWS = {"startRow": 0, "endRow": 100, "sortModel": [], "filterModel": {}}
EVENTS = {"n_clicks": 1, "n_submit": 1, "n_intervals": 1, "getRowsRequest": ASKED_ROWS}
# A callback that reaches saved data must be told which, by one of these.
POINTERS = re.compile(r"'id': '(here|managed|upload-id|url)'|\"ref\"")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    limits = Limits(visitor_waiting_jobs=50)
    with running_server(
        ServerSettings(port=0, data_dir=folder, allowed_hosts=("localhost",), limits=limits)
    ) as server:
        owner = Visitor(server.url, server.access_url)
        upload = owner.upload(TABLE, "study.csv")
        ref = owner.fit(upload, **QUICK)
        owner.follow(ref, pause=0.05)
        links = [share(owner, summary_only) for summary_only in (False, True)]
        yield SimpleNamespace(
            server=server, folder=folder, owner=owner, upload=upload, ref=ref, full=links[0], summary=links[1]
        )


def share(owner, summary_only):
    owner.props["share-summary"] = {"checked": summary_only}
    return re.findall(r"/analysis/([0-9a-f]{40})", owner.click("share-create"))[-1]


def everything_seen(owner, upload, ref):
    """The components of all the owner's pages and dialogs, filled in as if to change something."""
    owner.open("")
    owner.click({"manage": "rename", "ref": ref})
    for address in (f"table/{upload}", *(f"analysis/{ref}?view={view}" for view in TABS)):
        owner.open(address, keep=True)
    for dialog in DIALOGS:
        owner.click(dialog)
    selected = {"points": [{"customdata": [row], "curveNumber": 0} for row in range(1, ROWS + 1)]}
    for key in owner.keys('{"points":["ALL"]}'):
        owner.set(json.loads(key), "selectedData", selected)
    for key in owner.keys('{"cluster-name":["ALL"]}'):
        owner.props[key]["value"] = f"Changed {key}"
    owner.props["new-name"]["value"] = owner.props["choice-reason"]["value"] = "Changed"
    running = {"poll": {}, "cancel": {}, "polled": {"data": {"job": 1, "kind": "search", "fits": ""}}}
    return owner.props | running | {"scored-upload": {"data": upload}}


def fire_everything(visitor, props, old_ref, ref):
    """The answers of every callback that can name saved data, to each event that it listens to."""
    seen, answers = json.dumps(props).replace(old_ref, ref), []
    callbacks = [each for each in visitor.callbacks if POINTERS.search(str(each))]
    for callback in sorted(callbacks, key=lambda each: "delete-confirm" in str(each)):
        visitor.props, count = json.loads(seen), len(answers)
        for event in callback["inputs"]:
            for key in visitor.keys(event["id"])[:2]:
                visitor.props, name = json.loads(seen), event["property"]
                if name in EVENTS:
                    visitor.props.setdefault(key, {})[name] = EVENTS[name]
                answers.append(visitor.run(callback, key, name))
        assert len(answers) > count, f"nothing on the pages can fire {callback['inputs']}"
    return answers


def all_views(visitor, ref):
    options = "&colour=kind&dimensions=3&rival=EEE-2"
    return [
        visitor.open(f"analysis/{ref}?view={view}&candidate={candidate}{options}")
        for view in TABS
        for candidate in ("EII-3", "VVV-1")
    ]


def download_all(visitor, ref, upload):
    return {file: visitor.get(f"download/{ref}/{file}?upload={upload}&candidate=EII,3") for file in FILES}


def saved_state(world):
    with closing(sqlite3.connect(world.folder / "index.sqlite")) as index:
        rows = [
            index.execute(f"SELECT * FROM {table} WHERE {column} = ?", [value]).fetchall()
            for table, column, value in (
                ("analyses", "id", world.ref),
                ("shares", "analysis", world.ref),
                ("jobs", "analysis", world.ref),
                ("uploads", "origin", world.upload),
            )
        ]
    return rows, sorted(path.name for path in (world.folder / "analyses" / world.ref).iterdir())


def arrays_in(node):
    if isinstance(node, dict) and "bdata" in node:
        yield np.frombuffer(base64.b64decode(node["bdata"]), node["dtype"])
    elif isinstance(node, dict):
        for value in node.values():
            yield from arrays_in(value)
    elif isinstance(node, list):
        yield np.array([each for each in node if isinstance(each, int | float)], float)
        for each in node:
            yield from arrays_in(each)


def row_level(text):
    """What gives away an id, the far row, or one value for each row."""
    found = re.findall(r"patient-|(?<![\w.])7,?777(?!\w)", text)
    documents = re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', text, re.DOTALL)
    for document in documents or [text]:
        with suppress(json.JSONDecodeError):
            for array in arrays_in(json.loads(document)):
                found += ["the far row"] * bool((np.abs(array - FAR) < 1).any())
                found += ["a value a row"] * (len(array) in (ROWS, ROWS // 2, ROWS**2))
    return set(found)


@pytest.fixture(scope="module")
def seen(world):
    return json.loads(json.dumps(everything_seen(world.owner, world.upload, world.ref)))


def test_the_owner_does_get_rows_and_can_change_things_by_these_requests(world):
    owner = Visitor(world.server.url, world.server.access_url)
    upload = owner.upload(TABLE)
    ref = owner.fit(upload, **QUICK)
    owner.follow(ref, pause=0.05)
    share(owner, False)
    downloads = download_all(owner, ref, upload)
    assert {response.status_code for response in downloads.values()} == {200}
    assert row_level(downloads["report.html"].text) >= {"the far row", "a value a row"}
    assert row_level(owner.get(f"download/{ref}/report.html?summary=1&candidate=EII,3").text) == set()
    assert set().union(*map(row_level, all_views(owner, ref))) >= {"patient-", "the far row", "a value a row"}
    answers = fire_everything(owner, everything_seen(owner, upload, ref), ref, ref)
    assert sum("patient-" in answer for answer in answers) >= 2  # the preview, and selected points
    assert not any("went wrong" in answer for answer in answers)
    assert not (world.folder / "analyses" / ref).exists()


@pytest.mark.parametrize("admitted", [False, True])
def test_a_stranger_who_knows_the_ids_gets_and_changes_nothing(world, seen, admitted):
    stranger, before = Visitor(world.server.url, admitted and world.server.access_url), saved_state(world)
    answers = [stranger.open(""), stranger.open(f"table/{world.upload}"), *all_views(stranger, world.ref)]
    answers += fire_everything(stranger, seen, world.ref, world.ref)
    for secret in ("patient-", "study.csv", "Cluster 1", world.full, world.summary):
        assert not any(secret in answer for answer in answers), secret
    assert {each.status_code for each in download_all(stranger, world.ref, world.upload).values()} == {404}
    assert saved_state(world) == before


def test_a_full_link_shows_everything_and_changes_nothing(world, seen):
    colleague, before = Visitor(world.server.url, world.server.access_url), saved_state(world)
    answers = fire_everything(colleague, seen, world.ref, world.full)
    assert any("patient-" in answer for answer in answers)
    assert not any(world.ref in answer or world.summary in answer for answer in answers)
    downloads = download_all(colleague, world.full, world.upload)
    assert downloads["rows.csv"].text == download_all(world.owner, world.ref, "")["rows.csv"].text
    assert downloads["scored.csv"].status_code == 404  # the owner's upload is not shared
    assert saved_state(world) == before


def test_a_summary_link_lets_no_row_id_or_point_out(world, seen):
    reader, before = Visitor(world.server.url, world.server.access_url), saved_state(world)
    views = all_views(reader, world.summary)
    assert all("study.csv" in view and "went wrong" not in view for view in views)
    own = reader.upload(csv_text(9).replace("patient", "mine"))
    answers = fire_everything(reader, seen | {"scored-upload": {"data": own}}, world.ref, world.summary)
    downloads = download_all(reader, world.summary, own)
    assert [file for file, response in downloads.items() if response.ok] == ["candidates.csv", "report.html"]
    texts = [*views, *answers, *(response.text for response in downloads.values())]
    assert {index: row_level(text) for index, text in enumerate(texts) if row_level(text)} == {}
    assert "study.csv" not in reader.open("")  # no copy was made
    assert saved_state(world) == before


@pytest.mark.parametrize("option", ["noise", "prior"])
def test_nor_does_it_with_a_noise_component_or_a_prior(world, option):
    owner, reader = Visitor(world.server.url, world.server.access_url), Visitor(world.server.url)
    owner.follow(owner.fit(owner.upload(TABLE), **QUICK, **{option: True}), pause=0.05)
    token = share(owner, True)
    texts = [reader.open(f"analysis/{token}?view={view}") for view in TABS]
    texts += [reader.get(f"download/{token}/{file}").text for file in ("report.html", "candidates.csv")]
    assert "Cluster 1" in texts[-2]
    assert {index: row_level(text) for index, text in enumerate(texts) if row_level(text)} == {}


def test_a_revoked_link_is_dead_and_a_copy_made_with_it_lives(world):
    world.owner.open(f"analysis/{world.ref}")
    token, guest = share(world.owner, False), Visitor(world.server.url)
    guest.open(f"analysis/{token}")
    guest.click("copy-mine")
    copy = re.search(r"analysis/(\w+)", guest.props["destination"]["data"]["address"])[1]
    world.owner.click({"revoke": token})
    assert guest.get(f"download/{token}/rows.csv").status_code == 404
    assert "revoked" in guest.open(f"analysis/{token}")
    assert "patient-far" in guest.get(f"download/{copy}/rows.csv").text
    assert world.owner.get(f"download/{copy}/rows.csv").status_code == 404
    guest.open(f"analysis/{copy}")
    assert "needs its access link" in guest.click("extend")
