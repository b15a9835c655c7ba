"""Servers on loopback for the debuginfod client to talk to."""

import contextlib
import http.server
import os
import shutil
import socket
import subprocess
import threading
import time
import urllib.request

from .tools import unavailable


def environment(*ports, **more):
    """For stackmill, without any proxy."""
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return {**inherited, "DEBUGINFOD_URLS": " ".join(f"http://127.0.0.1:{port}" for port in ports),
            "DEBUGINFOD_CACHE_PATH": os.path.abspath("downloads"), **more}


@contextlib.contextmanager
def reserved_port():
    """A socket that refuses connections until it is told to listen, and then never answers."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield reserved, reserved.getsockname()[1]


def requests_waiting_at(listener):
    """The paths that were asked of a socket which never answered."""
    listener.setblocking(False)
    paths = []
    with contextlib.suppress(BlockingIOError):
        while True:
            with listener.accept()[0] as connection:
                paths += connection.recv(4096).decode().split()[1:2]
    return paths


@contextlib.contextmanager
def serving(folder, *paths):
    """Runs debuginfod over a folder, and gives its port once it serves every /buildid/PATH."""
    if not shutil.which("debuginfod"):
        unavailable("debuginfod is not installed")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    # The reservation keeps other tests off the port; the server may share it, since it does not listen.
    with reserved_port() as (_, port), open("debuginfod.log", "w") as log:
        server = subprocess.Popen(["debuginfod", "-d", "index.sqlite", "-p", str(port), "-F", folder],
                                  stdout=log, stderr=log)
        try:
            deadline, waiting = time.monotonic() + 120, list(paths)
            while waiting:
                assert server.poll() is None and time.monotonic() < deadline, "see debuginfod.log"
                try:
                    direct.open(f"http://127.0.0.1:{port}/buildid/{waiting[-1]}", timeout=60).close()
                    waiting.pop()
                except OSError:
                    time.sleep(0.05)
            yield port
        finally:
            server.kill()
            server.wait()


class Gate(http.server.ThreadingHTTPServer):
    """Serves `files`, by the path after /buildid/, but only half of each until `together` are under way."""

    request_queue_size = 64

    def __init__(self, files, together=1):
        super().__init__(("127.0.0.1", 0), GateHandler)
        self.files, self.together, self.port = files, together, self.server_address[1]
        self.asked, self.held = [], []
        self.opened, self.gave_up = threading.Event(), False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *exception):
        self.opened.set()
        self.shutdown()
        self.server_close()

    def hold(self, path):
        self.held.append(path)
        if len(self.held) >= self.together:
            self.opened.set()
        if not self.opened.wait(30):
            self.gave_up = True
            self.opened.set()


class GateHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.removeprefix("/buildid/")
        self.server.asked.append(path)
        if path not in self.server.files:
            return self.send_error(404)
        data = self.server.files[path]
        self.send_response(200)
        self.send_header("Content-Length", len(data))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(data[:len(data) // 2])
            self.server.hold(path)
            self.wfile.write(data[len(data) // 2:])

    def log_message(self, *arguments):
        pass
