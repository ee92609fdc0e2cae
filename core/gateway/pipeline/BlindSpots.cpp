#include "gateway/pipeline/BlindSpots.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype maxSites = 10'000;

} // namespace

void BlindSpots::add(const QString &host)
{
    if (m_sites.size() >= maxSites)
        m_hasOverflowed = true;
    else if (!host.isEmpty())
        m_sites += siteOf(host);
}

void BlindSpots::addFrame(const QString &pageHost, const QString &frameHost)
{
    if (m_framedSites.size() >= maxSites)
        m_hasOverflowed = true;
    else if (!pageHost.isEmpty() && !m_framedSites.contains(siteOf(pageHost), siteOf(frameHost)))
        m_framedSites.insert(siteOf(pageHost), siteOf(frameHost));
}

bool BlindSpots::covers(const QString &host) const
{
    if (m_openTunnels > 0 || m_hasOverflowed)
        return true;
    if (host.isEmpty())
        return !m_sites.isEmpty();
    const auto isBlind = [this](const QString &site) { return m_sites.contains(site); };
    return isBlind(siteOf(host)) || std::ranges::any_of(m_framedSites.values(siteOf(host)), isBlind);
}

} // namespace glovebox
