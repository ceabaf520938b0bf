"""Fetching from WebMD, politely and within bounds."""

import re
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz

import httpx
from protego import Protego
from socksio import SOCKSError

from rxpulse_services import __version__
from rxpulse_services.core.errors import BlockedError, ScrapeError
from rxpulse_services.db.store import Store
from rxpulse_services.webmd.hosts import permitted
from rxpulse_services.webmd.throttle import pause, wait_for_turn

PRODUCT_TOKEN = "RxPulse"  # robots.txt is matched against this alone, or a group for "research" would be ours
USER_AGENT = f"{PRODUCT_TOKEN}/{__version__} (drug review research)"
MAX_BODY_BYTES = 10 * 2**20
BODY_SECONDS = 60
_ATTEMPTS = 5
_REDIRECTS = 5
_LONGEST_PAUSE_SECONDS = 7 * 24 * 3600


class DisallowedError(ScrapeError):
    """robots.txt forbids the address."""


@dataclass(frozen=True)
class Fetched:
    url: httpx.URL  # after redirects
    html: str


class WebMD:
    """Use with `contextlib.closing`. `on_wait` is called between requests and may raise to stop."""

    def __init__(self, store: Store, on_wait: Callable[[], None] = lambda: None) -> None:
        self._store = store
        self._on_wait = on_wait
        self._delay = store.settings.scrape_delay_seconds
        self._robots: dict[bytes, Protego] = {}
        try:
            self._http = httpx.Client(
                headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}, timeout=20
            )
        except (ValueError, httpx.InvalidURL):  # whose message would show the proxy's password
            raise ScrapeError(
                "The proxy in ALL_PROXY, HTTP_PROXY or HTTPS_PROXY cannot be used. "
                "Give one that starts with http://, https://, socks5:// or socks5h://."
            ) from None

    def close(self) -> None:
        self._http.close()

    def get(self, address: httpx.URL, *, ask_robots: bool = True) -> Fetched | None:
        """The page, or None if there is none at that address."""
        for _ in range(_REDIRECTS + 1):
            url = permitted(address, self._store.settings)
            if url is None:
                raise ScrapeError(f"Refused to follow a redirect to {address.host!r}, which is not WebMD.")
            if ask_robots and not self._rules(url).can_fetch(str(url), PRODUCT_TOKEN):
                raise DisallowedError(f"WebMD's robots.txt disallows {url.path}, so it was not requested.")
            response, body = self._request(url)
            if response.next_request:
                address = response.next_request.url
            elif response.status_code == 200:
                return Fetched(url, body.decode("utf-8-sig", errors="replace"))
            elif response.status_code in (404, 410):
                return None
            else:
                raise ScrapeError(f"WebMD answered {response.status_code} for {url.path}.")
        raise ScrapeError(f"WebMD redirects in a loop at {address.path}.")

    def _rules(self, url: httpx.URL) -> Protego:
        if url.netloc not in self._robots:
            found = self.get(url.copy_with(raw_path=b"/robots.txt"), ask_robots=False)
            rules = self._robots[url.netloc] = Protego.parse(_for_us(found.html) if found else "")
            self._delay = max(self._delay, min(rules.crawl_delay(PRODUCT_TOKEN) or 0, 3600))
            pause(self._store, self._delay)
        return self._robots[url.netloc]

    def _request(self, url: httpx.URL) -> tuple[httpx.Response, bytes]:
        for attempt in range(1, _ATTEMPTS + 1):
            wait_for_turn(self._store, self._delay, self._on_wait)
            asked = 0.0
            try:
                with self._http.stream("GET", url) as response:
                    status = response.status_code
                    if status in (401, 403, 451) or response.headers.get("cf-mitigated") == "challenge":
                        raise BlockedError(
                            f"WebMD has blocked this client (HTTP {status}). RxPulse does not work around "
                            "blocks. Stop tracking, or ask WebMD for access."
                        )
                    if status != 429 and status < 500:
                        body = _read_body(response) if status == 200 else b""
                        # Counted from the answer, the gap holds at the server whatever the network did.
                        pause(self._store, self._delay)
                        return response, body
                    trouble, asked = f"HTTP {status}", _retry_after(response)
            except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, zlib.error) as error:
                trouble = type(error).__name__
            pause(self._store, max(asked, max(self._delay, 0.05) * 2**attempt))
        raise ScrapeError(f"WebMD failed {_ATTEMPTS} times in a row ({trouble}) for {url.path}. Try later.")


def _for_us(robots: str) -> str:
    """Protego would take the group of a robot called "Rx" for ours, so every other robot gets one name."""

    def renamed(line: re.Match[str]) -> str:
        token = line[2].partition("/")[0].strip("*")
        return line[1] + ("*" if not token else token if token.lower() == PRODUCT_TOKEN.lower() else "other")

    return re.sub(r"(?im)^([ \t]*user[- ]?agent[ \t]*:[ \t]*)([^\s#]+)", renamed, robots)


def _read_body(response: httpx.Response) -> bytes:
    """Inflated here, because httpx would inflate a small body into one chunk of any size."""
    inflater = (
        zlib.decompressobj(wbits=47) if "gzip" in response.headers.get("content-encoding", "") else None
    )
    deadline = time.monotonic() + BODY_SECONDS
    body = bytearray()
    for chunk in response.iter_raw():
        body += inflater.decompress(chunk, MAX_BODY_BYTES + 1 - len(body)) if inflater else chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BODY_BYTES:
            raise ScrapeError(f"The page at {response.url.path} is over {MAX_BODY_BYTES >> 20} MB.")
        if time.monotonic() > deadline:
            raise ScrapeError(f"The page at {response.url.path} took over {BODY_SECONDS} s to arrive.")
    if inflater and not inflater.eof:
        raise httpx.DecodingError("the body was cut short")
    return bytes(body)


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("retry-after", "").strip()
    if value.isdecimal():
        return min(float(value), _LONGEST_PAUSE_SECONDS)
    moment = parsedate_tz(value)
    return min(mktime_tz(moment) - time.time(), _LONGEST_PAUSE_SECONDS) if moment else 0
