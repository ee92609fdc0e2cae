#pragma once

#include "api/Http.h"

#include <memory>

namespace glovebox {

/// Reads one HTTP/1.1 request, within the limits of Http.h.
class HttpParser {
public:
    enum class Progress { NeedsMore, HeadersDone, Done };

    HttpParser();
    ~HttpParser();

    /// Takes what it can from the start of `untrusted`. Stops once at HeadersDone. The error is the response to send.
    tl::expected<Progress, AgentResponse> read(QByteArray &untrusted);

    const AgentRequest &request() const { return m_request; }

private:
    struct Beast;
    std::unique_ptr<Beast> m_beast;
    AgentRequest m_request;
};

QByteArray reasonPhrase(int status);

} // namespace glovebox
