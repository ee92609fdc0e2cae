"""What webmail talks to: Dovecot's IMAP on a Maildir, and an SMTP server that delivers nothing."""
import subprocess
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer


def serve(cleanup: ExitStack, converse: Callable[[StreamRequestHandler], None]) -> int:
    """Returns the port."""
    server = cleanup.enter_context(ThreadingTCPServer(
        ("127.0.0.1", 0), type("Handler", (StreamRequestHandler,), {"handle": converse})))
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    cleanup.callback(server.shutdown)
    return int(server.server_address[1])


def take_mail(client: StreamRequestHandler, outbox: Path) -> None:
    client.wfile.write(b"220 ready\r\n")
    lines = []
    while (verb := (command := client.rfile.readline())[:4].upper()) not in (b"", b"QUIT"):
        if verb == b"RCPT":  # A blind copy is named nowhere else.
            lines.append(command)
        if verb == b"DATA":
            client.wfile.write(b"354 go on\r\n")
            while (line := client.rfile.readline()) not in (b"", b".\r\n"):
                lines.append(line)
            with outbox.open("ab") as file:
                file.write(b"".join(lines))
            lines = []
        client.wfile.write(b"250 done\r\n")
    client.wfile.write(b"221 bye\r\n")


def admit_to_imap(client: StreamRequestHandler, password: str, imap: list[str], environment: dict[str, str]) -> None:
    """Stands in for Dovecot's master and login processes, which need to be installed."""
    client.wfile.write(b"* OK ready\r\n")
    tag, _, command = client.rfile.readline().decode().partition(" ")
    if command.startswith("CAPABILITY"):
        client.wfile.write(f"* CAPABILITY IMAP4rev1\r\n{tag} OK done\r\n".encode())
        tag, _, command = client.rfile.readline().decode().partition(" ")
    if not command.startswith("LOGIN ") or password not in command:
        client.wfile.write(f"{tag} NO wrong password\r\n".encode())
        return
    # Run by root, it refuses a socket for its output.
    with subprocess.Popen(imap, env={**environment, "IMAPLOGINTAG": tag}, stdin=client.connection,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0) as process:
        assert process.stdout
        while data := process.stdout.read(1 << 16):
            client.wfile.write(data)
