"""The only hosts that the scraper may ever ask."""

from httpx import URL, InvalidURL

from rxpulse_services.core.settings import Settings

REVIEWS = URL("https://reviews.webmd.com")
WWW = URL("https://www.webmd.com")
_HOSTS = {REVIEWS.host: REVIEWS, WWW.host: WWW, "webmd.com": WWW}


def permitted(address: str | URL, settings: Settings) -> URL | None:
    """The address as it may be requested, or None if it leads elsewhere."""
    try:
        url = URL(address)
        if url.userinfo or url.scheme not in ("http", "https"):
            return None
        origin = _HOSTS.get(url.host) if url.port is None else None
        if settings.webmd_base_url:
            base = URL(settings.webmd_base_url)
            origin = base if origin or (url.scheme, url.netloc) == (base.scheme, base.netloc) else None
        return origin and origin.copy_with(raw_path=url.raw_path)
    except (InvalidURL, ValueError):
        return None
