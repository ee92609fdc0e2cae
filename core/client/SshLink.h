#pragma once

#include "base/Async.h"
#include "base/Descriptor.h"
#include "client/SshHost.h"

#include <QJsonObject>
#include <QProcess>

class QLocalSocket;

namespace glovebox {

/// `glovebox relay` on another machine: one ssh process, whose standard input and output are a socket here.
/// All that comes over it is someone else's word.
class SshLink {
public:
    /// Waits for the relay's greeting. NotFound and BadInput are the relay's own errors, never ssh's.
    static Task<Result<std::shared_ptr<SshLink>>> open(SshHost host, QStringList relayArguments);

    /// What a relay prints first. It marks where the output of the host's login scripts ends.
    static QByteArray greetingLine(QJsonObject fields);

    explicit SshLink(SshHost host) : m_host(std::move(host)) {}
    ~SshLink();
    SshLink(const SshLink &) = delete;
    SshLink &operator=(const SshLink &) = delete;

    const QJsonObject &greeting() const { return m_greeting; }
    /// Tells the host's `onNote` if that is not this program's version.
    void compareVersion(const QString &untrusted) const;

    /// The rest of the stream, for as long as this object lives. If ssh then fails, `onNote` is told why.
    std::unique_ptr<QLocalSocket> takeSocket();
    /// Or the rest of the stream piece by piece; empty at its end.
    Task<Result<QByteArray>> readSome(Milliseconds timeout);

    // Once the stream has ended:
    /// The remote command's exit status, or the failure of ssh itself.
    Result<int> exitStatus() const;
    /// The last of the standard error of both, safe to show.
    QString complaints() const;

private:
    Result<> start(const QStringList &relayArguments);
    void noteEnd();
    Task<Result<QByteArray>> receive(qsizetype most, int flags, Milliseconds timeout);
    Task<Result<>> readGreeting();
    Result<> acceptGreeting(const QByteArray &untrusted);
    Failure explainSilence() const;

    SshHost m_host;
    QProcess m_ssh;
    Descriptor m_nearEnd;
    /// Kept open until ssh has exited, so that its last words are here when the stream ends.
    Descriptor m_farEnd;
    QByteArray m_complaints;
    QJsonObject m_greeting;
};

/// Whether ssh failed over a key or a login, where trying again cannot help and may get this machine locked out.
bool isLoginProblem(const Error &error);

} // namespace glovebox
