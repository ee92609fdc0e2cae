#pragma once

#include "secrets/Secret.h"

namespace glovebox {

/// Replaces texts in a stream, also where one is split between pieces.
class Scrubber {
public:
    void add(const QByteArray &text, const QByteArray &replacement);
    void add(const TextDigest &digest, const QByteArray &replacement) { m_unknown.emplace_back(digest, replacement); }
    bool isEmpty() const { return m_replacements.isEmpty() && m_unknown.isEmpty(); }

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
    qsizetype longestUnknown() const;

    QList<std::pair<QByteArray, QByteArray>> m_replacements;
    /// The start of one of these cannot be told, so a live stream that splits it lets it through.
    QList<std::pair<TextDigest, QByteArray>> m_unknown;
    QByteArray m_held;
};

} // namespace glovebox
