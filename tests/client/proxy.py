"""A proxy on loopback that fails as it is told to, in front of a real service."""

import socket
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import httpx

from tests.servers import PATIENCE

LOSE_REQUEST, LOSE_ANSWER, CUT_ANSWER, STALL = "lose request", "lose answer", "cut answer", "stall"


@dataclass
class Reply:
    """An answer of the proxy's own. The service never sees the request."""

    status: int
    headers: dict = field(default_factory=dict)
    body: bytes = b"<html>Not Foldwise</html>"


class Proxy(ThreadingHTTPServer):
    """Each request takes the next of `faults`, or goes through. `seen` has their headers."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = httpx.Client(base_url=target, timeout=PATIENCE, trust_env=False, verify=False)
        self.faults, self.seen, self.closed = [], [], Event()
        Thread(target=self.serve_forever, args=(0.005,)).start()

    def server_close(self):
        self.closed.set()
        self.shutdown()
        super().server_close()
        self.target.close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(self.headers)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == STALL:
            self.server.closed.wait()
        if fault in (LOSE_REQUEST, STALL):
            return
        reply = fault if isinstance(fault, Reply) else self.ask_service(body)
        if fault == LOSE_ANSWER:
            return
        self.send_response(reply.status)
        for name, value in (reply.headers | {"content-length": len(reply.body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[:-20] if fault == CUT_ANSWER else reply.body)

    do_GET = do_POST = do_PUT = do_DELETE = relay  # noqa: N815

    def ask_service(self, body):
        headers = {name: value for name, value in self.headers.items() if name != "Host"}
        answer = self.server.target.request(self.command, self.path, content=body, headers=headers)
        return Reply(answer.status_code, body=answer.content)

    def log_message(self, *_):
        pass


@contextmanager
def closed_port():
    """A URL that refuses connections. The port is held, so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
