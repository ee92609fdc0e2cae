#include "policy/Demand.h"

#include "base/Text.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

QString Quorum::describe() const
{
    const QString count = people == 1 ? "one person" : people == 2 ? "two people" : formatted("%1 people", people);
    return group.isEmpty() ? count : formatted("%1 of the group \"%2\"", count, group);
}

Demand Demand::joinedWith(const Demand &other) const
{
    Demand joined = *this;
    for (const Quorum &quorum : other.m_quorums) {
        const auto same = std::ranges::find(joined.m_quorums, quorum.group, &Quorum::group);
        if (same == joined.m_quorums.end())
            joined.m_quorums += quorum;
        else
            same->people = std::max(same->people, quorum.people);
    }
    // Else a yes from outside the group would seem to help.
    const QList<Quorum> all = joined.m_quorums;
    joined.m_quorums.removeIf([&all](const Quorum &quorum) {
        const auto impliesIt = [&quorum](const Quorum &one) {
            return !one.group.isEmpty() && one.people >= quorum.people;
        };
        return quorum.group.isEmpty() && std::ranges::any_of(all, impliesIt);
    });
    return joined;
}

QString Demand::describe() const
{
    QStringList parts;
    std::ranges::transform(m_quorums, std::back_inserter(parts), &Quorum::describe);
    return parts.join(" and ");
}

Result<QString> parseGroupName(const QString &text)
{
    static const QRegularExpression form(R"(\A[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}\z)");
    QString name = text.trimmed().normalized(QString::NormalizationForm_KC).toLower();
    if (!name.contains(form) || visibleText(name) != name)
        return badInput("%1 cannot name a group. Use up to 64 letters, digits, \"-\" and \"_\".", inQuotes(text));
    return name;
}

} // namespace glovebox
