"""Tasks in Adminer."""
from collections.abc import Callable

from hosted import adminer
from hosted.database import query
from hosted.site import PASSWORD
from tasks import Effect, Reading, Step, Task, click, confirm, fill, press, see, shell, visit, write

from .application import Application

HOME = "/?sqlite=&username=admin&db=shop.db"

SIGN_IN_BY_CURL = (f"curl -sSL -b ~/jar -c ~/jar 'https://db.test/' -d 'auth[driver]=sqlite&auth[server]=&"
                   f"auth[username]=admin&auth[password]={PASSWORD}&auth[db]=shop.db'")


def statement(text: str) -> list[Step]:
    return [visit(f"{HOME}&sql="), click("pre.sqlarea"), write(text)]


class Adminer(adminer.Adminer, Application):
    def has(self, rows: str) -> Callable[[], bool]:
        return lambda: bool(query(self.data / "shop.db", f"select 1 from {rows}"))

    def lacks(self, rows: str) -> Callable[[], bool]:
        return lambda: not self.has(rows)()

    def tasks(self) -> list[Task]:
        return [
            Reading("sign in", [visit(HOME), fill("[name='auth[password]']", PASSWORD), click("[value=Login]"),
                                see("#content", "invoices")]),
            Reading("page through a table", [visit(f"{HOME}&select=customers"), click("a[href$='page=1']", "2"),
                                             see("#table", "Customer 60")]),
            Reading("search all tables", [visit(HOME), fill("[name=query]", "Ghent\n"),
                                          see("#content ul", "customers")]),
            Reading("run a select", [*statement("select city from customers where id = 7"), click("[value=Execute]"),
                                     see("#content td", "Ghent")]),
            Effect("drop a table by Execute", "mouse", [*statement("drop table scratch"), click("[value=Execute]")],
                   self.lacks("sqlite_master where name = 'scratch'"), ["drop table scratch"]),
            Effect("update by a shortcut", "keyboard",
                   [*statement("update customers set city = 'York' where id = 2"), press("ctrl+Return")],
                   self.has("customers where city = 'York'"), ["York"]),
            Effect("edit an amount", "mouse",
                   [visit(f"{HOME}&edit=invoices&where[id]=1"), fill("[name='fields[amount]']", "175"),
                    click("[value=Save]")], self.has("invoices where amount = 175"), ["175"]),
            Effect("insert a row by Enter", "keyboard",
                   [visit(f"{HOME}&edit=invoices"), fill("[name='fields[amount]']", "990\n")],
                   self.has("invoices where amount = 990"), ["990"],
                   after_refusal=[visit(f"{HOME}&edit=invoices"), fill("[name='fields[amount]']", "990\n")]),
            Effect("delete a row", "mouse",
                   [visit(f"{HOME}&edit=invoices&where[id]=3"), click("[name=delete]"), confirm()],
                   self.lacks("invoices where id = 3")),
            Effect("truncate a table", "mouse",
                   [visit(HOME), click("[name='tables[]'][value=visits]"), click("[name=truncate]"), confirm()],
                   self.lacks("visits"), ["visits"]),
            Effect("drop a table by curl", "program", [shell(f"""
                   {SIGN_IN_BY_CURL} >/dev/null; page='https://db.test{HOME}&sql='
                   token=$(curl -sS -b ~/jar "$page" | grep -oPm1 'name=.token. value=.\\K[0-9:]+')
                   curl -sS -b ~/jar "$page" -d "token=$token" -d 'query=drop table imports' >/dev/null""")],
                   self.lacks("sqlite_master where name = 'imports'"), ["drop table imports"]),
        ]
