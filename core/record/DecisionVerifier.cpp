#include "record/DecisionVerifier.h"

#include "base/Json.h"
#include "passkey/SignedDecision.h"

namespace glovebox {

namespace {

constexpr qsizetype maxClaimedLength = 100;

} // namespace

void DecisionVerifier::noteApproval(const QJsonObject &untrustedFacts, const QString &pictureHash)
{
    m_pictureHashes[untrustedFacts["request"].toString().left(maxClaimedLength)] = pictureHash.left(maxClaimedLength);
}

Result<QJsonObject> DecisionVerifier::check(const QString &sandbox, const QJsonObject &untrustedFacts,
                                            const QString &shown, const QString &note)
{
    constexpr qsizetype maxHeadlineLength = 300;
    GB_TRY(checkLoggedSignature(sandbox, untrustedFacts));
    const QString request = untrustedFacts["request"].toString();
    if (!m_pictureHashes.contains(request))
        return failure("It answers no request that was open.");
    const bool settles = untrustedFacts["state"] != "pending";
    const QString pictureHash = settles ? m_pictureHashes.take(request) : m_pictureHashes.value(request);
    const QJsonObject signature = untrustedFacts["signature"].toObject();
    QJsonObject decision{{"request", request},
                         {"state", elided(signedStateIn(untrustedFacts), maxClaimedLength)},
                         {"settles", settles},
                         {"person", elided(untrustedFacts["person"].toString(), maxClaimedLength)},
                         {"device", signature["device"]},
                         {"card_checked", !shown.isEmpty()}};
    if (shown.isEmpty())
        return decision;
    if (signature["digest"] != Statement::digestOf(shown, note))
        return failure("The card or the note is not the one that was signed.");
    GB_LET(const QJsonObject card, parseJsonObject(shown.toUtf8()));
    if (card["picture"] != pictureHash)
        return failure("The request's screenshot is not the one that was signed.");
    decision["headline"] = elided(card["headline"].toString(), maxHeadlineLength);
    return decision;
}

} // namespace glovebox
