#pragma once

#include "BoundedOutput.h"

#include <memory>

namespace glovebox::helper {

/// A pipe that is always being read, for as long as anything can write to it, so that no writer ever blocks on it.
class OutputCollector {
public:
    OutputCollector();

    /// The end to give to a child. It closes with this object.
    int writer() const { return m_writer.get(); }

    /// How much has been read since the last take().
    size_t size() const;
    /// All that was written since the last take().
    BoundedOutput take() const;

private:
    struct Shared;
    std::shared_ptr<Shared> m_shared;
    Fd m_writer;
};

} // namespace glovebox::helper
