"""Pure functions: no test here opens a connection or looks a name up."""

from ipaddress import ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxpulse_ml.errors import InvalidInputError
from rxpulse_services.core.settings import Settings, load_settings
from rxpulse_services.webhooks.addresses import is_permitted, permitted, read_url, spelled_addresses

NOT_PUBLIC = """
    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
    ::/96 ::ffff:0:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 3fff::/20
    fc00::/7 fe80::/9 ff00::/8
"""


@pytest.mark.parametrize("network", [*map(ip_network, NOT_PUBLIC.split())], ids=str)
def test_a_range_that_is_not_public_is_refused_unless_it_is_allowed(network):
    for address in (network[0], network[network.num_addresses // 2], network[-1]):
        assert not is_permitted(address)
        assert is_permitted(address, [network])


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_inside_an_ipv6_one_is_judged_as_itself(address):
    for prefix in ("::ffff:", "64:ff9b::"):
        assert is_permitted(ip_address(f"{prefix}{address}")) == is_permitted(address)


def test_of_several_addresses_only_public_and_allowed_ones_are_kept():
    addresses = [*map(ip_address, ("10.1.0.1", "11.0.0.1", "10.2.0.1", "2a00::1", "fe80::1%1"))]
    assert permitted(addresses, [ip_network("10.2.0.0/16")]) == addresses[1:4]


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f000001", "0x7f.1", "0177.0.0.1", "127.0.0.1.", "0"),
        *("localhost", "LOCALHOST.", "a.localhost", "[::1]", "[::ffff:127.0.0.1]", "[::ffff:7f00:1]"),
        *("example.org@127.0.0.1", "127.0.0.1#@example.org", "127。0。0。1", "①②⑦.0.0.1", "%31%32%37.0.0.1"),
    ],
)
def test_no_spelling_of_loopback_passes(host):
    with pytest.raises(InvalidInputError):
        permitted(spelled_addresses(read_url(f"http://{host}/")), [])


@pytest.mark.parametrize(
    "text",
    [
        *("", "example.org", "ftp://a.test", "file:///hook", "http://", "http://a.test:70000", "http://a..b"),
        *("http://a.test/\0", "http://a b/", "http://[::1", "http://xn--/", "http://a.test/\ud800"),
    ],
)
def test_what_is_no_web_address_is_refused(text):
    with pytest.raises(InvalidInputError, match="whole address"):
        read_url(text)


def test_the_setting_lists_networks_and_reaches_a_child_process(monkeypatch):
    monkeypatch.setenv("RXPULSE_WEBHOOK_ALLOWED_NETWORKS", "10.0.0.0/8, ::1")
    settings = Settings(**load_settings().model_dump(mode="json"))
    assert settings.webhook_allowed_networks == (ip_network("10.0.0.0/8"), ip_network("::1"))
    monkeypatch.setenv("RXPULSE_WEBHOOK_ALLOWED_NETWORKS", "true")
    with pytest.raises(InvalidInputError, match="RXPULSE_WEBHOOK_ALLOWED_NETWORKS"):
        load_settings()
