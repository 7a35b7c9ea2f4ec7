"""Answers C-ECHO and C-STORE. It puts on the disk what arrives, and looks at none of it."""

import logging
import os
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import cast

from pydicom import Dataset, uid
from pynetdicom import evt
from pynetdicom.association import Association
from pynetdicom.dimse_messages import DIMSEMessage
from pynetdicom.dimse_primitives import C_STORE
from pynetdicom.dsutils import create_file_meta, encode_file_meta
from pynetdicom.sop_class import Verification  # type: ignore[attr-defined]

from dentometry.batch.node.arrival import Arrival
from dentometry.batch.node.connections import Connections, entity
from dentometry.batch.node.folder import NodeFolder
from dentometry.batch.node.peers import Address, Caller
from dentometry.batch.node.server import Server
from dentometry.core.errors import UsageError
from dentometry.io.dicom_pixels import SYNTAXES
from dentometry.io.limits import UnreadableError
from dentometry.report.sr.evidence import REFERABLE

# A PACS that forwards everything would try again and again if our own reports were refused.
SOP_CLASSES = (*REFERABLE, uid.ComprehensiveSRStorage)
MOST_ASSOCIATIONS = 32
SUCCESS, OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0x0000, 0xA700, 0xC000
_PREAMBLE = bytes(128) + b"DICM"
_LONGEST_COMMENT = 64
log = logging.getLogger(__name__)


class Receiver:
    def __init__(self, folder: NodeFolder, on_kept: Callable[[Path], None]) -> None:
        self._folder, self._on_kept = folder, on_kept
        self._connections = Connections()

    @contextmanager
    def listening(
        self,
        title: str,
        address: Address,
        port: int,
        callers: Sequence[Caller],
        tls: ssl.SSLContext | None,
    ) -> Iterator[int]:
        """Gives the port, which the system chooses for 0."""
        ae = entity(title)
        ae.maximum_associations = MOST_ASSOCIATIONS
        ae.add_supported_context(Verification)
        for sop_class in SOP_CLASSES:
            ae.add_supported_context(sop_class, list(SYNTAXES))
        try:
            server = ae.make_server(
                (str(address), port), server_class=Server, callers=callers, tls=tls
            )
        except OSError as error:
            raise UsageError(
                f"port {port} of {address} cannot be used ({os.strerror(error.errno or 0)}). "
                "Choose another --port or --host."
            ) from None
        server.bind(evt.EVT_CONN_OPEN, self._connections.on_open)
        server.bind(evt.EVT_PDU_RECV, self._expect_data_set)
        server.bind(evt.EVT_CONN_CLOSE, _drop_unfinished)
        server.bind(evt.EVT_C_STORE, self._store)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            self._connections.hang_up()

    def _expect_data_set(self, event: evt.Event) -> None:
        dimse = event.assoc.dimse
        if dimse.message is None:
            dimse.message = message = DIMSEMessage()
            header = partial(_file_header, event.assoc, message)
            message.data_set = Arrival(self._folder.arriving, header)

    def _store(self, event: evt.Event) -> Dataset:
        requestor, arrival = event.assoc.requestor, cast(C_STORE, event.request).DataSet
        assert isinstance(arrival, Arrival)
        caller, image = f"{requestor.ae_title}@{requestor.address}", self._folder.new_image()
        try:
            self._folder.to_analyse.add(image)  # First, so that no image is ever without one.
            arrival.keep_as(image)
        except (OSError, UnreadableError) as error:
            is_disk = isinstance(error, OSError)
            cause = f"it cannot be saved ({getattr(error, 'strerror', '')})" if is_disk else error
            log.warning("An image from %s was not accepted: %s.", caller, cause)
            with suppress(OSError):
                image.unlink(missing_ok=True)
                self._folder.to_analyse.remove(image)
            return _status(OUT_OF_RESOURCES if is_disk else CANNOT_UNDERSTAND, str(cause))
        finally:
            arrival.discard()
        log.info("%s: received from %s.", self._folder.name_of(image), caller)
        self._on_kept(image)
        return _status(SUCCESS)


def _file_header(association: Association, message: DIMSEMessage) -> bytes:
    [context] = (
        one for one in association.accepted_contexts if one.context_id == message.context_id
    )
    meta = create_file_meta(
        sop_class_uid=message.command_set.AffectedSOPClassUID,
        sop_instance_uid=message.command_set.AffectedSOPInstanceUID,
        transfer_syntax=context.transfer_syntax[0],
    )
    return _PREAMBLE + encode_file_meta(meta)


def _drop_unfinished(event: evt.Event) -> None:
    message = event.assoc.dimse.message
    if message and isinstance(message.data_set, Arrival):
        message.data_set.discard()


def _status(code: int, comment: str = "") -> Dataset:
    status = Dataset()
    status.Status = code
    if comment:
        status.ErrorComment = comment[:_LONGEST_COMMENT]
    return status
