#include "engine/Spares.h"

namespace glovebox {

Spares::Spares(Maker maker) : m_maker(std::move(maker))
{
    m_expiry.setSingleShot(true);
    m_expiry.setInterval(30min);
    QObject::connect(&m_expiry, &QTimer::timeout, &m_expiry, [this] { detach(drop({})); });
}

std::shared_ptr<SandboxHandle> Spares::take(const VmKind &kind)
{
    m_ready.removeIf([](const auto &spare) { return spare->ending().has_value(); });
    const auto found =
        std::ranges::find_if(m_ready, [&kind](const auto &spare) { return spare->identity.kind == kind; });
    return found == m_ready.end() ? nullptr : m_ready.takeAt(found - m_ready.begin());
}

void Spares::restock(const VmKind &kind, int count)
{
    constexpr qsizetype maxKinds = 3;
    m_expiry.start();
    m_wanted.removeOne(kind);
    m_wanted.prepend(kind);
    m_wanted.resize(count == 0 ? 0 : std::min(m_wanted.size(), maxKinds));
    m_countOfEach = count;
    if (!m_isFilling && (count > 0 || !m_ready.isEmpty()))
        detach(fill());
}

Task<> Spares::drop(QString templateName)
{
    m_wanted.removeIf([&](const VmKind &kind) { return templateName.isEmpty() || kind.templateName == templateName; });
    m_stopFilling.cancel();
    co_await m_filled.waitUntil([this] { return !m_isFilling; });
    m_stopFilling = {};
    while (const auto spare = takeSurplus())
        co_await spare->kill({});
}

Task<> Spares::fill()
{
    // The sandbox that has just started has the host to itself for its first steps.
    constexpr Milliseconds headStart = 1s;
    const CancelToken stop = m_stopFilling;
    m_isFilling = true;
    co_await sleepFor(headStart, stop);
    while (!stop.isCancelled()) {
        while (const auto surplus = takeSurplus())
            co_await surplus->kill({});
        const auto lacking =
            std::ranges::find_if(m_wanted, [this](const VmKind &kind) { return countOf(kind) < m_countOfEach; });
        if (lacking == m_wanted.end())
            break;
        const auto spare = co_await m_maker(*lacking, stop);
        if (!spare)
            break;
        m_ready += spare;
    }
    m_isFilling = false;
    m_filled.notify();
}

qsizetype Spares::countOf(const VmKind &kind) const
{
    return std::ranges::count_if(m_ready, [&kind](const auto &spare) { return spare->identity.kind == kind; });
}

std::shared_ptr<SandboxHandle> Spares::takeSurplus()
{
    for (qsizetype index = 0; index < m_ready.size(); ++index) {
        if (const VmKind &kind = m_ready[index]->identity.kind;
            !m_wanted.contains(kind) || countOf(kind) > m_countOfEach)
            return m_ready.takeAt(index);
    }
    return nullptr;
}

} // namespace glovebox
