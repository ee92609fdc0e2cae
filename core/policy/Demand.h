#pragma once

#include "base/Result.h"

#include <QStringList>

namespace glovebox {

/// So many different people have to sign.
struct Quorum {
    /// Empty for anyone with a paired device.
    QString group;
    int people = 1;

    /// Such as `two people of the group "finance"`.
    QString describe() const;
    bool operator==(const Quorum &) const = default;
};

/// Who has to approve: every one of some quorums. Without any, whoever can reach the engine may.
class Demand {
public:
    Demand() = default;
    explicit Demand(Quorum quorum) : m_quorums{std::move(quorum)} {}

    bool isEmpty() const { return m_quorums.isEmpty(); }
    /// One for each group.
    const QList<Quorum> &quorums() const { return m_quorums; }
    Demand joinedWith(const Demand &other) const;
    /// Empty if it is.
    QString describe() const;
    bool operator==(const Demand &) const = default;

private:
    QList<Quorum> m_quorums;
};

/// In lower case.
Result<QString> parseGroupName(const QString &text);

} // namespace glovebox
