#pragma once

#include "policy/Host.h"

#include <QMultiHash>
#include <QSet>

namespace glovebox {

/// Where one guest's effects may leave without the gateway seeing what they are.
class BlindSpots {
public:
    /// The host has had a tunnel, a WebSocket or a body that could not be read, or one of its pages has sent one.
    void add(const QString &host);
    /// A click on the page may go to the frame.
    void addFrame(const QString &pageHost, const QString &frameHost);
    /// Any page may be using a tunnel that is open.
    void countOpenTunnel(int change) { m_openTunnels += change; }

    /// `host` is that of the page on the screen, and empty if unknown.
    bool covers(const QString &host) const;

private:
    QSet<QString> m_sites;
    QMultiHash<QString, QString> m_framedSites;
    int m_openTunnels = 0;
    bool m_hasOverflowed = false;
};

} // namespace glovebox
