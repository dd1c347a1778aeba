import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from judge.client import http


class ScriptedHandler(BaseHTTPRequestHandler):
    """Sends the server's raw `responses` in order, repeating the last, and records each request."""

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        self.wfile.write(self.server.responses[min(len(self.server.requests), len(self.server.responses)) - 1])

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


@pytest.fixture
def mock_site(monkeypatch):
    """Return a loopback HTTP server with scripted responses. The client retries without delay."""
    monkeypatch.setattr(http, "RETRY_DELAYS", (0,) * len(http.RETRY_DELAYS))
    monkeypatch.setattr(http, "RESTART_RETRY_DELAYS", (0,) * len(http.RESTART_RETRY_DELAYS))
    monkeypatch.setenv("JUDGE_TOKEN", "token")
    with HTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
