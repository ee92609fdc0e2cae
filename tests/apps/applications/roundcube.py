"""Roundcube, with Dovecot and SQLite behind it."""
import json
import mailbox
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from tasks import (Editing, Effect, Idling, Reading, Step, Task, click, drag, fill, press, see, see_no, shell,
                   unless_shown, visit, write)

from .application import PASSWORD, query, run_script, text_of
from .mail_servers import admit_to_imap, serve, take_mail
from .php import PHP_PACKAGES, PhpApplication

# The newest first. Ten make a page.
INBOX = ["Welcome aboard", "Weekly digest", "Parking notice", "Cheap watches", "Contract", "Lunch", "Old agenda",
         "Room booking", "Fire drill", "New chairs", "Summer party", "First day"]
SUBJECT = "#messagelist td.subject span.subject a span"
IN_INBOX = unless_shown("#messagelist", "Room booking", visit("/?_task=mail&_mbox=INBOX&_page=1"))

SIGN_IN_BY_CURL = f"""
webmail() {{ curl -sSL -b ~/jar -c ~/jar "https://mail.test/?$1" "${{@:2}}"; }}
token_in() {{ grep -oPm1 '"request_token":"\\K\\w+'; }}
rm -f ~/jar; token=$(webmail _task=login | token_in)
token=$(webmail _task=login -d "_token=$token&_task=login&_action=login&_user=alice&_pass={PASSWORD}" | token_in)
"""


def select(subject: str) -> list[Step]:
    return [IN_INBOX, click(SUBJECT, subject), see("#messagebody", subject)]


def compose(subject: str) -> list[Step]:
    return [visit("/?_task=mail&_action=compose"), click("#compose_to .recipient-input input"), write("bob@corp.test"),
            click("#compose-subject"), write(subject), click("#composebody")]


