"""An association with the PACS, and what its answers mean."""

import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydicom import dcmread, uid
from pynetdicom import evt
from pynetdicom.association import Association
from pynetdicom.status import STATUS_SUCCESS, STATUS_WARNING, code_to_category

from dentometry.batch.node.connections import Connections, entity
from dentometry.batch.node.peers import Destination

SOP_CLASSES = uid.ComprehensiveSRStorage, uid.SecondaryCaptureImageStorage
SYNTAXES = uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian
_DUPLICATE = 0x0111
_OUT_OF_RESOURCES = range(0xA700, 0xA800)


class UnreachableError(Exception):
    """Nothing can be sent now, whichever object it is."""


@dataclass(frozen=True)
class Failure:
    cause: str
    is_passing: bool = False


class _ConnectionLog(logging.Handler):
    """pynetdicom says only in its log why it could not connect."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.cause = record.getMessage().partition("TCP Initialisation Error: ")[2] or self.cause


class Pacs:
    def __init__(self, title: str, destination: Destination, tls: ssl.SSLContext | None) -> None:
        self.destination, self._tls = destination, tls
        self._ae, self.connections = entity(title), Connections()
        for sop_class in SOP_CLASSES:
            self._ae.add_requested_context(sop_class, list(SYNTAXES))
        self._log = _ConnectionLog()
        logging.getLogger("pynetdicom.transport").addHandler(self._log)

    @contextmanager
    def associated(self) -> Iterator[Association]:
        to, self._log.cause = self.destination, ""
        try:
            association = self._ae.associate(
                to.host,
                to.port,
                ae_title=to.title,
                tls_args=(self._tls, to.host) if self._tls else None,
                evt_handlers=[(evt.EVT_CONN_OPEN, self.connections.on_open)],
            )
        except (OSError, UnicodeError) as error:
            raise UnreachableError(error) from None
        if association.is_rejected and (answer := association.acceptor.primitive):
            raise UnreachableError(f"it rejects the association: {answer.reason_str}")
        # With every class refused there is no association either, and `store` says so.
        if not (association.is_established or association.rejected_contexts):
            raise UnreachableError(self._log.cause or "it gave no answer; check TLS at both ends")
        try:
            yield association
        finally:
            association.release()


def store(association: Association, path: Path) -> Failure | None:
    """The PACS's own comment is left out, since it may name the patient."""
    try:
        dataset = dcmread(path)
        sop_class = dataset.SOPClassUID
        if sop_class in (one.abstract_syntax for one in association.rejected_contexts):
            return Failure(f"it does not accept {sop_class.name}")
        status = association.send_c_store(dataset).get("Status")
    except RuntimeError:  # The association has ended.
        status = None
    except Exception:
        return Failure(f"{path.name} cannot be read")
    if status is None:
        association.abort()
        return Failure(f"it gave no answer to the {path.stem}", is_passing=True)
    if status == _DUPLICATE or code_to_category(status) in (STATUS_SUCCESS, STATUS_WARNING):
        return None
    cause = f"it answered the {path.stem} with status {status:04X}"
    return Failure(cause, is_passing=status in _OUT_OF_RESOURCES)
