#pragma once

#include "System.h"

namespace glovebox::helper {

/// Keeps the start and the end of a stream of any length.
class BoundedOutput {
public:
    explicit BoundedOutput(size_t limit = 32 * kibibyte) : m_limit(limit) {}

    void append(std::string_view bytes);

    /// At most the limit in bytes. If the middle was left out, a line there says how much.
    std::string text() const;
    size_t total() const { return m_total; }
    bool isTruncated() const { return m_total > m_limit; }

private:
    size_t m_limit;
    size_t m_total = 0;
    std::string m_head;
    std::string m_tail;
};

} // namespace glovebox::helper
