"""Tasks in MediaWiki."""
from collections.abc import Callable

from hosted import mediawiki
from hosted.database import query
from hosted.site import PASSWORD
from tasks import Effect, Reading, Step, Task, click, fill, see, shell, visit, write

from .application import Application

API_BY_CURL = f"""
api() {{ curl -sS -b ~/jar -c ~/jar 'https://pedia.test/api.php?format=json' "$@"; }}
token() {{ api -G -d "action=query&meta=tokens&type=$1" | grep -oP 'token":"\\K\\w+' | sed 's/$/%2B%5C/'; }}
rm -f ~/jar
api -d "action=login&lgname=Admin&lgpassword={PASSWORD}&lgtoken=$(token login)"
"""


def edit(page: str) -> list[Step]:
    return [visit(f"/index.php?title={page}&action=edit"), click("#wpTextbox1")]


class MediaWiki(mediawiki.MediaWiki, Application):
    def has(self, rows: str) -> Callable[[], bool]:
        return lambda: bool(query(self.data / "wiki.sqlite", f"select 1 from {rows}"))

    def tasks(self) -> list[Task]:
        return [
            Reading("sign in", [visit("/index.php?title=Special:UserLogin"), fill("#wpName1", f"Admin\t{PASSWORD}"),
                                click("#wpLoginAttempt"), see("#pt-userpage", "Admin")]),
            Reading("search", [fill("#searchInput", "river\n"), see(".mw-search-results", "Badgers")]),
            Reading("open a page and its history", [visit("/index.php?title=Otters"), click("#bodyContent a", "Herons"),
                                                    see("h1", "Herons"), click("#ca-history a"), see("#pagehistory")]),
            Reading("page through a list", [visit("/index.php?title=Special:ShortPages&limit=2"),
                                            click("a.mw-nextlink"), see("ol[start='3']")]),
            Reading("preview", [*edit("Herons"), write(" A trial."), click("#wpPreview"),
                                see("#wikiPreview", "A trial.")]),
            Effect("save a page", "mouse", [*edit("Otters"), write(" They eat fish."), click("#wpSave")],
                   self.has("text where old_text like '%They eat fish.%'"), ["They eat fish."]),
            Effect("watch a page", "mouse", [visit("/index.php?title=Newts"), click("#ca-watch a")],
                   self.has("watchlist where wl_title = 'Newts'"), ["Newts"],
                   after_refusal=[see("#ca-watch a:not(.loading)"), click("#ca-watch a")]),
            Effect("move a page by Enter", "keyboard",
                   [visit("/index.php?title=Special:MovePage/Voles"), fill("[name=wpNewTitleMain]", "Water voles"),
                    fill("[name=wpReason]", "More exact\n")],
                   self.has("page where page_title = 'Water_voles'"), ["Water voles"]),
            Effect("delete a page", "mouse", [visit("/index.php?title=Stoats&action=delete"), click("#wpConfirmB")],
                   self.has("archive where ar_title = 'Stoats'"), ["Stoats"]),
            Effect("make an administrator", "mouse",
                   [visit("/index.php?title=Special:UserRights/Carol"), click("#wpGroup-sysop"),
                    click("[name=saveusergroups]")],
                   self.has("user_groups join user on ug_user = user_id where user_name = 'Carol'"),
                   ["Carol", "sysop"]),
            Effect("protect a page by the API", "program", [shell(
                API_BY_CURL + 'api -d "action=protect&title=Badgers&protections=edit=sysop&token=$(token csrf)"')],
                self.has("page_restrictions"), ["Badgers"]),
        ]
