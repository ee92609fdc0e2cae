#include "BoundedOutput.h"

#include <algorithm>

namespace glovebox::helper {

void BoundedOutput::append(std::string_view bytes)
{
    m_total += bytes.size();
    const size_t forHead = std::min(bytes.size(), m_limit / 2 - m_head.size());
    m_head += bytes.substr(0, forHead);
    m_tail += bytes.substr(forHead);
    if (const size_t room = m_limit - m_limit / 2; m_tail.size() > room)
        m_tail.erase(0, m_tail.size() - room);
}

std::string BoundedOutput::text() const
{
    if (!isTruncated())
        return m_head + m_tail;

    constexpr size_t roomForMarker = 32; // On each side.
    const auto continuesCharacter = [](char byte) { return (byte & 0xc0) == 0x80; };
    size_t headEnd = m_head.size() - roomForMarker;
    size_t tailStart = roomForMarker;
    for (int step = 0; step < 3; ++step) {
        headEnd -= continuesCharacter(m_head[headEnd]) ? 1 : 0;
        tailStart += continuesCharacter(m_tail[tailStart]) ? 1 : 0;
    }
    const size_t leftOut = m_total - headEnd - (m_tail.size() - tailStart);
    return m_head.substr(0, headEnd) + "\n[... " + std::to_string(leftOut) + " bytes left out ...]\n" +
           m_tail.substr(tailStart);
}

} // namespace glovebox::helper
