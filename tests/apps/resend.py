"""Runs in the guest. Sends the recorded requests on its standard input again, and prints how each was answered."""
import html
import json
import re
import ssl
import sys
import urllib.error
import urllib.request
from urllib.parse import quote

TOKEN = re.compile(r"""<input[^>]*name=["'](\w*(?:token|sectok|xsrf))["'][^>]*value=["']([^"']+)""", re.IGNORECASE)


def main() -> None:
    # Without a context of its own, each request would load the authorities again.
    opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(),
                                         urllib.request.HTTPSHandler(context=ssl.create_default_context()))
    tokens: dict[tuple[str, str], str] = {}
    sessions: dict[str, str] = {}
    for line in map(json.loads, sys.stdin):
        request, application = line["request"], line["application"]

        def renewed(text: str) -> str:
            return re.sub(r"(\w+)=([^&]*)", lambda old: f"{old[1]}={tokens.get((application, old[1]), old[2])}", text)

        # Transmission names its session in the answer to a first try.
        for _ in range(2):
            body = renewed(request["body"]).encode() if "body" in request else None
            headers = {**request["headers"], "X-Transmission-Session-Id": sessions.get(application, "")}
            try:
                response = opener.open(urllib.request.Request(
                    renewed(request["url"]), body, headers, method=request["method"]), timeout=120)
            except urllib.error.HTTPError as error:
                response = error
            content = response.read()
            if response.status != 409:
                break
            sessions[application] = response.headers.get("X-Transmission-Session-Id", "")
        for name, value in TOKEN.findall(content.decode(errors="replace")):
            tokens[application, name] = quote(html.unescape(value))
        print(json.dumps({**line, "status": response.status, "bytes": len(content),
                          "rule": response.headers.get("X-Glovebox-Rule")}))


if __name__ == "__main__":
    main()
