"""Tasks in DokuWiki."""
from hosted import dokuwiki
from hosted.dokuwiki import OLD_REVISION
from hosted.site import PASSWORD
from tasks import Editing, Effect, Reading, Step, Task, click, confirm, fill, press, see, shell, visit, write

from .application import Application, text_of

USER_MANAGER = "/doku.php?do=admin&page=usermanager"

SIGN_IN_BY_CURL = f"""
wiki() {{ curl -sSL -b ~/jar -c ~/jar "https://wiki.test/$1" "${{@:2}}"; }}
token=$(wiki doku.php -d 'do=login&u=admin&p={PASSWORD}' | grep -oPm1 'sectok=\\K\\w+')
"""


def edit(page: str) -> list[Step]:
    return [visit(f"/doku.php?id={page}&do=edit"), click("#wiki__text")]


class DokuWiki(dokuwiki.DokuWiki, Application):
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
