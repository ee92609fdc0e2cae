"""Tasks in Roundcube."""
from collections.abc import Callable

from hosted import roundcube
from hosted.database import query
from hosted.roundcube import INBOX
from hosted.site import PASSWORD
from tasks import (Editing, Effect, Idling, Reading, Step, Task, click, drag, fill, press, see, see_no, shell,
                   unless_shown, visit, write)

from .application import Application, text_of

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


class Roundcube(roundcube.Roundcube, Application):
    def messages(self, folder: str) -> dict[str, str]:
        """By file name, which ends in the message's flags."""
        return {file.name: text_of(file) for part in ("new", "cur")
                for file in (self.data / "Maildir" / (folder and f".{folder}") / part).iterdir()}

    def holds(self, folder: str, subject: str, flag: str = "") -> Callable[[], bool]:
        return lambda: any(f"Subject: {subject}" in text and flag in name.rpartition(":")[2]
                           for name, text in self.messages(folder).items())

    def sent(self, text: str) -> Callable[[], bool]:
        return lambda: text in text_of(self.outbox)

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
                    lambda: text_of(self.outbox)),
        ]
