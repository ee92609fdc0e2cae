#include "support/LoopbackServer.h"

namespace glovebox::test {

LoopbackServer::LoopbackServer(const QString &program, const QStringList &arguments)
{
    constexpr int timeoutMs = 600'000;
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_process.start(program, arguments);
    while (m_port.isEmpty()) {
        if (!m_process.canReadLine() && !m_process.waitForReadyRead(timeoutMs))
            qFatal("%s did not start.", qPrintable(arguments.join(' ')));
        if (const QByteArray line = m_process.canReadLine() ? m_process.readLine() : ""; line.startsWith("port "))
            m_port = line.split(' ').last().trimmed();
    }
}

LoopbackServer::~LoopbackServer()
{
    m_process.closeWriteChannel();
    m_process.waitForFinished();
}

LoopbackServer LoopbackServer::slowPages()
{
    return {"node", {GLOVEBOX_SOURCE_DIR "/tests/support/slow-pages.mjs"}};
}

QByteArray LoopbackServer::policyFor(const QByteArray &host) const
{
    return "extends = 'standard'\nnetwork.map = { '" + host + "' = 'http://127.0.0.1:" + m_port + "' }\n";
}

} // namespace glovebox::test
