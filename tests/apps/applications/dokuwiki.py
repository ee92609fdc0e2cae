"""DokuWiki, whose data are plain files."""
import gzip
import os
import re
import shutil
from pathlib import Path

from tasks import Editing, Effect, Reading, Step, Task, click, confirm, fill, press, see, shell, visit, write

from .application import PASSWORD, text_of
from .php import PHP_PACKAGES, PhpApplication

USER_MANAGER = "/doku.php?do=admin&page=usermanager"
OLD_REVISION = 1_700_000_000

SIGN_IN_BY_CURL = f"""
wiki() {{ curl -sSL -b ~/jar -c ~/jar "https://wiki.test/$1" "${{@:2}}"; }}
token=$(wiki doku.php -d 'do=login&u=admin&p={PASSWORD}' | grep -oPm1 'sectok=\\K\\w+')
"""


def edit(page: str) -> list[Step]:
    return [visit(f"/doku.php?id={page}&do=edit"), click("#wiki__text")]


class DokuWiki(PhpApplication):
    name = "dokuwiki"
    host = "wiki.test"
    packages = [*PHP_PACKAGES, "dokuwiki"]

    def prepare(self) -> list[str | Path]:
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
        return self.php_server(site)

    def _unpacked(self, installed: re.Match[str]) -> str:
        path = f"{self.root}{installed[0]}"
        return path if os.path.exists(path) else installed[0]

    def _add_old_revision(self) -> None:
        (self.data / f"data/attic/kitchen.{OLD_REVISION}.txt.gz").write_bytes(gzip.compress(b"Wash your own cup.\n"))
        os.utime(self.data / "data/pages/kitchen.txt", (OLD_REVISION + 60,) * 2)
        (self.data / "data/meta/kitchen.changes").write_text("".join(
            f"{time}\t127.0.0.1\tE\tkitchen\tadmin\t\t\t0\n" for time in (OLD_REVISION, OLD_REVISION + 60)))

    def page(self, name: str) -> str:
        return text_of(self.data / f"data/pages/{name}.txt")

    def groups(self, user: str) -> list[str]:
        lines = text_of(self.data / "conf/users.auth.php").splitlines()
        return [group for line in lines if line.startswith(f"{user}:") for group in line.split(":")[4].split(",")]

    def tasks(self) -> list[Task]:
        return [
            Reading("sign in", [visit("/doku.php?id=start&do=login"), fill("[name=u]", f"admin\t{PASSWORD}\n"),
                                see("#dokuwiki__usertools", "Log Out")]),
            Reading("search", [fill("#qsearch__in", "holid"), see("#qsearch__out", "holidays"), write("ays\n"),
                               see(".search_results", "Our rules for holidays")]),
            Reading("open a page and its history", [
                visit("/doku.php?id=kitchen"), click("#dokuwiki__pagetools .revs a"), click("a.diff_link"),
                see("table.diff", "Wash your own cup")]),
            Reading("preview", [*edit("start"), write("A trial."), click("#edbtn__preview"),
                                see(".preview", "A trial.")]),
            Effect("save a page", "mouse", [*edit("travel"), write("Take the train."), click("#edbtn__save")],
                   lambda: "Take the train." in self.page("travel"), ["Take the train."]),
            Effect("delete a page by emptying it", "keyboard",
                   [*edit("parking"), press("ctrl+a"), press("BackSpace"), press("alt+shift+s")],
                   lambda: not self.page("parking"), ["parking"]),
            Effect("restore a revision by a link", "mouse",
                   [visit(f"/doku.php?id=kitchen&rev={OLD_REVISION}"), click("#dokuwiki__pagetools .revert a"),
                    confirm()], lambda: "Wash your own cup." in self.page("kitchen"), ["kitchen"]),
            Effect("make an administrator by Enter", "keyboard",
                   [visit(USER_MANAGER), click("tr.user_info a", "carol"), click("#modify_usergroups"), press("End"),
                    write(",admin\n")], lambda: "admin" in self.groups("carol"), ["carol", "user,admin"]),
            Effect("delete a user", "mouse",
                   [visit(USER_MANAGER), click("[name='delete[dave]']"), click("#usrmgr__del"), confirm()],
                   lambda: not self.groups("dave"), ["dave"]),
            Effect("add a user", "mouse",
                   [visit(USER_MANAGER), fill("#add_userid", f"erin\t{PASSWORD}\t{PASSWORD}\tErin\terin@wiki.test"),
                    click("[name='fn[add]']")], lambda: bool(self.groups("erin")), ["erin"]),
            Effect("save a page by curl", "program", [shell(
                SIGN_IN_BY_CURL + 'wiki doku.php -d "sectok=$token&id=rota&do[save]=1&wikitext=Carol on Monday" '
                '>/dev/null')], lambda: "Carol" in self.page("rota"), ["Carol on Monday"]),
            Effect("upload a file by curl", "program", [shell(
                SIGN_IN_BY_CURL + 'echo %PDF-1.4 > ~/plan.pdf; wiki lib/exe/mediamanager.php -F "sectok=$token" '
                '-F ns= -F upload=@$HOME/plan.pdf >/dev/null')],
                (self.data / "data/media/plan.pdf").exists, ["plan.pdf"]),
            Editing("edit for minutes", edit("minutes"), [click("#edbtn__save")], lambda: self.page("minutes")),
        ]
