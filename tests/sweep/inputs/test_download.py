import base64
import gzip
import hashlib
import logging
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pooch
import pytest

from sweep.config.network import NetworkSettings
from sweep.config.study import Study
from sweep.errors import InputError
from sweep.inputs import files, load_network
from tests.sweep.studies import CONFIGS_DIRECTORY

BODY = gzip.compress(b"A B\nB C\n")
SHA256 = hashlib.sha256(BODY).hexdigest()
RECIPE = CONFIGS_DIRECTORY / "yeast-string.toml"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        self.send_response(200 if self.path.startswith("/net.txt.gz") else 404)
        self.end_headers()
        self.wfile.write(BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def make_settings(server, name="net.txt.gz", sha256=SHA256):
    url = f"http://me:secret@127.0.0.1:{server.server_port}/{name}?token=secret"
    return NetworkSettings.parse({"path": url, "sha256": sha256})


def test_download_fetches_once_and_sends_credentials_only_to_server(server, caplog):
    with caplog.at_level(logging.INFO):
        pooch.get_logger().addHandler(caplog.handler)
        networks = [load_network(make_settings(server)) for _ in range(2)]
        pooch.get_logger().removeHandler(caplog.handler)
    assert [(network.names, network.checksum) for network in networks] == [
        (list("ABC"), SHA256)
    ] * 2
    login = base64.b64encode(b"me:secret").decode()
    assert server.requests == [("/net.txt.gz?token=secret", f"Basic {login}")]
    study = Study(network=make_settings(server))
    shown = f"http://127.0.0.1:{server.server_port}/net.txt.gz"
    assert shown in caplog.text
    assert "secret" not in f"{study!r} {study.model_dump_json()} {caplog.text}"
    assert Study.parse(study.model_dump()) == study
    assert str(Study.parse(study.model_dump(mode="json")).network.path) == shown


@pytest.mark.parametrize(
    ("change", "limit", "message"),
    [
        ({"sha256": "0" * 64}, 100, f"has the checksum {SHA256}"),
        ({"name": "absent.txt"}, 100, "HTTP status 404"),
        ({}, 10, "more than the limit"),
    ],
)
def test_failed_download_leaves_no_file(server, tmp_path, monkeypatch, change, limit, message):
    monkeypatch.setattr(files, "MAX_BYTES", limit)
    with pytest.raises(InputError, match=message) as error:
        load_network(make_settings(server, **change))
    assert "secret" not in str(error.value)
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"path": "https://me:secret@host.invalid/net.txt"}, "needs sha256"),
        ({"path": "http://me:secret@host.invalid/net.txt", "sha256": SHA256}, "https://"),
        ({"path": "https://me:secret/x@host.invalid/net.txt", "sha256": SHA256}, "well-formed"),
        ({"sha256": "abc"}, "64 hexadecimal digits"),
    ],
)
def test_network_settings_reject_invalid_url_without_printing_credentials(table, message):
    with pytest.raises(InputError, match=message) as error:
        NetworkSettings.parse(table)
    assert "secret" not in str(error.value)


def test_local_file_replaces_url_of_recipe(tmp_path):
    (path := tmp_path / "net.txt.gz").write_bytes(BODY)
    network = load_network(Study.read(RECIPE).with_network(path).network)
    assert network.names == ["A", "B", "C"]
    assert network.report.warnings == ["net.txt.gz is not the file that the study's sha256 names."]


def test_recipe_checksum_matches_published_file(data):
    study = Study.read(RECIPE)
    path = data / "networks" / study.network.path.name
    network = load_network(study.with_network(path).network)
    assert (network.checksum, network.graph.max()) == (study.network.sha256, 0.999)
