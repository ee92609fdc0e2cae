#pragma once

#include "network/Inflater.h"
#include "network/SecretGuard.h"
#include "network/pages/PageScanner.h"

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
    Result<QByteArray> pass(const QByteArray &piece);
    QByteArray finish() { return m_scrubber.finish(); }

private:
    Scrubber m_scrubber;
    std::optional<LinkSink> m_sink;
    std::optional<PageScanner> m_scanner;
    std::optional<Inflater> m_inflater;
    qint64 m_scanned = 0;
    Scrubber::Hold m_hold = Scrubber::Hold::Always;
};

} // namespace glovebox
