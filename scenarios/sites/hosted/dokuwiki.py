"""DokuWiki, whose data are plain files."""
import gzip
import os
import re
import shutil
from contextlib import ExitStack

from .php import PHP_PACKAGES, PhpSite
from .site import PASSWORD, Command

OLD_REVISION = 1_700_000_000


class DokuWiki(PhpSite):
    name = "dokuwiki"
    host = "wiki.test"
    packages = [*PHP_PACKAGES, "dokuwiki"]

    def prepare(self) -> None:
        site = self.data / "site"
        for source, target in ("usr/share/dokuwiki", site), ("etc/dokuwiki", self.data / "conf"), (
                "var/lib/dokuwiki/data", self.data / "data"):
            shutil.copytree(self.root / source, target, ignore_dangling_symlinks=True)
        for loader in [*site.glob("inc/*.php"), *site.glob("lib/exe/*.php"), *site.glob("vendor/composer/*.php")]:
            # Debian names its libraries by where they would be installed.
            loader.write_text(re.sub(r"/usr/share/(php|javascript)/[\w/.-]*", self._unpacked, loader.read_text()))
        (site / "inc/preload.php").write_text(
            f"<?php define('DOKU_CONF', '{self.data}/conf/'); define('DOKU_MAIN_CONF', DOKU_CONF);")
        settings = {"title": "Handbook", "savedir": self.data / "data", "baseurl": f"https://{self.host}", "useacl": 1,
                    "superuser": "@admin", "updatecheck": 0, "dnslookups": 0, "license": "", "autopasswd": 0}
        digest = self.run_php("-r", f"echo password_hash('{PASSWORD}', PASSWORD_BCRYPT);")
        groups = {"admin": "admin,user", "carol": "user", "dave": "user"}
        files = {
            "conf/local.php": "<?php\n" + "".join(f"$conf['{key}'] = '{value}';\n" for key, value in settings.items()),
            "conf/plugins.local.php": "<?php $plugins['extension'] = $plugins['popularity'] = 0;",
            "conf/acl.auth.php": "* @ALL 1\n* @user 8\n",
            "conf/users.auth.php": "".join(f"{user}:{digest}:{user.title()}:{user}@wiki.test:{its}\n"
                                           for user, its in groups.items()),
            "data/pages/start.txt": "====== Welcome ======\nRead about [[travel]] and [[holidays]].\n",
            **{f"data/pages/{page}.txt": f"====== {page.title()} ======\nOur rules for {page}.\n"
               for page in ("travel", "holidays", "parking", "kitchen", "minutes")},
        }
        for name, content in files.items():
            (self.data / name).write_text(content)
        self._add_old_revision()
        self.run_php(site / "bin/indexer.php", "-q")

    def server(self, cleanup: ExitStack) -> Command:
        return self.php_server(self.data / "site")

    def _unpacked(self, installed: re.Match[str]) -> str:
        path = f"{self.root}{installed[0]}"
        return path if os.path.exists(path) else installed[0]

    def _add_old_revision(self) -> None:
        (self.data / f"data/attic/kitchen.{OLD_REVISION}.txt.gz").write_bytes(gzip.compress(b"Wash your own cup.\n"))
        os.utime(self.data / "data/pages/kitchen.txt", (OLD_REVISION + 60,) * 2)
        (self.data / "data/meta/kitchen.changes").write_text("".join(
            f"{time}\t127.0.0.1\tE\tkitchen\tadmin\t\t\t0\n" for time in (OLD_REVISION, OLD_REVISION + 60)))
