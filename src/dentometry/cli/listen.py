"""`listen`."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dentometry.cli.messages import plain_errors, say
from dentometry.cli.options import DEFAULT_OUT, Model, Norms, Numbering, Numbers, Out
from dentometry.core.errors import UsageError


def _pem(purpose: str) -> Any:
    return Option(metavar="PEM", help=purpose, exists=True, dir_okay=False, rich_help_panel="TLS")


def listen(
    out: Out = DEFAULT_OUT,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs --allow.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 11112,
    ae_title: Annotated[
        str, Option("--ae-title", "--aet", metavar="AE", help="The node's own title.")
    ] = "DENTOMETRY",
    allow: Annotated[
        list[str] | None,
        Option(
            metavar="AE@ADDRESS",
            help="A caller to accept; all others are then turned away. Repeat it for each.",
        ),
    ] = None,
    send_to: Annotated[
        str | None,
        Option(metavar="AE@HOST:PORT", help="The PACS that gets each report and overlay."),
    ] = None,
    model: Model = None,
    norms: Norms = None,
    numbering: Numbering = Numbers.FDI,
    tls_cert: Annotated[Path | None, _pem("The node's certificate. Callers must use TLS.")] = None,
    tls_key: Annotated[Path | None, _pem("Its private key.")] = None,
    tls_ca: Annotated[
        Path | None, _pem("Who must have signed the callers' and the PACS's certificates.")
    ] = None,
    send_tls: Annotated[
        bool | None,
        Option(
            help="Send over TLS; by default with --tls-cert or --tls-ca.", rich_help_panel="TLS"
        ),
    ] = None,
) -> None:
    """Receive radiographs over DICOM, measure them, and send the reports to a PACS."""
    from dentometry.analysis.pipeline import Options
    from dentometry.batch.node import peers, service
    from dentometry.batch.node.folder import NodeFolder
    from dentometry.batch.node.intake import Intake
    from dentometry.batch.node.tls import Tls

    with plain_errors():
        tls = Tls(tls_cert, tls_key, tls_ca)
        sends_tls = bool(send_to and (tls_cert or tls_ca) if send_tls is None else send_tls)
        if tls_ca and not (tls_cert or (send_to and sends_tls)):
            raise UsageError("--tls-ca alone protects nothing. Add --tls-cert and --tls-key.")
        network = service.Network(
            title=peers.checked_title(ae_title),
            address=peers.addresses_of(host)[0],
            port=port,
            callers=[peers.Caller.parse(one) for some in allow or () for one in some.split(",")],
            receiving_tls=tls.for_receiving(),
            destination=None if send_to is None else peers.Destination.parse(send_to),
            sending_tls=tls.for_sending() if sends_tls else None,
        )
        Options(model=model, norms=norms).check()
        folder = NodeFolder(out.absolute())
        _show_log()
        service.run(network, Intake(folder, bool(send_to), model, norms, numbering.value))


class _Terminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A closed terminal or a full disk must not stop the node.
            say(self.format(record), err=record.levelno >= logging.WARNING)


def _show_log() -> None:
    """The node's own alone: the DICOM libraries' logs quote the patient's tags."""
    handler, log = _Terminal(), logging.getLogger("dentometry")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
