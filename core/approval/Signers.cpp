#include "approval/Signers.h"

#include <algorithm>

namespace glovebox {

Result<> Signers::add(const Endorsement &yes, const Demand &demand, const Roster &roster)
{
    m_roster = roster;
    Signers after = *this;
    after.m_all += yes;
    const auto isHelped = [&](const Quorum &quorum) {
        const qsizetype before = namesIn(quorum.group).size();
        return before < quorum.people && after.namesIn(quorum.group).size() > before;
    };
    if (std::ranges::any_of(demand.quorums(), isHelped)) {
        m_all += yes;
        return {};
    }
    if (names().contains(yes.person, Qt::CaseInsensitive))
        return failure(ErrorKind::Refused, "%1 has approved this already. It needs %2.", yes.person, demand.describe());
    return failure(ErrorKind::Refused, "%1 cannot approve this. It needs %2.", yes.person, demand.describe());
}

bool Signers::meet(const Demand &demand) const
{
    return std::ranges::all_of(demand.quorums(),
                               [this](const Quorum &quorum) { return namesIn(quorum.group).size() >= quorum.people; });
}

QStringList Signers::names() const
{
    return namesIn({});
}

QStringList Signers::namesIn(const QString &group) const
{
    QStringList people;
    for (const Endorsement &yes : m_all) {
        const bool counts =
            m_roster.contains(yes.device()) && (group.isEmpty() || m_roster.value(yes.device()).contains(group));
        if (counts && !people.contains(yes.person, Qt::CaseInsensitive))
            people += yes.person;
    }
    return people;
}

} // namespace glovebox
