#include "http/Inflater.h"

#include "base/Units.h"

#define ZLIB_CONST
#include <zlib.h>

namespace glovebox {

Inflater::Inflater() : m_stream(std::make_unique<z_stream>())
{
    constexpr int eitherHeader = 32;
    inflateInit2(m_stream.get(), MAX_WBITS + eitherHeader);
}

Inflater::~Inflater()
{
    inflateEnd(m_stream.get());
}

Result<QByteArray> Inflater::unpack(const QByteArray &untrusted)
{
    constexpr uInt step = 64 * KiB;
    constexpr qsizetype largestPiece = 8 * MiB;
    m_stream->next_in = reinterpret_cast<const Bytef *>(untrusted.constData());
    m_stream->avail_in = static_cast<uInt>(untrusted.size());
    QByteArray plain;
    do {
        plain.resize(plain.size() + step);
        m_stream->next_out = reinterpret_cast<Bytef *>(plain.end() - step);
        m_stream->avail_out = step;
        const int state = inflate(m_stream.get(), Z_NO_FLUSH);
        plain.chop(m_stream->avail_out);
        if (state == Z_STREAM_END)
            inflateReset(m_stream.get());
        else if (state != Z_OK && state != Z_BUF_ERROR)
            return badInput("The reply's compression is damaged.");
        if (plain.size() > largestPiece)
            return badInput("The reply unpacks to too much.");
    } while (m_stream->avail_in > 0 || m_stream->avail_out == 0);
    return plain;
}

} // namespace glovebox
