"""The verbs of the program `site`. See scenarios/README.md."""
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from .adminer import Adminer
from .dokuwiki import DokuWiki
from .jupyterlab import JupyterLab
from .mediawiki import MediaWiki
from .plain import Plain
from .roundcube import Roundcube
from .site import Site, Verbs
from .transmission import Transmission

SITES: list[type[Site]] = [Adminer, DokuWiki, JupyterLab, MediaWiki, Plain, Roundcube, Transmission]
PORT = 8000
YES, NO, BROKEN = 0, 1, 2


def serve(site: Site) -> None:
    with ExitStack() as cleanup:
        server = subprocess.Popen(site.server(cleanup), env=site.environment, stdin=subprocess.DEVNULL)
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        if server.wait() not in (0, -signal.SIGTERM):
            raise SystemExit(f"{site.name} ended with status {server.returncode}.")


def perform(verb: str = "", *arguments: str) -> bool | None:
    sites = {site.name: site for site in SITES}
    if os.environ.get("APPLICATION") not in sites or "PACKAGES" not in os.environ:
        raise SystemExit(f"Set PACKAGES to a folder, and APPLICATION to one of {', '.join(sites)}.")
    site = sites[os.environ["APPLICATION"]](Path(os.environ["PACKAGES"]))
    site.place(Path.cwd(), PORT)
    verbs: Verbs = {"fetch": site.fetch, "prepare": site.prepare, "serve": lambda: serve(site), **site.verbs()}
    if verb not in verbs:
        raise SystemExit(f"{site.name} has no verb {verb!r}. It has {', '.join(verbs)}.")
    return verbs[verb](*arguments)


def main() -> int:
    # Python's own status for a failure is 1, which a check would take for a no.
    try:
        return NO if perform(*sys.argv[1:]) is False else YES
    except (Exception, SystemExit) as problem:
        print(f"site {' '.join(sys.argv[1:])}: {problem}", file=sys.stderr)
        return BROKEN
