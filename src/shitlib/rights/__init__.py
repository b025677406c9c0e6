"""Whether a page may be fetched, trained on, or fed to an AI at all. This is no legal advice."""

from shitlib import web
from shitlib.errors import ShitlibError
from shitlib.rights.gate import Gate
from shitlib.rights.verdict import ANY_AI, NOTHING, Evidence, Verdict

__all__ = ["Evidence", "Gate", "Verdict", "check"]


def check(url: str, contact: str | None = None, *, delay: float = web.DELAY) -> Verdict:
    """Read the site's files and, if robots.txt allows it, the page. Only loopback may be asked faster."""
    url = web.address(url if "://" in url else f"https://{url.strip()}")
    verdict, status = Verdict(url), 200
    with web.Client(contact, delay) as client:
        try:
            for verdict, reply in Gate(client).follow(url):  # noqa: B007
                status = reply.status if reply else 200
        except ShitlibError as error:
            return verdict.plus([Evidence("Unreadable, so counted as no", "page", str(error), ANY_AI)])
    if status >= 400:
        seen = f"status {status}, so signals in the page itself are unknown"
        return verdict.plus([Evidence("Not read", "page", seen, NOTHING)])
    return verdict
