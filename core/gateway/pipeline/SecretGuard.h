#pragma once

#include "gateway/pipeline/GuestRequest.h"
#include "policy/Decision.h"
#include "secrets/Scrubber.h"

namespace glovebox {

/// "name:password", if the header's value is Basic authentication.
std::optional<QByteArray> basicCredentials(const QByteArray &header);

/// Applies the secrets to one exchange with one endpoint.
class SecretGuard {
public:
    /// `isProtected`: the way to the server is TLS, or one that the operator mapped.
    SecretGuard(QList<Secret> secrets, Endpoint endpoint, bool isProtected);

    /// A denial if a placeholder in the host's name or the request may not go there.
    std::optional<Decision> checkHost() const;
    std::optional<Decision> check(const GuestRequest &request) const;
    /// Detects the placeholders that belong elsewhere.
    Scrubber foreignPlaceholders() const;

    /// Puts the values into the path, the query, the headers, and a form, multipart, JSON or XML body. Returns the
    /// names of those used.
    QStringList reveal(GuestRequest &request);
    /// Turns this endpoint's values back into placeholders.
    const Scrubber &replyScrubber() const { return m_replyScrubber; }

private:
    std::optional<Decision> checkText(const QByteArray &text) const;
    void keepOutOfReply(const Secret &secret);

    QList<Secret> m_secrets;
    Endpoint m_endpoint;
    bool m_isProtected;
    Scrubber m_replyScrubber;
};

} // namespace glovebox
