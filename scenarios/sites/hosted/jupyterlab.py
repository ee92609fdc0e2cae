"""JupyterLab, which saves by itself and talks over WebSockets."""
import json
from contextlib import ExitStack
from pathlib import Path

from .packages import unpack_conda
from .site import PASSWORD, Command, Site


class JupyterLab(Site):
    name = "jupyterlab"
    host = "lab.test"
    packages = ["jupyterlab=4.6.4", "python=3.12"]

    def fetch(self) -> None:
        unpack_conda(self.packages, self.root)

    @property
    def files(self) -> Path:
        return self.data / "files"

    def prepare(self) -> None:
        (self.files / "results").mkdir(parents=True)
        for name in "readme", "plan", "draft", "stale", "model", "diary", "spare", "results/march":
            (self.files / f"{name}.txt").write_text(f"About {name}.txt\n")
        settings = self.data / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text(
            json.dumps({"fetchNews": "false", "checkForUpdates": False}))

    def server(self, cleanup: ExitStack) -> Command:
        return [self.root / "bin/jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={self.port}",
                f"--IdentityProvider.token={PASSWORD}", f"--ServerApp.root_dir={self.files}",
                f"--ServerApp.local_hostnames={self.host}", "--ServerApp.trust_xheaders=True",
                "--ServerApp.terminals_enabled=False", "--FileContentsManager.delete_to_trash=False",
                "--LabApp.extension_manager=readonly", "--LabApp.news_url=",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
