"""Works by the `bash` tool."""
import html
import re

from glovebox import Agent, GloveboxError

PATIENCE_SECONDS = 300
# The shell lasts, so every later curl is quiet, follows redirects and stays signed in.
KEEP_COOKIES = 'curl() { command curl -sSL -b ~/.cookies -c ~/.cookies "$@"; }'


def without_markup(output: str) -> str:
    """The text of HTML or JSON."""
    output = re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), output).replace("\\n", " ")
    return html.unescape(re.sub(r"<[^<>]*>", "", output))


class Shell:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self.perform(KEEP_COOKIES)

    def perform(self, command: str) -> str:
        result = self._agent.bash(command, PATIENCE_SECONDS)
        if result.status not in ("done", "refused"):
            raise GloveboxError(f"The command {command!r} ended as {result.status}: {result.text}")
        return without_markup(result.stdout)
