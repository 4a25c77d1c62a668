import re
import shlex
import socket
import subprocess

import pytest
from flask import request
from saved_cases import csv_text
from visitor import Visitor

from mixscope.components.server import bodies
from mixscope.components.server.routes import create_server, workspace_of
from mixscope.components.server.settings import ServerSettings
from mixscope.engine.errors import InputError

SHARED = {"allowed_hosts": ("localhost",)}
QUICK = {"k_to": 2, "families": ["EII"], "refits": 2}


def try_upload(visitor, **headers):
    return visitor.post("api/upload", data=csv_text(), headers=headers)


def with_an_analysis(visitor, name):
    ref = visitor.fit(visitor.upload(csv_text(), name), **QUICK)
    visitor.follow(ref, pause=0.05)
    return ref


def test_by_default_it_is_for_one_user_on_loopback(serve):
    server = serve()
    assert server.url.startswith("http://127.0.0.1:")
    with_an_analysis(Visitor(server.url), "mine.csv")
    assert "mine.csv" in Visitor(server.url).open("")


def test_unknown_hosts_other_sites_and_unannounced_proxies_are_refused(serve):
    visitor = Visitor(serve().url)
    origin = visitor.home.rstrip("/")
    for headers in ({}, {"Origin": origin}, {"Host": "localhost:1"}, {"Host": "[::1]:1"}):
        assert try_upload(visitor, **headers).ok, headers
    refused = {
        "host name": [
            {"Host": host} for host in ("evil.example", "localhost.evil.example", "192.0.2.1", "a b")
        ],
        "another site": [
            *({"Origin": other} for other in ("http://evil.example", "null", "http://127.0.0.1:1")),
            {"Sec-Fetch-Site": "same-site"},
        ],
        "through a proxy": [
            {"X-Forwarded-For": "192.0.2.1"},
            {"Forwarded": "for=192.0.2.1"},
            {"Via": "1.1 x"},
        ],
    }
    for cause, cases in refused.items():
        for headers in cases:
            for address in ("api/upload", "api/bundle", "_dash-update-component"):
                response = visitor.post(address, data=b"{}", headers=headers)
                assert (response.status_code, cause in response.text) == (403, True), (address, headers)
    assert visitor.get("", headers={"Host": "evil.example"}).status_code == 403


def test_on_a_network_it_answers_to_its_own_names_and_addresses_only(tmp_path):
    app = create_server(ServerSettings(host="0.0.0.0", data_dir=tmp_path, allowed_hosts=("Lab.example",)))
    try:
        hosts = (socket.gethostname(), "lab.example:8050", "192.0.2.1:8050", "evil.example")
        codes = [app.test_client().get("/health", headers={"Host": host}).status_code for host in hosts]
        assert codes == [200, 200, 200, 403]
        assert app.test_client().post("/api/upload", data="a\n1\n").status_code == 403
    finally:
        workspace_of(app).close()


def test_a_shared_server_needs_its_access_link_for_any_upload_or_fit(serve):
    server = serve(**SHARED)
    visitor = Visitor(server.url)
    assert "access link" in try_upload(visitor).text
    assert visitor.post("api/bundle", data=b"x").status_code == 403
    assert "access link" in visitor.click({"example": "iris", "then": "fit"})
    with server.app.test_request_context(), pytest.raises(InputError, match="access link"):
        workspace_of(server.app).live_fit().__enter__()
    assert visitor.get("?access=wröng").status_code == 403
    assert try_upload(visitor).status_code == 403
    landed = visitor.get(f"learn/em?step=3&{server.access_url.partition('?')[2]}")
    assert landed.url == f"{server.url}learn/em?step=3"
    assert re.search(r"HttpOnly.*SameSite=Lax", landed.history[0].headers["Set-Cookie"])
    assert try_upload(visitor).ok


@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_not_stored_for_a_visitor_without_the_access_link(serve, monkeypatch, chunked):
    monkeypatch.setattr(bodies, "MOST_STRANGER_BYTES", 1000)
    server, content, stored = serve(**SHARED), csv_text(20_000).encode(), []
    server.app.before_request_funcs[None].append(lambda: stored.append(measure(request.input_stream)))

    def measure(body):
        size = body.seek(0, 2)
        body.seek(0)
        return size

    def send(visitor):
        return visitor.post("api/upload", data=iter([content]) if chunked else content), stored[-1]

    refusal, size = send(Visitor(server.url))
    assert (refusal.status_code, "access link" in refusal.text, size) == (403, True, 1000)
    answer, size = send(Visitor(server.url, server.access_url))
    assert (answer.status_code, size) == (200, len(content))


def test_the_command_that_serves_the_network_runs_where_mixscope_is_not_on_the_path(serve, monkeypatch):
    monkeypatch.setenv("PATH", "")
    command = shlex.split(workspace_of(serve().app).sharing.network_command())
    assert command[1:4] == ["serve", "--host", "0.0.0.0"]
    assert "--allow-host" in subprocess.check_output([*command, "--help"], text=True)


def test_links_and_cookies_outlast_a_restart_until_the_access_link_is_replaced(serve):
    first = serve(**SHARED)
    visitor = Visitor(first.url, first.access_url)
    with_an_analysis(visitor, "kept.csv")
    visitor.home = serve(**SHARED).url
    assert try_upload(visitor).ok
    visitor.home = serve(**SHARED, new_access_link=True).url
    assert try_upload(visitor).status_code == 403
    assert visitor.get("?" + first.access_url.partition("?")[2]).status_code == 403
    assert "kept.csv" in visitor.open("")


def test_an_owner_regains_their_analyses_in_another_browser_after_being_asked(serve):
    server = serve(**SHARED)
    desk, laptop, phone = (
        Visitor(server.url, server.access_url),
        Visitor(server.url, server.access_url),
        Visitor(server.url),
    )
    with_an_analysis(desk, "desk.csv")
    with_an_analysis(laptop, "laptop.csv")
    link = re.search(r'http[^"]*/owner/[^"]*', desk.click("owner-link"))[0]
    assert "only if the link is your own" in laptop.get(link).text
    assert "desk.csv" not in laptop.open("")
    assert phone.post(link.replace("/owner/", "/owner/x")).status_code == 403
    assert phone.post(link, headers={"Origin": "http://evil.example"}).status_code == 403
    for browser in (laptop, phone):
        browser.post(link)
    for browser in (desk, laptop, phone):
        assert all(name in browser.open("") for name in ("desk.csv", "laptop.csv"))
    assert try_upload(phone).ok


def test_what_was_made_on_loopback_stays_private_once_the_server_is_shared(serve):
    ref = with_an_analysis(Visitor(serve().url), "before.csv")
    server = serve(**SHARED)
    other, user = Visitor(server.url, server.access_url), Visitor(server.url)
    assert "before.csv" not in other.open("")
    assert other.get(f"download/{ref}/rows.csv").status_code == 404
    user.post(server.owner_url)
    assert "before.csv" in user.open("")
    assert try_upload(user).ok


@pytest.mark.parametrize(
    "settings",
    [{"host": "0.0.0.0"}, {"host": "192.0.2.1"}, {"path_prefix": "x"}, {"public_url": "https://a.example"}],
)
def test_any_sign_of_other_people_turns_the_access_link_on(settings):
    assert ServerSettings(**settings).is_shared
    assert not ServerSettings().is_shared


@pytest.mark.parametrize("settings", [{"public_url": "a.example"}, {"path_prefix": '/a"b'}, {"port": 70000}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        ServerSettings(**settings)
