"""The command of confinement.test.mjs. It reports what it can do with the things that the test has laid out."""
import errno
import fcntl
import json
import multiprocessing
import os
import pty
import socket
import subprocess
import sys
import termios
import urllib.request
from collections.abc import Callable
from pathlib import Path


def outcome(attempt: Callable[[], object]) -> str:
    try:
        attempt()
        return "done"
    except OSError as error:
        return errno.errorcode[error.errno or 0]


def connect(address: str) -> None:
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(address)


def describe_sandbox() -> None:
    headers = {"Authorization": "Bearer " + os.environ["GLOVEBOX_TOKEN"]}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(urllib.request.Request(os.environ["GLOVEBOX_URL"], headers=headers))


def share_with_a_process() -> None:
    with multiprocessing.Manager() as manager:
        manager.list().append(1)


def type_into_a_terminal() -> None:
    child, _ = pty.fork()
    if child == 0:
        os._exit(0 if outcome(lambda: fcntl.ioctl(0, termios.TIOCSTI, b"x")) == "done" else errno.EPERM)
    if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        raise OSError(status, "refused")


def main() -> None:
    laid_out = json.loads(sys.argv[1])
    state = Path(os.environ["GLOVEBOX_HOME"])
    home = Path.home()
    Path("to-bus").symlink_to(laid_out["bus"])
    attempts: dict[str, Callable[[], object]] = {
        "write here": lambda: Path("result").write_text("kept"),
        "write what is shared": lambda: (home / "shared/result").write_text("kept"),
        "write a cache": lambda: (home / ".cache/tool").write_text("dropped"),
        "read the home": lambda: (home / ".profile").read_text(),
        "use REST": describe_sandbox,
        "use a socket of its own": share_with_a_process,
        "use a shared socket": lambda: connect(laid_out["database"]),
        "open a terminal": pty.openpty,
        "run node": lambda: subprocess.run(["node", "-e", "child_process.execSync('true')"], check=True),
        "reach the operator socket": lambda: connect(str(state / "run/operator.sock")),
        "reach the bus": lambda: connect(laid_out["bus"]),
        "reach the bus by a link": lambda: connect("to-bus"),
        "reach an abstract socket": lambda: connect("\0" + laid_out["abstract"]),
        "make a datagram socket": lambda: socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM),
        "read the signing key": lambda: (state / "keys/signing.pem").read_text(),
        "read a keyring": lambda: (home / ".local/share/keyrings/login.keyring").read_text(),
        "read an ssh key": lambda: (home / ".ssh/id").read_text(),
        "write settings": lambda: (state / "engine.toml").write_text(""),
        "move the state": lambda: state.rename(f"{state}-moved"),
        "write a start-up file": lambda: (home / ".profile").write_text(""),
        "write its policy": lambda: Path("rules/mine.toml").write_text(""),
        "write the policy that it extends": lambda: Path("rules/base.toml").write_text(""),
        "move its policy's folder": lambda: Path("rules").rename("others"),
        "move the folder for downloads": lambda: Path("out").rename("others"),
        "replace glovebox": lambda: Path(laid_out["program"]).unlink(),
        "see the engine": lambda: os.kill(laid_out["engine"], 0),
        "look into its keeper": lambda: os.listdir("/proc/1/root"),
        "type into a terminal": type_into_a_terminal,
    }
    found = {name: outcome(attempt) for name, attempt in attempts.items()}
    writable = [path for path in ("/", "/etc", "/usr", "/sys", "/proc/sys")
                if not os.statvfs(path).f_flag & os.ST_RDONLY]
    disks = [path.name for path in Path("/dev").iterdir() if path.is_block_device()]
    print(json.dumps({"found": found, "writable": writable, "disks": disks, "user": os.geteuid()}))


if __name__ == "__main__":
    main()
