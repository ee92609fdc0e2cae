#pragma once

#include <QByteArray>

#include <algorithm>
#include <array>

namespace glovebox {

// A binary arithmetic coder. RangeEncoder::code() writes the bit that it is given, and RangeDecoder::code() ignores it
// and reads one, so that one function describes both directions. Any change here changes the session format.

/// How likely a kind of bit is to be set. It learns quickly at first, and then settles.
class Odds {
public:
    /// Of 65,536, and never 0 or all.
    quint32 chance() const { return m_chance; }

    void learn(bool bit)
    {
        constexpr int slowestShift = 6;
        const int shift = 1 + m_seen / 2;
        m_chance += bit ? (0xffff - m_chance) >> shift : -(m_chance >> shift);
        m_seen += shift < slowestShift ? 1 : 0;
    }

private:
    quint16 m_chance = 0x8000;
    quint16 m_seen = 0;
};

/// The interval that the bits so far have left.
struct CodeRange {
    quint32 low = 0;
    quint32 high = 0xffffffff;

    /// A set bit takes the part up to here.
    quint32 split(Odds odds) const { return low + quint32(quint64(high - low) * odds.chance() >> 16); }
    bool isTopByteKnown() const { return (low ^ high) >> 24 == 0; }

    void narrow(quint32 middle, bool bit)
    {
        high = bit ? middle : high;
        low = bit ? low : middle + 1;
    }

    void dropTopByte()
    {
        low <<= 8;
        high = high << 8 | 0xff;
    }
};

class RangeEncoder {
public:
    static constexpr bool writes = true;

    [[gnu::always_inline]] bool code(Odds &odds, bool bit)
    {
        m_range.narrow(m_range.split(odds), bit);
        odds.learn(bit);
        for (; m_range.isTopByteKnown(); m_range.dropTopByte())
            m_bytes += static_cast<char>(m_range.low >> 24);
        return bit;
    }

    QByteArray finish()
    {
        for (int shift = 24; shift >= 0; shift -= 8)
            m_bytes += static_cast<char>(m_range.low >> shift);
        return m_bytes;
    }

private:
    CodeRange m_range;
    QByteArray m_bytes;
};

/// Any bytes decode to some bits. Past their end it reads zeros.
class RangeDecoder {
public:
    static constexpr bool writes = false;

    explicit RangeDecoder(QByteArrayView bytes) : m_bytes(bytes)
    {
        for (size_t count = 0; count < sizeof m_value; ++count)
            takeByte();
    }

    [[gnu::always_inline]] bool code(Odds &odds, bool /*unknown*/)
    {
        const quint32 middle = m_range.split(odds);
        const bool bit = m_value <= middle;
        m_range.narrow(middle, bit);
        odds.learn(bit);
        for (; m_range.isTopByteKnown(); m_range.dropTopByte())
            takeByte();
        return bit;
    }

    /// Negative once it has read past the end. What an encoder wrote ends at 0.
    qsizetype bytesLeft() const { return m_bytes.size() - m_taken; }

private:
    void takeByte()
    {
        m_value = m_value << 8 | (bytesLeft() > 0 ? static_cast<uchar>(m_bytes[m_taken]) : 0);
        ++m_taken;
    }

    CodeRange m_range;
    QByteArrayView m_bytes;
    qsizetype m_taken = 0;
    quint32 m_value = 0;
};

/// The odds of each bit of a byte, given the higher ones.
using ByteOdds = std::array<Odds, 256>;

/// Of `value`, only the low byte counts.
template <typename Coder>
quint32 codeByte(Coder &coder, ByteOdds &odds, quint32 value)
{
    quint32 node = 1;
    for (int bit = 7; bit >= 0; --bit)
        node = node << 1 | quint32(coder.code(odds[node], (value >> bit & 1) != 0));
    return node & 0xff;
}

} // namespace glovebox
