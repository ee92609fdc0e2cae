#pragma once

#include "http/HttpHead.h"

namespace glovebox {

/// Whether a bot defence answered in the site's place. Such a one compares the TLS handshake with the browser's name,
/// so it may never pass what the gateway inspects.
inline bool isBotCheck(const HttpHead &reply)
{
    return reply.value("cf-mitigated") == "challenge" || reply.value("x-vercel-mitigated") == "challenge" ||
           reply.has("x-amzn-waf-action") || (reply.status == 403 && reply.has("x-datadome"));
}

} // namespace glovebox
