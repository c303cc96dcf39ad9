import hashlib
import http.server
import json
import threading

import pytest

import wordbench
from wordbench import InputError
from wordbench.data import fetch
from wordbench.data.catalogue import DataFile, DataSet, data_sets, suites

CONTENT = b"cat dog 7\ncat car 1\n" * 100


@pytest.fixture
def server(monkeypatch):
    """A server on loopback, whose `fault` says how it misbehaves."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            served.paths.append(self.path)
            if served.fault == "silent":
                finished.wait()
                return
            self.send_response(404 if served.fault == "missing" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut off": CONTENT[:50], "corrupt": CONTENT[::-1]}.get(served.fault, CONTENT))

        def log_message(self, *arguments):
            pass

    finished = threading.Event()
    served = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.fault, served.paths, served.url = None, [], f"http://127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
    file = DataFile("toy/a b.txt", f"{served.url}/pinned", hashlib.sha256(CONTENT).hexdigest())
    served.data_set = DataSet("toy", "similarity", "en", "A toy.", "CC BY-NC 4.0", 200, (file,))
    monkeypatch.setitem(data_sets(), "toy", served.data_set)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WORDBENCH_MIRROR", raising=False)
    yield served
    finished.set()
    served.shutdown()
    served.server_close()


def test_a_file_is_downloaded_once_and_again_if_damaged(server):
    [path] = fetch.obtain(server.data_set)
    assert fetch.obtain(server.data_set) == [path]
    assert server.paths == ["/pinned"]
    path.write_bytes(b"damaged")
    assert fetch.obtain(server.data_set)[0].read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("cut off", "cut off"), ("corrupt", "sha256"), ("missing", "404"), ("silent", "cannot be reached")],
)
def test_a_failed_download_names_the_cure_and_leaves_nothing(server, cache, monkeypatch, fault, reason):
    server.fault = fault
    if fault == "silent":
        monkeypatch.setattr(fetch, "TIMEOUT_SECONDS", (3, 0.1))
    with pytest.raises(InputError, match=f"{reason}.*WORDBENCH_DATA"):
        fetch.obtain(server.data_set)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_mirror_replaces_the_pinned_address(server, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MIRROR", f"{server.url}/mirror/")
    fetch.obtain(server.data_set)
    assert server.paths == ["/mirror/toy/a%20b.txt"]


def test_a_fetched_folder_serves_with_no_network_and_is_checked(server, cli, tmp_path, monkeypatch):
    assert cli("data", "toy", "--to", tmp_path).status == 0
    monkeypatch.setenv("WORDBENCH_DATA", str(tmp_path))
    [path] = fetch.obtain(server.data_set)
    assert (path, len(server.paths)) == (tmp_path / "toy/a b.txt", 1)
    path.write_text("edited")
    with pytest.raises(InputError, match="sha256"):
        fetch.obtain(server.data_set)
    assert cli("data", "toy", "--to", tmp_path).status == 2
    assert path.read_text() == "edited"


def test_the_quick_suite_downloads_nothing(server, monkeypatch):
    monkeypatch.setenv("WORDBENCH_MIRROR", server.url)
    assert wordbench.list_data("quick")["here"].all()
    assert list(wordbench.fetch_data("quick")["name"]) == suites()["quick"]
    assert server.paths == []


def test_the_list_marks_non_commercial_data_and_fetches_nothing(server, cli):
    rows = {row["name"]: row for row in json.loads(cli("data", "--format", "json").out)}
    assert {name for name, row in rows.items() if row["non_commercial"]} == {"toy", "wic", "weat", "ud-english-partut"}
    assert all(row["credit"] and row["licence"] for row in rows.values())
    assert not rows["toy"]["here"]
    assert "A toy. Licence: CC BY-NC 4.0" in cli("data", "toy").out
    assert "Did you mean 'standard'" in cli("data", "standrd").err
    assert server.paths == []
