"""Unpacks Debian's and conda-forge's packages into a folder. Nothing is installed, so no root is needed."""
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path


def unpack_debian(names: Sequence[str], root: Path) -> None:
    """Unpacks these packages, and those of their dependencies that this machine lacks."""
    def fill() -> None:
        plan = _output("apt-get", "--simulate", "--no-install-recommends", "install", *names)
        missing = [line.split()[1] for line in plan.splitlines() if line.startswith("Inst ")]
        with tempfile.TemporaryDirectory() as downloads:
            _output("apt-get", "download", *{*names, *missing}, cwd=downloads)
            root.mkdir()
            # As with dpkg, a dependency's folder stays where a later package has a link.
            for name in dict.fromkeys([*missing, *names]):
                archive = next(Path(downloads).glob(f"{name}_*.deb"))
                _output("bash", "-o", "pipefail", "-c", 'dpkg-deb --fsys-tarfile "$0" | tar -x --skip-old-files',
                        str(archive), cwd=str(root))
        _output("chmod", "-R", "a+rX", str(root))  # A jail may serve them under another account.
        _repoint_links(root)

    _once(names, root, fill)


def unpack_conda(names: Sequence[str], root: Path) -> None:
    def fill() -> None:
        if not shutil.which("micromamba"):
            raise SystemExit(f"{names[0]} comes from conda-forge, so micromamba must be in PATH.")
        _output("micromamba", "create", "--yes", "--prefix", str(root), "--override-channels",
                "--channel", "conda-forge", *names)

    _once(names, root, fill)


def _once(names: Sequence[str], root: Path, fill: Callable[[], None]) -> None:
    stamp, wanted = root / "unpacked", " ".join([str(root), *names])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Fetching", *names, flush=True)
    shutil.rmtree(root, ignore_errors=True)
    root.parent.mkdir(parents=True, exist_ok=True)
    fill()
    stamp.write_text(wanted)


def _repoint_links(root: Path) -> None:
    """Debian's links assume that they are installed. Each now leads into the folder, or else to the machine's file."""
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        installed = Path(os.path.normpath("/" / link.parent.relative_to(root) / link.readlink()))
        unpacked = root / installed.relative_to("/")
        link.unlink()
        link.symlink_to(installed if installed.exists() and not os.path.lexists(unpacked) else unpacked)


def _output(*argv: str, cwd: str | None = None) -> str:
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(argv)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout
