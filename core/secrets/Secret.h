#pragma once

#include "base/Async.h"
#include "policy/HostPattern.h"

#include <QDateTime>
#include <QJsonObject>

namespace glovebox {

/// Recognises a text without holding it.
struct TextDigest {
    qsizetype size = 0;
    quint16 rollingHash = 0;
    QByteArray salt;
    QByteArray hash;

    static TextDigest of(const QByteArray &text, const QByteArray &salt);
    /// The text, if it is among these bytes.
    std::optional<QByteArray> findIn(const QByteArray &bytes) const;
};

/// A value that the guest knows only by its placeholder. One without hosts is a canary: it may go nowhere.
struct Secret {
    QString name;
    QByteArray placeholder;
    /// Empty while the store is locked, and in the process of a sandbox that was not given it.
    QByteArray value;
    HostList hosts;
    /// Never, if invalid.
    QDateTime expires;
    /// The same moment as an uptime, which setting the date does not move.
    Milliseconds deadline = noTimeout;
    /// To the sandbox that asks.
    bool isGiven = true;
    /// What such a process has in place of the value: one for each of its spellings, the plain one first.
    QList<TextDigest> digests;

    bool isFor(const Endpoint &endpoint) const;
    bool hasExpired() const;
    /// Whether the value can be looked for in any text. A PIN would be found everywhere, and replacing it there would
    /// show what it is.
    bool isDistinctive() const;
    /// Without the value.
    QJsonObject describe() const;

    /// The ways in which a server commonly repeats the value, the plain one first.
    QByteArrayList spellings() const;
    QByteArray valueInJson() const;
    /// Whether the value is distinctive, and among these bytes.
    bool isIn(const QByteArray &bytes) const;

    // As it goes to a sandbox's process.
    QJsonObject pack() const;
    static Secret unpack(const QJsonObject &json);
};

} // namespace glovebox
