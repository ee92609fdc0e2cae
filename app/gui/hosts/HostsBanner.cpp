#include "hosts/HostsBanner.h"

#include "engine/EngineLink.h"
#include "widgets/Parts.h"

namespace glovebox {

HostsBanner::HostsBanner(EngineLink &engine, QAction *manage) : Banner("hostsBanner", Shape::Strip), m_engine(engine)
{
    if (manage)
        addButton(pushButton(manage, tr("Hosts…")));
    addCloseButton();
    connect(&engine, &EngineLink::linksChanged, this, &HostsBanner::refresh);
    connect(&engine, &EngineLink::pulseChanged, this, &HostsBanner::refresh);
    refresh();
}

QString HostsBanner::troubleWith(const HostLink &link)
{
    constexpr qsizetype maxProblemLength = 600;
    if (link.pulse().isSilent())
        return tr("The engine on %1 does not answer. What is shown of it may be out of date.").arg(link.host());
    if (link.state() != HostLink::State::Gone)
        return link.warning();
    if (link.problem().isEmpty())
        return tr("The engine on %1 has stopped. This window reconnects when it is back.").arg(link.host());
    return elided(link.problem().simplified(), maxProblemLength) + '\n' +
           (link.keepsTrying()
                ? tr("Nothing there is approved meanwhile. This window keeps trying.")
                : tr("Get `ssh %1` to log in without a question, then choose Connect under Hosts.").arg(link.host()));
}

void HostsBanner::refresh()
{
    QStringList troubles;
    if (m_engine.link({})->pulse().isSilent())
        troubles += tr("The engine does not answer. What is shown may be out of date.");
    for (const QString &host : m_engine.hosts())
        troubles += troubleWith(*m_engine.link(host));
    troubles.removeAll("");
    // Once closed, it comes back only with news.
    if (std::exchange(m_troubles, troubles) == troubles)
        return;
    if (troubles.isEmpty())
        hide();
    else
        say(troubles.join('\n'), Tone::Warning);
}

} // namespace glovebox
