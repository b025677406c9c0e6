from types import SimpleNamespace

import pytest

from shitlib import rights, web
from shitlib.sample.archive import Reply, Server


@pytest.fixture(autouse=True)
def no_waiting_and_no_outside(monkeypatch):
    send = web.Client._send

    def on_loopback(client, url, *rest):
        assert web.realm(url) == "loopback", f"{url} must not be requested"
        return send(client, url, *rest)

    monkeypatch.setattr(web.Client, "_send", on_loopback)
    monkeypatch.setattr(web, "clock", SimpleNamespace(monotonic=float, time=float, sleep=float))


@pytest.fixture(scope="module")
def server():
    with Server(lambda request: Reply(status=404)) as running:
        yield running


@pytest.fixture
def check(server):
    """The verdict on `path` of a site with these files; any other page is plain HTML."""

    def verdict(robots=None, path="/", files=(), headers=(), head=""):
        served = {"/robots.txt": robots, "/.well-known/tdmrep.json": None, "/ai.txt": None, **dict(files)}

        def answer(request):
            if request.path not in served:
                return Reply(f"<html><head>{head}</head><body></body></html>".encode(), headers=dict(headers))
            content = served[request.path]
            if content is None or isinstance(content, Reply):
                return content or Reply(status=404)
            return Reply(content.encode() if isinstance(content, str) else content)

        server.answer = answer
        server.requests.clear()
        return rights.check(server.url + path)

    return verdict
