from ipaddress import ip_address

import pytest
from typer.testing import CliRunner

from dentometry.batch.node.peers import Caller, Destination, address_of
from dentometry.cli.main import app


@pytest.mark.parametrize(
    ("allowed", "title", "address", "gets_in"),
    [
        ("XRAY@10.0.5.21", "XRAY", "10.0.5.21", True),
        ("XRAY@10.0.5.21", "XRAY", "::ffff:10.0.5.21", True),
        ("XRAY@10.0.5.21", "XRAY", "10.0.5.22", False),
        ("XRAY@10.0.5.21", "PACS", "10.0.5.21", False),
        ("XRAY@10.0.5.0/24", "XRAY", "10.0.5.22", True),
        ("XRAY@10.0.5.0/24", "XRAY", "fd00::1", False),
        ("XRAY@localhost", "XRAY", "127.0.0.1", True),
        ("XRAY", "XRAY", "10.9.9.9", True),
        ("104", "104", "10.9.9.9", True),
        ("10.0.5.21", "ANY", "10.0.5.21", True),
        ("10.0.5.21", "10.0.5.21", "10.0.5.22", False),
        ("fd00::/64", "ANY", "fd00::1", True),
    ],
)
def test_a_caller_is_a_title_at_an_address(allowed, title, address, gets_in):
    assert Caller.parse(allowed).is_it(title, address_of(address)) == gets_in


def test_a_destination_may_have_an_ipv6_address():
    destination = Destination.parse("A@B@[::1]:104")
    assert (destination.title, ip_address(destination.host).version) == ("A@B", 6)
    assert str(destination) == "A@B@[::1]:104"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--host 0.0.0.0", "Add --allow"),
        ("--host ::", "Add --allow"),
        ("--host 0.0.0.0 --allow ,", "an AE title is"),
        ("--allow XRAY@10.1.5", "neither an address"),
        ("--allow XRAY@", "neither an address"),
        ("--ae-title SEVENTEEN-LETTERS", "an AE title is"),
        ("--send-to 127.0.0.1:104", "AE@HOST:PORT"),
        ("--send-to PACS@127.0.0.1:70000", "AE@HOST:PORT"),
        ("--tls-key junk", "Add --tls-cert"),
        ("--tls-ca junk", "protects nothing"),
        ("--tls-cert junk", "must be PEM"),
        ("--model nonesuch", "nonesuch"),
    ],
)
def test_wrong_usage_starts_nothing(out, arguments, advice):
    out.with_name("junk").write_text("junk")
    done = CliRunner().invoke(app, ["listen", "--out", str(out), *arguments.split()])
    assert done.exit_code == 2 and advice in done.output
    assert not out.exists()
