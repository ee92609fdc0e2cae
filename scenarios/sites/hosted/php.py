"""Debian's PHP, run from where it was unpacked, with its built-in web server."""
import subprocess
from pathlib import Path

from .site import Command, Site

# php-cgi satisfies the packages that would otherwise bring Apache.
PHP_PACKAGES = [f"php8.2-{part}" for part in "cli cgi common opcache sqlite3 mbstring xml intl".split()]
EXTENSIONS = "ctype fileinfo iconv intl mbstring pdo pdo_sqlite sqlite3 tokenizer xml dom simplexml xmlreader xmlwriter"


class PhpSite(Site):
    def php(self, *arguments: str | Path) -> Command:
        settings = {
            "extension_dir": next(self.root.glob("usr/lib/php/2*")),
            "include_path": f".:{self.root}/usr/share/php:/usr/share/php",
            "session.save_path": self.data,
            "session.gc_probability": 0,
            "allow_url_fopen": 0,
            "display_errors": 0,
            "log_errors": 1,
            "zend_extension": "opcache",
            "opcache.revalidate_freq": 0,
        }
        options = [f"-d{name}={value}" for name, value in settings.items()]
        options += [f"-dextension={name}" for name in EXTENSIONS.split()]
        return [self.root / "usr/bin/php8.2", "-n", *options, *arguments]

    def run_php(self, *arguments: str | Path) -> str:
        done = subprocess.run(self.php(*arguments), env=self.environment, cwd=self.data, text=True, capture_output=True)
        if done.returncode != 0:
            raise SystemExit(f"{arguments[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def php_server(self, folder: Path) -> Command:
        return self.php("-S", f"127.0.0.1:{self.port}", "-t", folder)
