"""Serves one application on loopback, prints its port, and ends with standard input. The benchmarks use it."""
import sys

from applications import APPLICATIONS
from engine import CHECKOUT

FOLDER = CHECKOUT / "build/apps"


def main() -> None:
    application = APPLICATIONS[sys.argv[1]](FOLDER / sys.argv[1])
    application.fetch()
    (FOLDER / "results").mkdir(exist_ok=True)
    with application.running():
        print(f"port {application.port}", flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
