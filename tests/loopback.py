"""A web server on this machine that stands in for the publishers."""

import contextlib
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        body = server.files.get(self.path.lstrip("/").partition("?")[0])
        if body is None or server.errors:
            self.send_error(server.errors.pop(0) if server.errors else 404)
            return
        asked = self.headers["Range"] if server.ranges else None
        start = int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0
        if start and start >= len(body):
            self.send_error(416)
            return
        self.send_response(206 if asked else 200)
        headers = {"Content-Length": len(body) - start, "ETag": hashlib.sha256(body).hexdigest()}
        if asked:
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        for name, value in (headers | server.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        server.cuts -= 1
        part = body[start:][: server.cut_after if server.cuts >= 0 else None]
        server.sent += len(part)
        self.wfile.write(part)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(files, cuts=0, cut_after=50, ranges=True, errors=(), headers=None):
    """Serve `files` (name: bytes).

    The first answers have the statuses `errors`, and the next `cuts` stop after `cut_after` bytes.
    `headers` are added to each answer; None removes one.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.cuts, server.cut_after = files, cuts, cut_after
        server.ranges, server.errors, server.headers = ranges, list(errors), headers or {}
        server.requests, server.sent = [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
