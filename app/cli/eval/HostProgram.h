#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QProcess>

namespace glovebox {

/// How a program ended, here or in the guest.
struct Ending {
    /// Empty if it was killed, or ran out of time.
    std::optional<int> status;
    /// The ends of its streams.
    QByteArray output;
    QByteArray errors;

    void keep(const QByteArray &more, bool isError);
    /// A phrase, such as "ended with status 2: no such file".
    QString describe() const;
};

/// A program of this machine, which ends with this object and with this process.
class HostProgram {
public:
    /// `inherited` is a descriptor that it gets too.
    explicit HostProgram(QStringList words,
                         const QProcessEnvironment &environment = QProcessEnvironment::systemEnvironment(),
                         int inherited = -1);
    ~HostProgram();
    HostProgram(const HostProgram &) = delete;
    HostProgram &operator=(const HostProgram &) = delete;

    /// False if it ends first, or the time does.
    Task<bool> waitForOutput(Milliseconds timeout);
    /// Gives it the input, and waits. It is stopped when the time is up. Fails only if it never started.
    Task<Result<Ending>> finish(Milliseconds timeout, QByteArray input = {});

private:
    Notifier m_changed;
    Ending m_ending;
    QProcess m_process;
};

} // namespace glovebox
