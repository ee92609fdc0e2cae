#pragma once

#include <QProcess>

namespace glovebox::test {

/// A program that serves on loopback, prints "port N", and ends with its standard input.
class LoopbackServer {
public:
    LoopbackServer(const QString &program, const QStringList &arguments);
    ~LoopbackServer();
    LoopbackServer(const LoopbackServer &) = delete;
    LoopbackServer &operator=(const LoopbackServer &) = delete;

    /// tests/support/slow-pages.mjs.
    static LoopbackServer slowPages();

    QString url() const { return "http://127.0.0.1:" + m_port; }
    /// The `standard` policy, with this server as the site `host`.
    QByteArray policyFor(const QByteArray &host) const;

private:
    QProcess m_process;
    QByteArray m_port;
};

} // namespace glovebox::test
