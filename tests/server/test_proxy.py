"""Behind a real nginx, on loopback."""

import re
import shutil
import socket
import subprocess
from contextlib import ExitStack

import pytest
import requests
from saved_cases import csv_text, wait_until
from visitor import Visitor

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(NGINX is None, reason="nginx is not installed")
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path a; uwsgi_temp_path b; scgi_temp_path c;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""
DOCUMENTED = """location /mixscope/ {{
    proxy_pass {upstream};
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    client_max_body_size 500m;
    proxy_read_timeout 600s;
}}"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def proxy(tmp_path, port):
    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def start(location, server):
        upstream = re.match(r"http://[^/]+", server.url)[0]
        text = CONFIGURATION.format(port=port, location=location.format(upstream=upstream))
        (tmp_path / "nginx.conf").write_text(text)
        process = running.enter_context(
            subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        running.callback(process.terminate)
        wait_until(listening, 30)

    with ExitStack() as running:
        yield start


@pytest.mark.parametrize(
    "location",
    [DOCUMENTED, "location /mixscope/ {{ proxy_pass {upstream}/; }}"],
    ids=["documented", "stripping"],
)
def test_under_a_path_prefix_every_link_leads_through_the_proxy(serve, proxy, port, location):
    public = f"http://127.0.0.1:{port}/mixscope/"
    server = serve(public_url=public)
    proxy(location, server)
    assert server.access_url.startswith(f"{public}?access=")
    assert Visitor(public).post("api/upload", data=csv_text()).status_code == 403
    owner = Visitor(public, server.access_url)
    owner.http.headers["Origin"] = f"http://127.0.0.1:{port}"
    ref = owner.fit(owner.upload(csv_text()), k_to=2, families=["EII"], refits=2)
    owner.follow(ref, pause=0.05)
    pages = owner.get("").text + owner.click("download-open")
    paths = re.findall(r'(?:href|src)(?:=|": )"(/[^"]*)"', pages)
    assert {path.split("/")[2] for path in paths} >= {"assets", "_dash-component-suites", "download"}
    for path in paths:
        assert owner.get(f"http://127.0.0.1:{port}{path}").ok, path
    link = re.search(r'http://[^"]*/analysis/[^"]*', owner.click("share-create"))[0]
    assert link.startswith(f"{public}analysis/")
    assert "Make my own copy" in Visitor(public).open(link)


@pytest.mark.parametrize(
    "settings",
    ["", "proxy_http_version 1.1; proxy_set_header X-Forwarded-For $remote_addr;"],
    ids=["bare", "usual"],
)
def test_a_proxy_does_not_pass_on_the_single_user_s_rights(serve, proxy, port, settings):
    proxy(f"location / {{{{ proxy_pass {{upstream}}; {settings} }}}}", serve())
    response = requests.get(f"http://127.0.0.1:{port}/", timeout=30)
    assert (response.status_code, "--public-url" in response.text) == (403, True)
