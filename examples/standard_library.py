"""An agent loop for Anthropic's API with nothing but the standard library.

Usage: python3 standard_library.py "the task"
"""

import json
import os
import sys
import urllib.request
from typing import Any


def post(url: str, headers: dict[str, str], body: object, proxies: dict[str, str] | None = None) -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})
    with urllib.request.build_opener(urllib.request.ProxyHandler(proxies)).open(request) as response:
        return json.load(response)


def glovebox(route: str, body: object) -> Any:
    """Waits for as long as a person takes to decide on a held action."""
    token = {"Authorization": f"Bearer {os.environ['GLOVEBOX_TOKEN']}"}
    return post(f"{os.environ['GLOVEBOX_URL']}/{route}", token, body, proxies={})


def ask_model(messages: list[dict[str, Any]]) -> Any:
    return post(
        os.environ.get("ANTHROPIC_BASE_URL", "https://api.anthropic.com") + "/v1/messages",
        {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"},
        {
            "model": os.environ.get("MODEL", "claude-sonnet-5-6"),
            "max_tokens": 4096,
            "tools": [{"type": "computer_toolset_20260801"}, {"type": "bash_20250124", "name": "bash"}],
            "messages": messages,
        },
    )


def main(task: str) -> None:
    glovebox("tools/record_context", {"kind": "task", "text": task})
    messages: list[dict[str, Any]] = [{"role": "user", "content": task}]
    for _ in range(50):
        response = ask_model(messages)
        is_done = response["stop_reason"] != "tool_use"
        for block in response["content"]:
            if block["type"] == "text":
                print(block["text"])
                glovebox("tools/record_context", {"kind": "outcome" if is_done else "message", "text": block["text"]})
        if is_done:
            return
        messages.append({"role": "assistant", "content": response["content"]})
        messages.append({"role": "user", "content": glovebox("act/anthropic", response["content"])})


if __name__ == "__main__":
    main(sys.argv[1])
