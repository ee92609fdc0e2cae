#include "secrets/Scrubber.h"

#include <algorithm>

namespace glovebox {

void Scrubber::add(const QByteArray &text, const QByteArray &replacement)
{
    if (m_replacements.contains(std::pair(text, replacement)))
        return;
    m_replacements.emplace_back(text, replacement);
    std::ranges::sort(m_replacements, std::greater(), [](const auto &one) { return one.first.size(); });
}

QByteArray Scrubber::scrubWhole(QByteArray bytes) const
{
    for (const auto &[digest, replacement] : m_unknown) {
        if (const auto text = digest.findIn(bytes))
            bytes.replace(*text, replacement);
    }
    for (const auto &[text, replacement] : m_replacements)
        bytes.replace(text, replacement);
    return bytes;
}

qsizetype Scrubber::lengthToHold(const QByteArray &bytes) const
{
    qsizetype held = 0;
    for (const auto &[text, replacement] : m_replacements) {
        for (qsizetype length = std::min(text.size() - 1, bytes.size()); length > held; --length) {
            if (bytes.endsWith(QByteArrayView(text).first(length)))
                held = length;
        }
    }
    return held;
}

QByteArray Scrubber::scrub(const QByteArray &piece, Hold hold)
{
    const QByteArray bytes = scrubWhole(m_held + piece);
    const qsizetype longest = std::max(m_replacements.value(0).first.size(), longestUnknown());
    m_held = bytes.right(hold == Hold::Always ? longest - 1 : lengthToHold(bytes));
    return bytes.chopped(m_held.size());
}

bool Scrubber::detects(const QByteArray &piece)
{
    const QByteArray bytes = m_held + piece;
    m_held = bytes.right(std::max(lengthToHold(bytes), longestUnknown() - 1));
    return std::ranges::any_of(m_replacements, [&](const auto &one) { return bytes.contains(one.first); }) ||
           std::ranges::any_of(m_unknown, [&](const auto &one) { return one.first.findIn(bytes).has_value(); });
}

qsizetype Scrubber::longestUnknown() const
{
    qsizetype longest = 1;
    for (const auto &[digest, replacement] : m_unknown)
        longest = std::max(longest, digest.size);
    return longest;
}

} // namespace glovebox
