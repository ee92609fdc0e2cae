#include "engine/Pulse.h"

namespace glovebox {

Pulse::Pulse()
{
    connect(&m_timer, &QTimer::timeout, this, &Pulse::beat);
}

void Pulse::follow(RpcClient *client)
{
    m_client = client;
    m_timer.start(2s);
}

bool Pulse::isSilent() const
{
    constexpr int maxBeats = 5;
    return m_beatsWaited > maxBeats;
}

void Pulse::beat()
{
    if (!m_client || !m_client->isOpen()) {
        m_timer.stop();
        return;
    }
    setBeatsWaited(m_beatsWaited + 1);
    if (m_beatsWaited == 1)
        whenDone(m_client->call("engine.status"), this, [this](const Result<Message> &) { setBeatsWaited(0); });
}

void Pulse::setBeatsWaited(int beats)
{
    const bool wasSilent = isSilent();
    m_beatsWaited = beats;
    if (isSilent() != wasSilent)
        Q_EMIT changed();
}

} // namespace glovebox
