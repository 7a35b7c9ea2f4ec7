"""The socket that the node listens on, and who gets past it."""

import logging
import socket
import ssl
from collections.abc import Sequence
from socketserver import BaseServer
from typing import Any

from pynetdicom import evt
from pynetdicom.transport import ThreadedAssociationServer

from dentometry.batch.node.connections import CONNECT_SECONDS
from dentometry.batch.node.peers import Caller, address_of

_UNKNOWN_CALLER = 1, 1, 3  # PS3.8 table 9-21: permanent, by the service user, calling AE title
log = logging.getLogger(__name__)


class Server(ThreadedAssociationServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(
        self, *arguments: Any, callers: Sequence[Caller], tls: ssl.SSLContext | None, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self._callers, self._tls = callers, tls
        self.bind(evt.EVT_REQUESTED, self._check_caller)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        address = address_of(client_address[0])
        is_known = any(caller.may_be_at(address) for caller in self._callers)
        if not is_known:
            log.warning("%s was turned away: --allow does not list this address.", address)
        return is_known

    def finish_request(self, request: Any, client_address: Any) -> None:
        """pynetdicom shakes hands in the thread that accepts, where one silent caller stops all."""
        if self._tls:
            request.settimeout(CONNECT_SECONDS)
            try:
                request = self._tls.wrap_socket(request, server_side=True)
            except OSError as error:
                log.warning("%s was turned away: TLS failed (%s).", client_address[0], error)
                return
        super().finish_request(request, client_address)

    def shutdown(self) -> None:
        """pynetdicom's own is only for a server that it has started itself."""
        BaseServer.shutdown(self)
        self.server_close()

    def _check_caller(self, event: evt.Event) -> None:
        requestor = event.assoc.requestor
        assert requestor.primitive
        title, address = requestor.primitive.calling_ae_title, address_of(requestor.address)
        if not any(caller.is_it(title, address) for caller in self._callers):
            event.assoc.acse.send_reject(*_UNKNOWN_CALLER)
            log.warning("%s@%s was turned away: --allow does not list it.", title, address)
            event.assoc.kill()
