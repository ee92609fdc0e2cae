#pragma once

#include "base/Units.h"
#include "gateway/pages/PageScanner.h"
#include "gateway/pipeline/SecretGuard.h"
#include "http/Inflater.h"

#include <functional>

namespace glovebox {

/// Reads a reply on its way to the guest: takes secrets out, and notes what a page loads.
class ReplyFilter {
public:
    struct LinkSink {
        std::function<void(const QList<PageLink> &)> take;
        /// What was asked for.
        QUrl page;
        /// Its host is one that only a page named, so its own addresses count too.
        bool isPagePart = false;
    };

    /// Without a sink, pages are not read.
    ReplyFilter(Scrubber scrubber, std::optional<LinkSink> sink);

    /// Makes the request ask for a reply that this can read.
    void prepare(HttpHead &request) const;
    /// Fails if a secret could hide in the reply.
    Result<> start(HttpHead &reply);
    bool changesBody() const { return !m_scrubber.isEmpty(); }
    /// Whether pass() may take long for this piece. It can run on a worker, since it leaves the sink alone.
    bool isCostly(const QByteArray &piece) const { return m_inflater || (m_scanner && piece.size() > 16 * KiB); }
    Result<QByteArray> pass(const QByteArray &piece);
    /// Gives the sink what pass() has found.
    void deliverLinks();
    QByteArray finish() { return m_isGrpc ? QByteArray() : m_scrubber.finish(); }
    HttpHeaders scrubbed(HttpHeaders headers) const;

private:
    Result<QByteArray> passGrpc(const QByteArray &piece);

    Scrubber m_scrubber;
    std::optional<LinkSink> m_sink;
    std::optional<PageScanner> m_scanner;
    std::optional<Inflater> m_inflater;
    QList<PageLink> m_links;
    qint64 m_scanned = 0;
    Scrubber::Hold m_hold = Scrubber::Hold::Always;
    bool m_isGrpc = false;
    /// The start of a gRPC message.
    QByteArray m_message;
};

} // namespace glovebox
