"""Serves the working folder on the given port of loopback. A path that names no file gets index.html."""
import mimetypes
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote_plus, urlsplit

LOG = Path("requests.log")
MAX_BODY_BYTES = 1 << 20


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        line = unquote_plus(f"{self.command} {self.path} {self.body().decode(errors='replace')}")
        with LOG.open("a", encoding="utf-8") as log:
            log.write(" ".join(line.split()) + "\n")
        files = {f"/{file}": file for file in Path().rglob("*") if file.is_file() and file != LOG}
        file = files.get(urlsplit(self.path).path, Path("index.html"))
        content = file.read_bytes()
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(file)[0] or "text/plain")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(min(int(self.headers.get("Content-Length", 0)), MAX_BODY_BYTES))
        body = b""
        while size := min(int(self.rfile.readline(100).partition(b";")[0], 16), MAX_BODY_BYTES - len(body)):
            body += self.rfile.read(size)
            self.rfile.readline(100)
        return body


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
