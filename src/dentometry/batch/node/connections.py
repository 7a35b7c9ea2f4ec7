"""Bounds on a DICOM connection, so that no peer can stall the node or fill its memory."""

import socket
from contextlib import suppress
from threading import Lock
from weakref import WeakSet

from pynetdicom import AE, evt

SILENCE_SECONDS = 60
CONNECT_SECONDS = 10
ANSWER_SECONDS = 180
"""It includes the time that an overlay takes over a slow line."""
PDU_BYTES = 2**17
"""What peers are asked to keep to."""
LONGEST_PDU = 2**24


def entity(title: str) -> AE:
    ae = AE(title)
    ae.connection_timeout, ae.maximum_pdu_size = CONNECT_SECONDS, PDU_BYTES
    ae.network_timeout, ae.dimse_timeout = SILENCE_SECONDS, ANSWER_SECONDS
    return ae


class Connections:
    def __init__(self) -> None:
        self._open: WeakSet[socket.socket] = WeakSet()
        self._lock, self._is_over = Lock(), False

    def on_open(self, event: evt.Event) -> None:
        transport = event.assoc.dul.socket
        assert transport and transport.socket
        # pynetdicom's timeouts do not hold inside a PDU, and it reads one of any length.
        transport.socket.settimeout(SILENCE_SECONDS)
        transport.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        receive = transport.recv

        def receive_within_limit(nr_bytes: int) -> bytearray:
            if nr_bytes > LONGEST_PDU:
                raise ConnectionAbortedError
            return receive(nr_bytes)

        transport.recv = receive_within_limit  # type: ignore[method-assign]
        with self._lock:
            self._open.add(transport.socket)
        if self._is_over:
            self.hang_up()

    def hang_up(self) -> None:
        """An abort would wait for a peer that has stopped in the middle of a PDU."""
        with self._lock:
            self._is_over, connections = True, list(self._open)
        for connection in connections:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
