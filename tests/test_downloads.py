"""The download code against a stand-in server on loopback."""

import asyncio
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlparse

import dataretrieval
import numpy as np
import pytest
from dataretrieval.waterdata import WaterdataConfiguration

import chaoslib as cl
from chaoslib.datasets.downloads import Download

GAUGE = "USGS-02232400"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        is_schema = "/items" not in self.path and "/ogcapi" in self.path
        replies = self.server.replies
        status, body, cut = (
            (200, b'{"properties": {}}', False) if is_schema else replies.pop(0) if replies[1:] else replies[0]
        )
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves `replies` in turn, and the last one for ever."""
    monkeypatch.delenv("CHAOSLIB_OFFLINE")
    monkeypatch.delenv("CHAOSLIB_DATA", raising=False)
    monkeypatch.setenv("CHAOSLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with dataretrieval.configure(WaterdataConfiguration(base_url=server.url, retries=1)):
            yield server
        server.shutdown()


def page(flows, next_from=None, cut=False):
    features = [
        {
            "type": "Feature",
            "id": f"row-{day}",
            "geometry": None,
            "properties": {"time": f"1954-01-{day:02}", "value": value, "monitoring_location_id": GAUGE},
        }
        for day, value in flows.items()
    ]
    links = (
        [{"rel": "next", "href": f"{next_from.url}/ogcapi/v1/collections/daily/items?cursor=2"}] if next_from else []
    )
    body = {"type": "FeatureCollection", "features": features, "numberReturned": len(features), "links": links}
    return 200, json.dumps(body).encode(), cut


def cached(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_pages_of_unordered_strings_become_one_series_and_are_cached(server):
    server.replies = [page({5: "-12.5", 1: "100"}, next_from=server), page({2: "0", 3: None})]
    flow = cl.datasets.load(GAUGE, start=1954, end=1988)
    np.testing.assert_array_equal(flow, [100, 0, np.nan, np.nan, -12.5])
    query = parse_qs(urlparse(server.requests[0]).query)
    assert (query["monitoring_location_id"], query["parameter_code"], query["statistic_id"]) == (
        [GAUGE],
        ["00060"],
        ["00003"],
    )
    assert query["time"] == ["1954-01-01/1988-12-31"]
    assert cl.datasets.load(GAUGE, start=1954, end=1988).equals(flow)
    assert len(server.requests) == 2


def test_a_download_works_inside_a_notebooks_event_loop(server):
    async def cell():
        return cl.datasets.load(GAUGE)

    server.replies = [page({1: "1", 2: "2"})]
    assert asyncio.run(cell()).tolist() == [1, 2]


def test_no_connection_means_unavailable(server):
    server.shutdown()
    server.server_close()
    for fetch in (lambda: cl.datasets.load(GAUGE), download(server).fetch):
        with pytest.raises(cl.DataUnavailable, match="Could not download"):
            fetch()


def test_a_passing_rate_limit_is_waited_out(server):
    server.replies = [(429, b"{}", False), page({1: "1", 2: "2"})]
    assert cl.datasets.load(GAUGE).tolist() == [1, 2]


@pytest.mark.parametrize("fault", ["empty", "rate limit", "cut first page", "cut second page"])
def test_a_failed_download_is_explained_and_leaves_nothing(server, tmp_path, fault):
    cut = page({3: "3"}, cut=True)
    server.replies = {
        "empty": [page({})],
        "rate limit": [(429, b"{}", False)],
        "cut first page": [cut],
        "cut second page": [page({1: "1", 2: "2"}, next_from=server), cut],
    }[fault]
    with pytest.raises(
        cl.DataUnavailable, match="no mean daily discharge" if fault == "empty" else "Could not download"
    ):
        cl.datasets.load(GAUGE)
    assert not cached(tmp_path)


def test_an_own_file_comes_first_but_never_stands_in_for_other_years(server, tmp_path, monkeypatch):
    (tmp_path / "own" / "deep").mkdir(parents=True)
    (tmp_path / "own" / "deep" / f"{GAUGE}_mine.csv").write_text("date,q_cfs\n1990-01-01,7\n1990-01-02,8\n")
    monkeypatch.setenv("CHAOSLIB_DATA", str(tmp_path / "own"))
    assert cl.datasets.load(GAUGE).tolist() == [7, 8]
    assert not server.requests
    server.replies = [page({1: "1", 2: "2"})]
    assert cl.datasets.load(GAUGE, start=1954, end=1988).tolist() == [1, 2]
    monkeypatch.setenv("CHAOSLIB_OFFLINE", "1")
    with pytest.raises(cl.DataUnavailable, match="spans only 1990-01-01 to 1990-01-02"):
        cl.datasets.load(GAUGE, start=1960, end=1970)


CONTENT = b"OBSYMD,IQTY\n19740101,10\n"


def download(server):
    return Download("dam.csv", f"{server.url}/dam.csv", hashlib.sha256(CONTENT).hexdigest())


def test_a_file_is_downloaded_once_and_again_if_the_cache_is_damaged(server):
    server.replies = [(200, CONTENT, False)]
    assert download(server).fetch().read_bytes() == download(server).fetch().read_bytes() == CONTENT
    assert len(server.requests) == 1
    download(server).fetch().write_text("damaged")
    assert download(server).fetch().read_bytes() == CONTENT


@pytest.mark.parametrize(
    "reply", [(200, b"something else", False), (200, b"", False), (200, CONTENT, True), (429, b"", False)]
)
def test_a_wrong_hash_or_a_broken_reply_leaves_nothing(server, tmp_path, reply):
    server.replies = [reply]
    with pytest.raises(cl.DataUnavailable, match="Could not download dam.csv"):
        download(server).fetch()
    assert not cached(tmp_path)
