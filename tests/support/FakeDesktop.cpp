#include "support/FakeDesktop.h"

#include "base/Descriptor.h"
#include "base/Units.h"
#include "rpc/UnixSocket.h"

#include <QDataStream>

#include <sys/socket.h>

namespace glovebox::test {

namespace {

/// Returns the far end.
std::unique_ptr<QLocalSocket> connectEnd(std::unique_ptr<QLocalSocket> &near)
{
    auto ends = socketPair(SOCK_STREAM).value();
    near = adoptSocket(ends.first.release());
    return adoptSocket(ends.second.release());
}

} // namespace

FakeDesktop::FakeDesktop(const QImage &screen)
{
    Desktop::Parts parts{
        std::make_shared<Machine>(std::bind_front(&FakeDesktop::command, this), MachineFiles(), QString(), 0)};
    m_display = connectEnd(parts.display);
    m_console = connectEnd(parts.console);
    m_helper =
        std::make_unique<RpcServer>(connectEnd(parts.helper), MiB, std::bind_front(&FakeDesktop::answerAsHelper, this));
    desktop = std::make_shared<Desktop>(std::move(parts), screen.size());

    m_display->write("RFB 003.008\n");
    QDataStream(m_display.get()) << quint8(1) << quint8(1) << quint32(0) << quint16(screen.width())
                                 << quint16(screen.height()) << quint64(0) << quint64(0) << quint32(0);
    show(screen);
    // Screen asks for this corner, to learn that it has seen all changes.
    m_refresh.callOnTimeout([this] {
        if (!m_display->readAll().isEmpty())
            send({0, m_screen.height() - 1, 16, 1});
    });
    m_refresh.start(5ms);
}

void FakeDesktop::show(const QImage &screen)
{
    m_screen = screen.convertToFormat(QImage::Format_RGB32);
    send(m_screen.rect());
}

void FakeDesktop::send(const QRect &area)
{
    QDataStream(m_display.get()) << quint16(0) << quint16(1) << quint16(area.x()) << quint16(area.y())
                                 << quint16(area.width()) << quint16(area.height()) << qint32(0);
    const QImage part = m_screen.copy(area);
    m_display->write(reinterpret_cast<const char *>(part.constBits()), part.sizeInBytes());
}

Task<Result<QJsonObject>> FakeDesktop::command(QString, QJsonObject arguments)
{
    constexpr qint64 tabletRange = 0x8000;
    for (const QJsonValue event : arguments["events"].toArray()) {
        const QJsonValue data = event[u"data"];
        const auto along = [&data](int size) { return int(data[u"value"].toInteger() * size / tabletRange); };
        if (data[u"axis"] == "x")
            m_pointer.setX(along(m_screen.width()));
        else if (data[u"axis"] == "y")
            m_pointer.setY(along(m_screen.height()));
        else
            ++transitions;
    }
    co_return QJsonObject();
}

Task<Result<Message>> FakeDesktop::answerAsHelper(RpcCall call)
{
    if (call.method.startsWith("tree.")) {
        ++treeCalls;
        const QJsonValue answer = tree.value(call.method);
        if (answer.isNull())
            co_await sleepFor(1min, call.cancel);
        co_return Message{answer.toObject()};
    }
    co_return Message{{{"events", transitions}, {"x", m_pointer.x()}, {"y", m_pointer.y()}, {"state", restState}}};
}

} // namespace glovebox::test
