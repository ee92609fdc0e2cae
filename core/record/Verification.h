#pragma once

#include "base/Result.h"
#include "record/Chain.h"

#include <atomic>

namespace glovebox {

struct Verification {
    enum class State {
        /// Whole, and signed to its end.
        Intact,
        /// Signed as far as it goes, but never closed: it still runs, or its engine died.
        Unfinished,
        /// Of format 1, which has no signature.
        Unsigned,
        Altered,
    };

    State state = State::Altered;
    /// The first few, each a sentence that says where.
    QStringList problems;
    /// The first event that a problem concerns, or 0.
    qint64 seq = 0;
    /// Its `signer` is empty unless the signature is good. Whether the signer deserves trust is another question.
    Head head;
    /// The id that the session gives itself.
    QString id;
    /// The format that it was converted from, if any. Its signer then only vouches for the conversion.
    QString importedFrom;
    /// The facts of each `redacted` event.
    QList<QJsonObject> redactions;
    /// Those that a passkey signed: "seq", "request", "state", "person", "device", "card_checked" and, if so,
    /// "headline".
    QList<QJsonObject> decisions;

    bool isSound() const { return state == State::Intact || state == State::Unfinished; }
    /// "intact", "unfinished", "unsigned" or "altered".
    QString stateName() const;
};

/// Reads the whole file, which may still be growing. An error means that it is no session that this version can open.
/// Once another thread sets `stop`, it gives up at the next row, and fails as Cancelled.
Result<Verification> verifySession(const QString &path, const std::atomic_bool &stop = false);

} // namespace glovebox
