#pragma once

#include "base/Async.h"
#include "gateway/ConnectionRecord.h"
#include "gateway/pipeline/GuestRequest.h"
#include "http/Inflater.h"
#include "secrets/Secret.h"

namespace glovebox {

/// Keeps the start of a body for the log, if it is text.
class BodyCopy {
public:
    /// For the body that follows `head`. `begun` is when its exchange did, as an uptime.
    BodyCopy(const HttpHead &head, Milliseconds begun);

    /// Makes a request ask for a reply that this can read.
    static void prepare(HttpHead &request);
    /// With placeholders. If it holds a password, a token or a card number: its fields, with those hidden.
    static std::optional<Body> of(const GuestRequest &request, Milliseconds begun, const QList<Secret> &secrets);

    void add(const QByteArray &piece);
    /// Empty if there was no text. The value of any secret becomes its placeholder.
    std::optional<Body> finish(const QList<Secret> &secrets);

private:
    Body m_body;
    QByteArray m_bytes;
    bool m_isText = false;
    std::optional<Inflater> m_inflater;
};

} // namespace glovebox
