"""A proxy in front of an application. It notes each request that arrives, and which one had the awaited effect."""
import http.client
import select
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEPT_HEADERS = ("content-type", "origin", "sec-fetch-dest", "sec-fetch-mode", "sec-fetch-site", "sec-fetch-user",
                "upgrade", "x-requested-with")
ASSETS = ("script", "style", "image", "font")


@dataclass
class Arrival:
    time: float
    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    status: int = 0
    had_effect: bool = False

    @property
    def is_asset(self) -> bool:
        return self.headers.get("sec-fetch-dest") in ASSETS


class Recorder(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, application_port: int) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.application_port = application_port
        self.arrivals: list[Arrival] = []
        self.happened: Callable[[], bool] = lambda: False
        self.one_at_a_time = threading.Lock()


class _Forwarder(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Recorder

    def _forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: self.headers[name] for name in KEPT_HEADERS if name in self.headers}
        arrival = Arrival(time.monotonic(), self.command, self.path, headers, body)
        self.server.arrivals.append(arrival)
        with socket.create_connection(("127.0.0.1", self.server.application_port)) as upstream:
            head = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
            request = f"{self.requestline}\r\n{head}X-Forwarded-Proto: https\r\n\r\n".encode("latin-1") + body
            if "upgrade" in headers:
                upstream.sendall(request)
                return self._splice(upstream)
            with self.server.one_at_a_time:
                before = self.server.happened()
                upstream.sendall(request)
                response = http.client.HTTPResponse(upstream, method=self.command)
                response.begin()
                content = response.read()
                arrival.status = response.status
                arrival.had_effect = not before and self.server.happened()
        self.send_response_only(response.status, response.reason)
        for name, value in response.getheaders():
            if name.lower() not in ("connection", "content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _forward

    def _splice(self, upstream: socket.socket) -> None:
        self.close_connection = True
        other = {upstream: self.connection, self.connection: upstream}
        while True:
            for source in select.select(list(other), [], [])[0]:
                if not (data := source.recv(1 << 16)):
                    return
                other[source].sendall(data)

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            pass  # The browser has left the page.