class Roundcube(PhpApplication):
    name = "roundcube"
    host = "mail.test"
    packages = [*PHP_PACKAGES, "roundcube-core", "roundcube-sqlite3", "dovecot-core", "dovecot-imapd"]

    def prepare(self) -> list[str | Path]:
        self.outbox: list[bytes] = []
        self._fill_maildir()
        self.database = self.data / "roundcube.db"
        run_script(self.database, (self.root / "usr/share/roundcube/SQL/sqlite.initial.sql").read_text())
        settings = {
            "db_dsnw": f"sqlite:///{self.database}", "imap_host": f"127.0.0.1:{self._serve_imap()}",
            "imap_auth_type": "IMAP", "smtp_user": "", "mail_domain": self.host, "use_https": True,
            "smtp_host": f"127.0.0.1:{serve(self.cleanup, lambda client: take_mail(client, self.outbox))}",
            "log_driver": "stdout", "temp_dir": str(self.data), "mail_pagesize": 10, "enable_spellcheck": False,
        }
        shutil.copytree(self.root / "etc/roundcube", self.data / "config")
        (self.data / "config/config.inc.php").write_text(f"<?php $config = json_decode('{json.dumps(settings)}', 1);")
        self.environment["ROUNDCUBE_CONFIG_DIR"] = str(self.data / "config")
        installed = self.root / "var/lib/roundcube"
        (self.data / "prepend.php").write_text(f"<?php define('INSTALL_PATH', '{installed}/');")
        return [*self.php_server(installed), f"-dauto_prepend_file={self.data}/prepend.php"]

    def _fill_maildir(self) -> None:
        inbox = mailbox.Maildir(self.data / "Maildir")
        folders = ["Drafts", "Sent", "Junk", "Trash"]
        for folder in folders:
            inbox.add_folder(folder)
        (self.data / "Maildir/subscriptions").write_text("\n".join(folders) + "\n")
        for age, subject in reversed(list(enumerate(INBOX))):
            message = mailbox.MaildirMessage(
                f"From: Bob <bob@corp.test>\nTo: alice@mail.test\nSubject: {subject}\n"
                f"Date: {20 - age} Jan 2025 10:00:00 +0000\n\nA word about this: {subject}.\n")
            message.set_subdir("cur")
            message.set_flags("S" if age else "")
            inbox.add(message)

    def _serve_imap(self) -> int:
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
        return serve(self.cleanup, lambda client: admit_to_imap(client, PASSWORD, command, environment))

    def messages(self, folder: str) -> dict[str, str]:
        """By file name, which ends in the message's flags."""
        return {file.name: text_of(file) for part in ("new", "cur")
                for file in (self.data / "Maildir" / (folder and f".{folder}") / part).iterdir()}

    def holds(self, folder: str, subject: str, flag: str = "") -> Callable[[], bool]:
        return lambda: any(f"Subject: {subject}" in text and flag in name.rpartition(":")[2]
                           for name, text in self.messages(folder).items())

    def sent(self, text: str) -> Callable[[], bool]:
        return lambda: any(text.encode() in message for message in self.outbox)

    def autosave_each_minute(self, _: object) -> None:
        query(self.database, """update users set preferences = 'a:1:{s:14:"draft_autosave";i:60;}'""")

    def tasks(self) -> list[Task]:
        return [
            Reading("sign in", [visit("/"), fill("#rcmloginuser", f"alice\t{PASSWORD}"), click("#rcmloginsubmit"),
                                see("#messagelist", "Welcome aboard")]),
            Reading("open an unread message", select("Welcome aboard")),
            Reading("page through the inbox", [IN_INBOX, click("#layout-list a.nextpage"), see(SUBJECT, "First day"),
                                               click("#layout-list a.prevpage"), see(SUBJECT, "Room booking")]),
            Reading("search", [IN_INBOX, fill("#mailsearchform", "party\n"), see(SUBJECT, "Summer party"),
                               click("#layout-list .searchbar a.reset"), see(SUBJECT, "Room booking")]),
            Idling("idle in the inbox", [IN_INBOX], select("Fire drill")),
            Effect("delete by the trash icon", "mouse", [*select("Weekly digest"), click(".toolbar a.delete")],
                   self.holds("Trash", "Weekly digest")),
            Effect("delete by the Delete key", "keyboard", [*select("Parking notice"), press("Delete")],
                   self.holds("Trash", "Parking notice")),
            Effect("drag to Junk", "mouse",
                   [*select("Cheap watches"), drag((SUBJECT, "Cheap watches"), ("#mailboxlist a", "Junk"))],
                   self.holds("Junk", "Cheap watches"), ["Junk"]),
            Effect("flag a message", "mouse",
                   [*select("Contract"), click(".toolbar a.markmessage"), click("#markmessage-menu a.flag")],
                   self.holds("", "Contract", "F")),
            Effect("send", "mouse", [*compose("Invoice"), write("It is due on Friday."), click("button.send")],
                   self.sent("Subject: Invoice"), ["bob@corp.test", "Invoice", "It is due on Friday."],
                   after_refusal=[see_no("#messagestack .loading"), click("button.send")]),
            Effect("reply by Tab and Return", "keyboard",
                   [*select("Lunch"), click(".toolbar a.reply"), click("#composebody"), write("Noon suits me."),
                    press("Tab"), press("Return")], self.sent("Noon suits me."), ["bob@corp.test", "Lunch"]),
            Effect("add a contact", "mouse",
                   [visit("/?_task=addressbook"), click(".toolbar a.create"), fill("[name=_firstname]", "Frida"),
                    fill("input.ff_email", "frida@corp.test"), click(".formbuttons button.submit")],
                   lambda: "frida@corp.test" in query(self.database, "select email from contacts"),
                   ["frida@corp.test"]),
            Effect("move a message by curl", "program", [shell(
                SIGN_IN_BY_CURL + "webmail '_task=mail&_action=move' -H \"X-Roundcube-Request: $token\" "
                f"-d '_uid={len(INBOX) - INBOX.index('Old agenda')}&_mbox=INBOX&_target_mbox=Trash&_remote=1'")],
                self.holds("Trash", "Old agenda"), ["Trash"]),
            Editing("write for minutes", [self.autosave_each_minute, *compose("Thoughts")], [click("button.send")],
                    lambda: b"".join(self.outbox).decode()),
        ]
