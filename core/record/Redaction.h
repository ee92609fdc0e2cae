#pragma once

#include "record/Event.h"
#include "record/SigningKey.h"
#include "vault/Boxes.h"

#include <QRect>

namespace glovebox {

/// From one moment to another, both included.
struct Stretch {
    Moment from = 0;
    Moment to = 0;

    bool contains(Moment moment) const { return moment >= from && moment <= to; }
};

/// What to remove from a session.
struct Redaction {
    QStringList texts;
    /// In the screen's pixels, for the whole session.
    QList<QRect> regions;
    QList<Stretch> stretches;
    /// The vault's, to find where a text was typed that is sealed as a password.
    std::optional<KeyPair> keys;
};

/// How many of each were changed.
struct Redacted {
    qint64 events = 0;
    qint64 pictures = 0;
    qint64 frames = 0;
};

/// Writes a new session file at `destination`, with fresh salts and a chain of its own, signed with `key`. Its last
/// event says that it is a redacted copy, and who had signed the original. Refuses an original that was altered, and a
/// text that is nowhere in it. Blocks, for as long as it takes to read the screens if there are texts to remove.
Result<Redacted> redactSession(const QString &session, const QString &destination, const Redaction &redaction,
                               const SigningKey &key);

} // namespace glovebox
