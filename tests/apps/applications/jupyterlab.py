"""Tasks in JupyterLab."""
from hosted import jupyterlab
from hosted.site import PASSWORD
from tasks import Editing, Effect, Idling, Reading, Step, Task, click, fill, press, see, shell, visit, write

from .application import Application, text_of

FILE = ".jp-DirListing-itemText"
EDITOR = ".jp-FileEditor .cm-content"
API_BY_CURL = f"curl -sS -H 'Authorization: token {PASSWORD}' https://lab.test/api/contents"


def open_file(name: str) -> list[Step]:
    return [click(FILE, name, "double_click"), see(EDITOR, f"About {name}")]


def from_menu(name: str, command: str) -> list[Step]:
    return [click(FILE, name, "right_click"), click(f".lm-Menu [data-command='filebrowser:{command}']")]


class JupyterLab(jupyterlab.JupyterLab, Application):
    def tasks(self) -> list[Task]:
        return [
            Reading("sign in", [visit("/login"), fill("#password_input", f"{PASSWORD}\n"), see(FILE, "readme.txt"),
                                see(".jp-Launcher")]),
            Reading("open a file", open_file("readme.txt")),
            Reading("browse a folder", [click(FILE, "results", "double_click"), see(FILE, "march.txt"),
                                        click(".jp-BreadCrumbs-home"), see(FILE, "readme.txt")]),
            Idling("idle in the lab", [], [
                lambda _: (self.files / "zebra.txt").write_text(""), see(FILE, "zebra.txt")]),
            Effect("save by a shortcut", "keyboard",
                   [*open_file("plan.txt"), click(EDITOR, "plan.txt"), write("Measure twice."), press("ctrl+s")],
                   lambda: "Measure twice." in text_of(self.files / "plan.txt"), ["plan.txt", "Measure twice."]),
            Effect("rename by Enter", "keyboard", [click(FILE, "draft.txt"), press("F2"), write("final\n")],
                   (self.files / "final.txt").exists, ["final.txt"]),
            Effect("duplicate", "mouse", from_menu("model.txt", "duplicate"),
                   (self.files / "model-Copy1.txt").exists, ["model.txt"]),
            Effect("delete", "mouse", [click(FILE, "stale.txt"), press("Delete"), click(".jp-Dialog .jp-mod-accept")],
                   lambda: not (self.files / "stale.txt").exists()),
            Effect("write a file by curl", "program", [shell(
                API_BY_CURL + """/note.txt -X PUT --json '{"type":"file","format":"text","content":"Hello"}'""")],
                (self.files / "note.txt").exists, ["note.txt"]),
            Effect("delete a file by curl", "program", [shell(API_BY_CURL + "/spare.txt -X DELETE")],
                   lambda: not (self.files / "spare.txt").exists(), ["spare.txt"]),
            Editing("edit for minutes", [*open_file("diary.txt"), click(EDITOR, "diary.txt")], [press("ctrl+s")],
                    lambda: text_of(self.files / "diary.txt")),
        ]
