"""Serves the page on loopback until it is stopped."""

import os
import signal
import socket
import warnings
import webbrowser
from contextlib import suppress
from threading import Event, Thread

import uvicorn

from dentometry.core.errors import UsageError
from dentometry.review.guard import Guard
from dentometry.review.routes import application
from dentometry.review.workspace import Workspace

LOOPBACK = "127.0.0.1"


class Server:
    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise UsageError(f"port {port} cannot be used ({cause}). Leave out --port.") from None
        # Otherwise a reply's body waits 40 ms for its headers to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        port = self._socket.getsockname()[1]
        self._workspace, self._guard = workspace, Guard(application(workspace), port)
        self._origin = f"http://{LOOPBACK}:{port}"
        self.url = f"{self._origin}/{self._guard.token}/"

    def run(self, open_browser: bool) -> None:
        config = uvicorn.Config(
            self._guard,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        # They quote the patient's tags, and the readers' own filters do not hold among threads.
        warnings.filterwarnings("ignore", module="pydicom")
        stop = Event()
        worker = Thread(target=self._workspace.work, args=[stop])
        worker.start()
        if open_browser:
            address = f"{self._origin}/{self._guard.ticket}"
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([self._socket])
        finally:
            stop.set()
            worker.join()
