"""A web server on this machine that stands in for the publishers."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path.lstrip("/"))
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.server.cuts -= 1
        self.wfile.write(body[: len(body) // 2] if self.server.cuts >= 0 else body)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(files, cuts=0):
    """Serve `files` (name: bytes), cutting the first `cuts` answers short."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.cuts, server.requests = files, cuts, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
