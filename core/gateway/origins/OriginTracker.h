#pragma once

#include "base/Worker.h"
#include "gateway/origins/ReplyText.h"
#include "gateway/origins/Trace.h"

namespace glovebox {

/// Follows text from where one sandbox read it to where it sends it. All of the work is done on one thread, in the
/// order of the calls, so a request is traced against everything that the guest had been given.
class OriginTracker : public std::enable_shared_from_this<OriginTracker> {
public:
    /// A reply on its way to the guest.
    struct Reply {
        TextSource source;
        ReplyText text;
    };

    /// Reads the head. Null if the body has no text. The request's `passwords` now belong to the site.
    std::shared_ptr<Reply> beginReply(TextSource source, const HttpHead &head, const QStringList &passwords = {});
    /// False once no more of it is wanted.
    Task<bool> read(std::shared_ptr<Reply> reply, QByteArray untrusted);
    Task<> readFile(TextSource source, QByteArray content);
    Task<> noteTyped(QString untrusted);
    /// From now on its site has whatever it carries.
    Task<> noteSent(std::shared_ptr<const GuestRequest> request);

    /// False while all that was read is from this site, so that nothing can be carried there.
    bool hasTextForeignTo(const QString &site) const { return m_places.size() > (m_places.contains(site) ? 1 : 0); }
    Task<Trace> trace(std::shared_ptr<const GuestRequest> request, bool mayBeAPages, QString task);

    /// For forks, which begin with what their parent has read.
    Task<Result<>> saveTo(QString file);
    Task<Result<>> loadFrom(QString file);

private:
    template <typename Job>
    Task<std::invoke_result_t<Job &>> run(Job job);
    void notePlace(const QString &site);

    /// Up to two of the sites that were read.
    QStringList m_places;
    quint32 m_serial = 0;
    // The worker's.
    TextMemory m_memory;
    TaskText m_task;
    QString m_userAgent;
    Worker m_worker;
};

} // namespace glovebox
