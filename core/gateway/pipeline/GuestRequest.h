#pragma once

#include "http/HttpHead.h"
#include "policy/Request.h"

namespace glovebox {

/// Why a browser says that it makes a request. The guest can forge this, so it never opens a host by itself.
struct FetchContext {
    /// A page of another site caused it, and it does not replace that page.
    bool isFromOtherSite = false;
    /// The page cannot read the reply: a beacon or a ping.
    bool isBeacon = false;
    /// It changes state, or asks whether it may.
    bool writes = false;
    /// It is for a picture, a style sheet or the like.
    bool loadsPagePart = false;
    /// Its reply will fill a browser's window.
    bool navigates = false;
    /// That of the page that caused it. Empty if it names none.
    QString pageHost;
    /// A page makes it, for its own use.
    bool isPagesRead = false;
};

/// A request from the guest, read far enough to be judged.
struct GuestRequest {
    /// As it will be sent on.
    HttpHead head;
    /// All of the body, or its start.
    QByteArray body;
    bool isWhole = true;
    /// The rest waits for an answer, and not for room.
    bool isStream = false;
    bool keepsAlive = true;
    bool acceptsChunks = true;
    Request facts;
    FetchContext context;

    /// Fails unless the head names the endpoint that the connection was made to, in one way only.
    static Result<GuestRequest> fromHead(HttpHead untrusted, const Endpoint &endpoint, bool isSecure);
    /// Completes `facts` and `context` from `body`, in time that grows with it.
    void readBody();

    /// The same for a request that is sent again. `salt` keeps it from confirming a guess at a password.
    QByteArray fingerprint(const QByteArray &salt) const;
};

} // namespace glovebox
