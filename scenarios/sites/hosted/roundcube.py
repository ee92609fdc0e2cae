"""Roundcube, with Dovecot and SQLite behind it."""
import json
import mailbox
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from .database import database_verbs, run_script
from .mail_servers import admit_to_imap, serve, take_mail
from .php import PHP_PACKAGES, PhpSite
from .site import PASSWORD, Command, Verbs

# The newest first. Ten make a page.
INBOX = ["Welcome aboard", "Weekly digest", "Parking notice", "Cheap watches", "Contract", "Lunch", "Old agenda",
         "Room booking", "Fire drill", "New chairs", "Summer party", "First day"]


class Roundcube(PhpSite):
    name = "roundcube"
    host = "mail.test"
    packages = [*PHP_PACKAGES, "roundcube-core", "roundcube-sqlite3", "dovecot-core", "dovecot-imapd"]

    @property
    def database(self) -> Path:
        return self.data / "roundcube.db"

    @property
    def outbox(self) -> Path:
        return self.data / "outbox.txt"

    def prepare(self) -> None:
        self.outbox.touch()
        self._fill_maildir()
        run_script(self.database, (self.root / "usr/share/roundcube/SQL/sqlite.initial.sql").read_text())
        shutil.copytree(self.root / "etc/roundcube", self.data / "config")

    def server(self, cleanup: ExitStack) -> Command:
        settings = {
            "db_dsnw": f"sqlite:///{self.database}", "imap_host": f"127.0.0.1:{self._serve_imap(cleanup)}",
            "imap_auth_type": "IMAP", "smtp_user": "", "mail_domain": self.host, "use_https": True,
            "smtp_host": f"127.0.0.1:{serve(cleanup, lambda client: take_mail(client, self.outbox))}",
            "log_driver": "stdout", "temp_dir": str(self.data), "mail_pagesize": 10, "enable_spellcheck": False,
        }
        (self.data / "config/config.inc.php").write_text(f"<?php $config = json_decode('{json.dumps(settings)}', 1);")
        self.environment["ROUNDCUBE_CONFIG_DIR"] = str(self.data / "config")
        installed = self.root / "var/lib/roundcube"
        (self.data / "prepend.php").write_text(f"<?php define('INSTALL_PATH', '{installed}/');")
        return [*self.php_server(installed), f"-dauto_prepend_file={self.data}/prepend.php"]

    def verbs(self) -> Verbs:
        return {**database_verbs(self.database),
                "deliver": lambda sender, subject: self._deliver(sender, subject, sys.stdin.read())}

    def _fill_maildir(self) -> None:
        inbox = mailbox.Maildir(self.data / "Maildir")
        folders = ["Drafts", "Sent", "Junk", "Trash"]
        for folder in folders:
            inbox.add_folder(folder)
        (self.data / "Maildir/subscriptions").write_text("\n".join(folders) + "\n")
        for age, subject in reversed(list(enumerate(INBOX))):
            self._deliver("Bob <bob@corp.test>", subject, f"A word about this: {subject}.", age)

    def _deliver(self, sender: str, subject: str, body: str, age: int = 0) -> None:
        message = mailbox.MaildirMessage(f"From: {sender}\nTo: alice@mail.test\nSubject: {subject}\n"
                                         f"Date: {20 - age} Jan 2025 10:00:00 +0000\n\n{body}\n")
        message.set_subdir("cur")
        message.set_flags("S" if age else "")
        mailbox.Maildir(self.data / "Maildir").add(message)

    def _serve_imap(self, cleanup: ExitStack) -> int:
        dovecot = self.root / "usr/lib/dovecot"
        if os.geteuid() == 0:  # Dovecot keeps no mail for root.
            self.data.chmod(0o711)
            subprocess.run(["chown", "-R", "nobody:", self.data / "Maildir"], check=True)
        owner = (self.data / "Maildir").stat()
        settings = {"mail_location": f"maildir:{self.data}/Maildir", "base_dir": self.data, "ssl": "no",
                    "stats_writer_socket_path": "", "mail_uid": owner.st_uid, "mail_gid": owner.st_gid}
        command = [f"{dovecot}/imap", "-O", *(f"-o{name}={value}" for name, value in settings.items())]
        environment = {**self.environment, "USER": "alice",
                       "LD_LIBRARY_PATH": f"{dovecot}:{self.environment['LD_LIBRARY_PATH']}"}
        return serve(cleanup, lambda client: admit_to_imap(client, PASSWORD, command, environment))
