import socket
import ssl

import pytest
from listening import LOOPBACK, Pacs, radiograph, run
from reviewing import until

from dentometry.batch.node import pacs as peer
from dentometry.batch.node.peers import Destination
from dentometry.batch.node.tls import Tls


@pytest.fixture(autouse=True)
def certificates(out):
    """The clinic has signed the node's and the peer's, and not the stranger's."""
    for name in ("clinic", "node", "peer", "stranger"):
        made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        made += f" -keyout {name}.key -out {name}.crt -subj /CN={name}"
        if name != "clinic":
            made += f" -addext subjectAltName=IP:{LOOPBACK} -addext basicConstraints=CA:false"
        if name in ("node", "peer"):
            made += " -CA clinic.crt -CAkey clinic.key"
        assert run("openssl", *made.split()).returncode == 0


def serving(name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile="clinic.crt")
    context.load_cert_chain(f"{name}.crt", f"{name}.key")
    context.verify_mode = ssl.CERT_REQUIRED
    return context


def test_a_round_trip_needs_a_certificate_of_the_clinic(listen, started):
    def presenting(name):
        return ["+tls", f"{name}.key", f"{name}.crt", "+cf", "clinic.crt"]

    pacs = started(Pacs(tls=serving("peer")))
    files = "--tls-cert node.crt --tls-key node.key --tls-ca clinic.crt"
    node = listen("--send-to", pacs.address, *files.split())
    for options in ([], ["+tla", "+cf", "clinic.crt"], presenting("stranger")):
        assert node.call("echoscu", options=options).returncode
    until(lambda: node.log.count("TLS failed") == 3)
    with socket.create_connection((LOOPBACK, node.port)):  # A silent caller holds up no other.
        sent = node.call("storescu", radiograph("scan.dcm"), options=presenting("peer"))
    assert sent.returncode == 0
    node.settle()
    assert len(pacs.stored) == 2


@pytest.mark.parametrize(
    ("name", "host", "cause"),
    [("stranger", LOOPBACK, "self-signed"), ("peer", "localhost", "Hostname mismatch")],
)
def test_nothing_goes_to_a_pacs_that_is_not_verified(started, name, host, cause):
    pacs, tls = started(Pacs(tls=serving(name))), Tls("node.crt", "node.key", "clinic.crt")
    unverified = peer.Pacs("NODE", Destination("PACS", host, pacs.port), tls.for_sending())
    with pytest.raises(peer.UnreachableError, match=cause), unverified.associated():
        pass
