"""A gRPC echo service and its client, for Http2Test: `serve PORT PEM`, or `call PORT ROOTS METHOD WORD...`."""
import queue
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

role, port, pem = sys.argv[1], sys.argv[2], Path(sys.argv[3]).read_bytes()


def refuse(_request, context):
    context.abort(grpc.StatusCode.NOT_FOUND, "no such thing")


def serve():
    methods = {
        "Once": grpc.unary_unary_rpc_method_handler(lambda word, _: word.upper()),
        "Chat": grpc.stream_stream_rpc_method_handler(lambda words, _: (word * 2 for word in words)),
        "Refuse": grpc.unary_unary_rpc_method_handler(refuse),
    }
    server = grpc.server(ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler("echo.Echo", methods)])
    server.add_secure_port(f"127.0.0.1:{port}", grpc.ssl_server_credentials([(pem, pem)]))
    server.start()
    server.wait_for_termination(120)


def chat(channel, words):
    """Sends each word only once the last has been answered."""
    outgoing = queue.Queue()
    replies = channel.stream_stream("/echo.Echo/Chat")(iter(outgoing.get, None), timeout=30)
    for word in words:
        outgoing.put(word)
        print(next(replies).decode(), end=" ")
    outgoing.put(None)
    print(list(replies), replies.code().name)


def call(method, words):
    options = [("grpc.ssl_target_name_override", "good.test"), ("grpc.enable_http_proxy", 0)]
    channel = grpc.secure_channel(f"127.0.0.1:{port}", grpc.ssl_channel_credentials(pem), options)
    try:
        if method == "Chat":
            chat(channel, words)
        else:
            print(channel.unary_unary(f"/echo.Echo/{method}")(words[0], timeout=30).decode())
    except grpc.RpcError as error:
        print(error.code().name, error.details())


if role == "serve":
    serve()
else:
    call(sys.argv[4], [word.encode() for word in sys.argv[5:]])
