#pragma once

#include "passkey/Passkey.h"

namespace glovebox {

/// What a person signs. docs/reference/session-format.md has its form, which resources/web/passkey.mjs also builds.
struct Statement {
    QString sandbox;
    QString request;
    /// "approved" or "denied".
    QString state;
    /// From digestOf(). The card in it has a salt, so without the card it confirms no guess.
    QString digest;

    static QString digestOf(const QString &shownCard, const QString &note);
    QByteArray challenge() const;
};

/// Checks that the device's passkey signed it, and returns the `signature` of the log's `decision` event.
Result<QJsonObject> signatureForLog(const Statement &statement, const QJsonObject &device,
                                    const QJsonObject &untrustedAssertion);

/// What the signer of such an event said. A yes that was not yet enough left its request "pending".
QString signedStateIn(const QJsonObject &untrustedFacts);

/// Checks the facts of such an event in the session of `sandbox`.
Result<> checkLoggedSignature(const QString &sandbox, const QJsonObject &untrustedFacts);

} // namespace glovebox
