#pragma once

#include "guest/GuestHelper.h"
#include "http/Stream.h"

namespace glovebox {

/// The standard input and output of a program in the guest. It does not survive in a checkpoint.
class GuestProgram : public Stream, public std::enable_shared_from_this<GuestProgram> {
public:
    /// The helper outlives it. Once `vmGone` is cancelled, its number may be another program's, so it is not used
    /// again.
    GuestProgram(GuestHelper *helper, CancelToken vmGone) : m_helper(helper), m_vmGone(std::move(vmGone)) {}

    Task<Result<>> start(QString path);
    /// Drops what has yet to be written.
    Task<> kill();
    /// Once reading has met its end.
    std::optional<int> exitStatus() const { return m_exit; }

    /// Waits only while much is queued, so that small writes travel together.
    Task<Result<>> write(QByteArray bytes) override;
    Task<> finishWriting() override { return kill(); }

protected:
    Task<Result<QByteArray>> receive(Milliseconds timeout) override;

private:
    Task<> sendQueued();
    bool isOver() const { return m_stopped.isCancelled() || m_vmGone.isCancelled(); }

    GuestHelper *m_helper;
    CancelToken m_vmGone;
    CancelToken m_stopped;
    QJsonObject m_process;
    std::optional<int> m_exit;
    QByteArray m_queued;
    bool m_isSending = false;
    Notifier m_sent;
};

} // namespace glovebox
