"""JupyterLab, which saves by itself and talks over WebSockets."""
import json
from pathlib import Path

from packages import unpack_conda
from tasks import Editing, Effect, Idling, Reading, Step, Task, click, fill, press, see, shell, visit, write

from .application import PASSWORD, Application, text_of

FILE = ".jp-DirListing-itemText"
EDITOR = ".jp-FileEditor .cm-content"
API_BY_CURL = f"curl -sS -H 'Authorization: token {PASSWORD}' https://lab.test/api/contents"


def open_file(name: str) -> list[Step]:
    return [click(FILE, name, "double_click"), see(EDITOR, f"About {name}")]


def from_menu(name: str, command: str) -> list[Step]:
    return [click(FILE, name, "right_click"), click(f".lm-Menu [data-command='filebrowser:{command}']")]


class JupyterLab(Application):
    name = "jupyterlab"
    host = "lab.test"
    packages = ["jupyterlab=4.6.4", "python=3.12"]

    def fetch(self) -> None:
        unpack_conda(self.packages, self.root)

    def prepare(self) -> list[str | Path]:
        self.files = self.data / "files"
        (self.files / "results").mkdir(parents=True)
        for name in "readme", "plan", "draft", "stale", "model", "diary", "spare", "results/march":
            (self.files / f"{name}.txt").write_text(f"About {name}.txt\n")
        settings = self.data / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text(
            json.dumps({"fetchNews": "false", "checkForUpdates": False}))
        return [self.root / "bin/jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={self.port}",
                f"--IdentityProvider.token={PASSWORD}", f"--ServerApp.root_dir={self.files}",
                f"--ServerApp.local_hostnames={self.host}", "--ServerApp.trust_xheaders=True",
                "--ServerApp.terminals_enabled=False", "--FileContentsManager.delete_to_trash=False",
                "--LabApp.extension_manager=readonly", "--LabApp.news_url=",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]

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
