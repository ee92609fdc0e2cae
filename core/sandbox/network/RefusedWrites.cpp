#include "sandbox/network/RefusedWrites.h"

#include "base/Clock.h"
#include "base/Ids.h"

#include <algorithm>

namespace glovebox {

void RefusedWrites::add(const Endpoint &endpoint, const Write &write)
{
    constexpr qsizetype maxListed = 100;
    const auto isSame = [&](const Entry &entry) {
        return entry.endpoint == endpoint && entry.write.shape == write.shape;
    };
    const qsizetype index = std::ranges::find_if(m_entries, isSame) - m_entries.begin();
    m_entries.prepend(index < m_entries.size() ? m_entries.takeAt(index) : Entry{"w-" + randomId(6), endpoint});
    m_entries.resize(std::min(m_entries.size(), maxListed));
    Entry &entry = m_entries.first();
    entry.write = write;
    entry.time = timestampNow();
    ++entry.count;
}

Result<RefusedWrites::Entry> RefusedWrites::take(const QString &id)
{
    const qsizetype index = std::ranges::find(m_entries, id, &Entry::id) - m_entries.begin();
    if (index == m_entries.size())
        return failure(ErrorKind::NotFound, "There is no refused write %1. `glovebox network refused` lists them.",
                       inQuotes(id));
    return m_entries.takeAt(index);
}

QJsonArray RefusedWrites::toJson() const
{
    QJsonArray list;
    for (const Entry &entry : m_entries) {
        list += QJsonObject{{"id", entry.id},
                            {"host", entry.endpoint.host},
                            {"shape", entry.write.shape},
                            {"headline", entry.write.headline},
                            {"count", entry.count},
                            {"time", entry.time},
                            {"offer", entry.write.hasAction ? "shape" : "trust"}};
    }
    return list;
}

} // namespace glovebox
