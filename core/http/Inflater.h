#pragma once

#include "base/Result.h"

#include <memory>

struct z_stream_s;

namespace glovebox {

/// Unpacks gzip or zlib data piece by piece.
class Inflater {
public:
    Inflater();
    ~Inflater();

    /// Fails if this one piece unpacks to an unreasonable size.
    Result<QByteArray> unpack(const QByteArray &untrusted);

private:
    std::unique_ptr<z_stream_s> m_stream;
};

} // namespace glovebox
