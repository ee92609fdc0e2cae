#pragma once

#include "network/GuestRequest.h"
#include "network/Secrets.h"
#include "policy/Decision.h"

namespace glovebox {

/// Replaces texts in a stream, also where one is split between pieces.
class Scrubber {
public:
    void add(const QByteArray &text, const QByteArray &replacement);
    bool isEmpty() const { return m_replacements.isEmpty(); }

    QByteArray scrubWhole(QByteArray bytes) const;
    /// Holds back an end that may be the start of a text. How much that is must not depend on the bytes, or a guest
    /// that can choose how a reply ends could guess a text letter by letter; but a live stream cannot wait.
    enum class Hold { Always, OnlyIfItMayStart };
    QByteArray scrub(const QByteArray &piece, Hold hold = Hold::Always);
    QByteArray finish() { return scrubWhole(std::exchange(m_held, {})); }
    /// For a stream that cannot be changed: whether a text ends in this piece.
    bool detects(const QByteArray &piece);

private:
    qsizetype lengthToHold(const QByteArray &bytes) const;

    QList<std::pair<QByteArray, QByteArray>> m_replacements;
    QByteArray m_held;
};

/// "name:password", if the header's value is Basic authentication.
std::optional<QByteArray> basicCredentials(const QByteArray &header);

inline constexpr auto secretAlarmRule = "secret.misdirected";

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
