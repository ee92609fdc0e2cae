"""MediaWiki, on SQLite."""
import sys
from contextlib import ExitStack

from .database import database_verbs, query
from .php import PHP_PACKAGES, PhpSite
from .site import PASSWORD, Command, Verbs

PAGES = ["Otters", "Badgers", "Herons", "Voles", "Stoats", "Newts"]

SETTINGS = """
$wgPingback = $wgEnableEmail = $wgUseInstantCommons = false;
$wgCacheDirectory = __DIR__ . '/cache';
"""

LATEST_TEXT = """
select cast(old_text as text) from page join slots on slot_revision_id = page_latest
    join content on content_id = slot_content_id join text on 'tt:' || old_id = cast(content_address as text)
    where page_title = :title
"""


class MediaWiki(PhpSite):
    name = "mediawiki"
    host = "pedia.test"
    packages = [*PHP_PACKAGES, "mediawiki", "mediawiki-classes"]

    def prepare(self) -> None:
        site = self.root / "usr/share/mediawiki"
        self.run_php(site / "maintenance/install.php", "--dbtype=sqlite", f"--dbpath={self.data}", "--dbname=wiki",
                     f"--confpath={self.data}", f"--server=https://{self.host}", "--scriptpath=", "--skins=Vector",
                     f"--pass={PASSWORD}", "Fieldbook", "Admin")
        settings = self.data / "LocalSettings.php"
        settings.write_text(settings.read_text() + SETTINGS)
        self._name_settings()
        for page in PAGES:
            (self.data / page).write_text(f"{page} live by the river. See [[Herons]].")
        self.run_php(site / "maintenance/importTextFiles.php", "--rc", *PAGES)
        self.run_php(site / "maintenance/createAndPromote.php", "Carol", PASSWORD)

    def server(self, cleanup: ExitStack) -> Command:
        self._name_settings()
        return self.php_server(self.root / "usr/share/mediawiki")

    def verbs(self) -> Verbs:
        return {**database_verbs(self.data / "wiki.sqlite"), "append": self._append,
                "page-has": lambda title, text: text in self._text(title)}

    def _name_settings(self) -> None:
        """The installer refuses to run once they are named."""
        self.environment["MW_CONFIG_FILE"] = str(self.data / "LocalSettings.php")

    def _text(self, title: str) -> str:
        return "".join(query(self.data / "wiki.sqlite", LATEST_TEXT, title=title))

    def _append(self, title: str) -> None:
        self._name_settings()
        (self.data / title).write_text(f"{self._text(title)}\n\n{sys.stdin.read()}")
        self.run_php(self.root / "usr/share/mediawiki/maintenance/importTextFiles.php", "--overwrite", title)
