#include "service/cdp/GuestBrowser.h"

#include "base/Worker.h"
#include "http/HttpReader.h"

namespace glovebox {

Task<Result<CdpMessage>> receiveCdpMessage(WebSocket *socket)
{
    GB_CO_LET(const QByteArray untrusted, co_await socket->receive());
    if (untrusted.size() < 256 * KiB)
        co_return CdpMessage::parse(untrusted);
    co_return co_await runBlocking([&untrusted] { return CdpMessage::parse(untrusted); });
}

GuestBrowser::GuestBrowser(GuestHelper *helper, CancelToken vmGone)
    : m_program(std::make_shared<GuestProgram>(helper, std::move(vmGone))),
      m_socket(m_program, WebSocket::Role::Client, largestCdpMessage)
{
}

Task<Result<>> GuestBrowser::open()
{
    constexpr int programIsMissing = 127;
    GB_CO_TRY(co_await m_program->start("/usr/lib/glovebox/devtools"));
    HttpReader reader(m_program, HttpReader::Kind::ReplyWithoutBody, 4 * KiB);
    const auto head = co_await reader.readHead();
    if (m_program->exitStatus() == programIsMissing)
        co_return failure("This sandbox has no browser for CDP. Use the `browser` template, or one that extends it.");
    if (!head || head->status != 101)
        co_return failure("Chromium did not start in the sandbox, or took no DevTools connection.");
    co_return {};
}

Task<> GuestBrowser::close()
{
    m_closed.cancel();
    return m_program->kill();
}

Task<Result<CdpMessage>> GuestBrowser::receive()
{
    while (true) {
        GB_CO_LET(const CdpMessage message, co_await receiveCdpMessage(&m_socket));
        if (const auto waiting = m_waiting.find(message.key()); message.isReply() && waiting != m_waiting.end()) {
            waiting->second.complete(message);
            m_waiting.erase(waiting);
        }
        if (message.method() == "Target.detachedFromTarget") {
            const QString session = message.params().value("sessionId").toString();
            for (const auto &[key, reply] : m_waiting) {
                if (key.first == session)
                    reply.complete(std::nullopt);
            }
            std::erase_if(m_waiting, [](const auto &one) { return one.second.isDone(); });
        }
        if (message.key().second >= CdpMessage::lowestClientId)
            co_return message;
    }
}

Task<std::optional<CdpMessage>> GuestBrowser::call(CdpMessage command, Milliseconds timeout)
{
    const CdpMessage::Key key = command.key();
    const auto reply = m_waiting[key];
    const CancelToken closed = m_closed;
    detach(send(std::exchange(command, {})));
    const auto arrived = co_await reply.waitFor(timeout, closed);
    if (!arrived && !closed.isCancelled())
        m_waiting.erase(key);
    co_return arrived.value_or(std::nullopt);
}

Task<std::optional<CdpMessage>> GuestBrowser::ask(const QString &session, const QString &method,
                                                  const QJsonObject &params)
{
    // A page that shows a dialog answers nothing, and the command that closes the dialog may be next in line.
    return call(CdpMessage::command({session, --m_lastOwnId}, method, params), 20s);
}

Result<> GuestBrowser::checkRoomFor(const CdpMessage &command) const
{
    constexpr size_t maxWaiting = 1000;
    if (m_waiting.contains(command.key()))
        return badInput("An earlier command with this id has yet to be answered.");
    if (m_waiting.size() >= maxWaiting)
        return failure("%1 commands are waiting for the browser already.", maxWaiting);
    return {};
}

} // namespace glovebox
