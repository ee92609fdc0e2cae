#pragma once

#include <QByteArray>

#include <optional>

namespace glovebox {

/// A URL or a request's target, split and nothing else. QUrl repairs or refuses what a server would take, so what it
/// gave to the rules would not be what is sent.
struct Url {
    /// In lower case. Empty for a target, like `authority`.
    QByteArray scheme;
    QByteArray authority;
    QByteArray path;
    /// With its question mark.
    QByteArray query;

    /// Empty unless it starts with "SCHEME://".
    static std::optional<Url> parse(const QByteArray &untrusted);
    static Url ofTarget(const QByteArray &untrusted);

    QByteArray target() const { return path + query; }
    /// Resolves "." and ".." in the path, however they are escaped.
    Url withoutDotSegments() const;
};

} // namespace glovebox
