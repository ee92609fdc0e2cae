#pragma once

#include "base/Result.h"

#include <QHash>
#include <QJsonObject>

namespace glovebox {

/// Checks the decisions that passkeys signed, as the events of one session pass by in order.
class DecisionVerifier {
public:
    void noteApproval(const QJsonObject &untrustedFacts, const QString &pictureHash);

    /// `shown` is empty where the log lacks the card. Returns one of Verification::decisions, without its "seq".
    Result<QJsonObject> check(const QString &sandbox, const QJsonObject &untrustedFacts, const QString &shown,
                              const QString &note);

private:
    /// Of the requests that have no signed decision yet.
    QHash<QString, QString> m_pictureHashes;
};

} // namespace glovebox
