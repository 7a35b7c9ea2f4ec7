"""Runs the node: receiving, analysing and sending, which meet only in its folder."""

import logging
import os
import signal
import ssl
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from pynetdicom import _config

from dentometry.batch.node.backlog import Backlog
from dentometry.batch.node.intake import Intake
from dentometry.batch.node.pacs import Pacs
from dentometry.batch.node.peers import ANYBODY, Address, Caller, Destination, host_and_port
from dentometry.batch.node.receiver import Receiver
from dentometry.batch.node.sender import Sender
from dentometry.batch.pool import Worker
from dentometry.core.errors import UsageError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Network:
    title: str
    address: Address
    port: int
    callers: Sequence[Caller]
    receiving_tls: ssl.SSLContext | None
    destination: Destination | None
    sending_tls: ssl.SSLContext | None

    def __post_init__(self) -> None:
        if not (self.address.is_loopback or self.callers):
            raise UsageError(
                f"other machines can reach {self.address}, so it needs a list of allowed "
                "callers. Add --allow TITLE@ADDRESS for each."
            )


def run(network: Network, intake: Intake) -> None:
    """Until SIGINT or SIGTERM. The process is the node's: it sets the umask and the warnings."""
    os.umask(0o077)
    warnings.simplefilter("ignore")  # The libraries' warnings quote the patient's tags.
    _config.LOG_HANDLER_LEVEL = "none"
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    folder, to = intake.folder, network.destination
    with suppress(KeyboardInterrupt), folder.claimed(), ExitStack() as running:
        worker = Worker()
        running.callback(worker.stop)
        backlog = Backlog(intake, worker)
        port = running.enter_context(
            Receiver(folder, backlog.add).listening(
                network.title,
                network.address,
                network.port,
                network.callers or [ANYBODY],
                network.receiving_tls,
            )
        )
        folder.set_destination(str(to or ""))
        _introduce(network, port, intake)
        if to:
            sender = Sender(folder, Pacs(network.title, to, network.sending_tls))
            running.enter_context(sender.sending())
        backlog.work()
    log.info("Stopped. What still waits is done at the next start.")


def _introduce(network: Network, port: int, intake: Intake) -> None:
    folder, tls = intake.folder, network.receiving_tls
    place = host_and_port(network.address, port)
    log.info("Listening as %s on %s, %s TLS.", network.title, place, _with(tls))
    log.info("Cases are kept in %s", folder.root)
    if network.destination:
        log.info("Reports go to %s, %s TLS.", network.destination, _with(network.sending_tls))
    else:
        log.info("Nothing is sent, since --send-to names no PACS.")
    counts = [len(one.paths()) for one in (folder.to_analyse, folder.to_send, folder.rejected)]
    if any(counts):
        log.info("From before: %d to analyse, %d to send, %d rejected by the PACS.", *counts)
    if not (network.address.is_loopback or (tls and tls.verify_mode == ssl.CERT_REQUIRED)):
        for title in (caller.title for caller in network.callers if not caller.networks):
            log.warning("Any machine can call itself %s. Use --allow %s@ADDRESS.", title, title)


def _with(tls: ssl.SSLContext | None) -> str:
    return "with" if tls else "without"
