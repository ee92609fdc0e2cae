#include "passkey/SignedDecision.h"

#include "base/Ids.h"

namespace glovebox {

QString Statement::digestOf(const QString &shownCard, const QString &note)
{
    return sha256(shownCard.toUtf8() + '\n' + note.toUtf8()).toHex();
}

QByteArray Statement::challenge() const
{
    return sha256(formatted("glovebox decision 1 %1 %2 %3 %4", sandbox, request, state, digest).toUtf8());
}

Result<QJsonObject> signatureForLog(const Statement &statement, const QJsonObject &device,
                                    const QJsonObject &untrustedAssertion)
{
    GB_LET(const Passkey passkey, Passkey::fromJson(device));
    GB_TRY(passkey.check(untrustedAssertion, statement.challenge()));
    QJsonObject logged{
        {"device", passkey.id()}, {"key", device["key"]}, {"origin", passkey.origin}, {"digest", statement.digest}};
    for (const char *name : {"authenticator_data", "client_data", "signature"})
        logged[name] = untrustedAssertion[name];
    return logged;
}

QString signedStateIn(const QJsonObject &untrustedFacts)
{
    return untrustedFacts["state"] == "pending" ? "approved" : untrustedFacts["state"].toString();
}

Result<> checkLoggedSignature(const QString &sandbox, const QJsonObject &untrustedFacts)
{
    const QJsonObject logged = untrustedFacts["signature"].toObject();
    const Statement statement{sandbox, untrustedFacts["request"].toString(), signedStateIn(untrustedFacts),
                              logged["digest"].toString()};
    GB_LET(const Passkey passkey, Passkey::fromJson(logged));
    if (logged["device"] != passkey.id())
        return failure(ErrorKind::Refused, "It names another device than its key's.");
    return passkey.check(logged, statement.challenge());
}

} // namespace glovebox
