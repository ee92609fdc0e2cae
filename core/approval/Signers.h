#pragma once

#include "policy/Demand.h"

#include <QHash>
#include <QJsonObject>

namespace glovebox {

/// What the log keeps of a decision that a passkey signed. It is empty for any other.
struct DecisionProof {
    QJsonObject signature;
    /// Empty if the log may not hold it.
    QString shownCard;
};

/// One signed yes to a card that demands signers.
struct Endorsement {
    QString person;
    QString note;
    DecisionProof proof;

    QString device() const { return proof.signature["device"].toString(); }
};

/// The devices that are paired now, by id, each with the groups of its person.
using Roster = QHash<QString, QStringList>;

/// Those who have signed a yes to one card.
class Signers {
public:
    /// Fails if it brings the demand no nearer. An earlier yes counts only as far as `roster` still has it.
    Result<> add(const Endorsement &yes, const Demand &demand, const Roster &roster);
    bool meet(const Demand &demand) const;

    /// Every one, oldest first.
    const QList<Endorsement> &all() const { return m_all; }
    /// The people whose yes counts.
    QStringList names() const;

private:
    /// Of those whose yes counts for this group.
    QStringList namesIn(const QString &group) const;

    QList<Endorsement> m_all;
    Roster m_roster;
};

} // namespace glovebox
