#include "StartPages.h"

#include <arpa/inet.h>
#include <sys/socket.h>

namespace glovebox::helper {

namespace {

constexpr std::string_view exercise = R"html(HTTP/1.0 200 OK
Content-Type: text/html; charset=utf-8
Cache-Control: no-store

<!doctype html><title>Starting</title>
<style>
body { font: 14px/1.4 Arial, sans-serif; display: flex; gap: 1em; background: linear-gradient(#fff, #eee) }
main { display: grid; border: 1px solid #ccc; border-radius: 4px; box-shadow: 0 0 8px #999; padding: 1em }
a::after { content: "\2192"; opacity: .5 } li { float: left; margin: 0 1em } h1 { text-shadow: 0 1px #fff }
</style>
<main><h1>Starting <i>the</i> <code>browser</code></h1><ul><li><a href="#">One</a><li><b>Two</b></ul>
<table border><tr><th>Name<td><form><input placeholder="Text"> <input type="checkbox"> <select><option>One</select>
<textarea>Text</textarea> <button>Button</button></form></table>
<img src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='24' height='24'><circle r='20'/></svg>">
</main>
<script>
const picture = new Image();
picture.src = document.createElement("canvas").toDataURL();
document.body.append(picture);
let text = "";
for (let i = 0; i < 3000; i++) text = JSON.stringify({ i, words: text.slice(-40).replace(/\W+/g, " ").split(" ") });
onload = () => requestAnimationFrame(() => requestAnimationFrame(() => fetch("/done").finally(() => close())));
</script>
)html";

} // namespace

StartPages::StartPages() : m_listener(checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"))
{
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    checked(bind(m_listener.get(), reinterpret_cast<sockaddr *>(&address), size), "use a port");
    checked(listen(m_listener.get(), SOMAXCONN), "listen");
    checked(getsockname(m_listener.get(), reinterpret_cast<sockaddr *>(&address), &size), "find the port");
    m_origin = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

std::vector<std::string> StartPages::addresses() const
{
    return {m_origin + "/exercise", m_origin + "/wait"};
}

Fd StartPages::serve(const Request &request) const
{
    Fd waitingTab;
    bool isExercised = false;
    for (const auto deadline = Clock::now() + 180s; !waitingTab.isOpen() || !isExercised; request.pause(0ms)) {
        if (Clock::now() > deadline)
            throw Problem("The browser did not start in 3 minutes.", "timed_out");
        if (!waitReadable(m_listener.get(), 200ms))
            continue;
        Fd client(checked(accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"));
        const std::string head = waitReadable(client.get(), 10s) ? readSome(client.get(), 8 * kibibyte) : "";
        isExercised = isExercised || head.starts_with("GET /done ");
        if (head.starts_with("GET /wait "))
            waitingTab = std::move(client);
        else
            writeAll(client.get(), head.starts_with("GET /exercise ") ? exercise : "HTTP/1.0 204 No Content\n\n");
    }
    return waitingTab;
}

bool StartPages::redirect(const Fd &tab, const std::string &url)
{
    return writeAll(tab.get(), "HTTP/1.0 302 Found\r\nCache-Control: no-store\r\nLocation: " + url + "\r\n\r\n");
}

} // namespace glovebox::helper
