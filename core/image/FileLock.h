#pragma once

#include "base/Result.h"

#include <memory>

namespace glovebox {

/// A lock between processes, and within one, that ends with its holder however the holder ends.
class FileLock {
public:
    enum class Mode { Shared, Exclusive };

    /// On a file or folder that exists. Refused, at once, if another holder is in the way.
    static Result<std::shared_ptr<FileLock>> tryAcquire(const QString &path, Mode mode);

    explicit FileLock(int descriptor) : m_descriptor(descriptor) {}
    ~FileLock();
    FileLock(const FileLock &) = delete;
    FileLock &operator=(const FileLock &) = delete;

    /// A child process that inherits this holds the lock too.
    int descriptor() const { return m_descriptor; }

private:
    int m_descriptor;
};

} // namespace glovebox
