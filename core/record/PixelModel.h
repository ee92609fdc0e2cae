#pragma once

#include "record/RangeCoder.h"

#include <QRgb>

#include <cstdlib>
#include <span>

namespace glovebox {

/// Codes a pixel by what followed the same neighbours before, so that a letter or an icon costs little once it has been
/// seen. Any change here changes the session format.
class PixelModel {
public:
    /// How far its neighbours reach: upwards, and to each side.
    static constexpr int reach = 3;

    /// Where a pixel is: `[0]` points at it, and `[n]` at the one n rows above.
    using Place = std::array<const QRgb *, reach + 1>;

    /// Returns the pixel, which is opaque.
    template <typename Coder>
    [[gnu::always_inline]] QRgb code(Coder &coder, const Place &at)
    {
        const QRgb pixel = Coder::writes ? at[0][0] : 0;
        const QRgb left = at[0][-1];
        const QRgb above = at[1][0];
        const quint64 key =
            keyOf(std::array{pairAt(at[3] - 1), pairAt(at[2] - 2), pairAt(at[2]), pairAt(at[1] - 2), pairAt(at[1]),
                             pairAt(at[1] + 2), quint64(at[0][-3]), quint64(at[0][-2]), quint64(left)});
        Memory &far = m_far.find(key);
        const QRgb guess = far.pixel();
        // Most pixels end here, and touch no other memory.
        if (far.trust > 0) {
            const quint32 situation =
                far.trust | quint32(guess == left) << 2 | quint32(guess == above) << 3 | (m_misses & 15) << 4;
            if (coder.code(m_isFarGuess[situation], pixel == guess)) {
                m_misses <<= 1;
                far.learn(guess);
                return guess;
            }
        }
        const QRgb found = codeSurprise(coder, at, guess);
        m_misses = m_misses << 1 | 1;
        far.learn(found);
        return found;
    }

    /// How many pixels the first guess has missed. Each takes several times as long as one that it fits.
    qint64 surprises() const { return m_surprises; }

private:
    /// No opaque pixel equals it.
    static constexpr QRgb none = 0;
    static constexpr QRgb opaque = 0xff000000;

    /// What came after some neighbours.
    struct Memory {
        quint32 color : 24 = 0;
        /// 0 if nothing did.
        quint32 trust : 2 = 0;
        quint32 check : 6 = 0;

        QRgb pixel() const { return trust == 0 ? none : color | opaque; }

        void learn(QRgb seen)
        {
            if (seen == pixel()) {
                trust += trust < 3 ? 1 : 0;
            } else if (trust > 1) {
                --trust;
            } else {
                color = seen & ~opaque;
                trust = 1;
            }
        }
    };

    template <int Bits>
    struct Memories {
        std::array<Memory, size_t(1) << Bits> places{};

        /// Empties the slot if other neighbours had it.
        Memory &find(quint64 key)
        {
            Memory &slot = places[key >> (64 - Bits)];
            if (const quint32 check = key >> (58 - Bits) & 63; slot.check != check)
                slot = {.check = check};
            return slot;
        }
    };

    static quint64 pairAt(const QRgb *pixels) { return pixels[0] | quint64(pixels[1]) << 32; }

    /// Each has a factor of its own, so that the processor can multiply them all at once.
    template <size_t Count>
    [[gnu::always_inline]] static quint64 keyOf(const std::array<quint64, Count> &neighbours)
    {
        constexpr quint64 golden = 0x9e3779b97f4a7c15;
        quint64 sum = 0;
        quint64 factor = 1;
#pragma unroll
        for (const quint64 neighbour : neighbours)
            sum += neighbour * (factor *= golden);
        return sum;
    }

    /// For a pixel that is not the `wrong` one.
    template <typename Coder>
    [[gnu::noinline]] QRgb codeSurprise(Coder &coder, Place at, QRgb wrong)
    {
        ++m_surprises;
        const QRgb pixel = Coder::writes ? at[0][0] : 0;
        const QRgb left = at[0][-1];
        const QRgb above = at[1][0];
        Memory &middle =
            m_middle.find(keyOf(std::array<quint64, 6>{left, above, at[0][-2], at[1][-1], at[1][1], at[2][0]}));
        Memory &near = m_near.find(keyOf(std::array<quint64, 2>{left, above}));
        const std::array guesses{middle.pixel(), near.pixel(), left, above};
        const quint32 situation = quint32(wrong == none) | middle.trust << 1 | near.trust << 3 |
                                  quint32(guesses[0] == guesses[1]) << 5 | quint32(left == above) << 6;
        QRgb found = none;
        for (size_t index = 0; index < guesses.size() && found == none; ++index) {
            const QRgb guess = guesses[index];
            if (guess == none || guess == wrong || std::ranges::count(std::span(guesses).first(index), guess) > 0)
                continue;
            const quint32 likeness = quint32(guess == left) | quint32(guess == above) << 1;
            if (coder.code(m_isGuess[index][situation << 2 | likeness], pixel == guess))
                found = guess;
        }
        if (found == none)
            found = spell(coder, pixel, left, above, at[1][-1]);
        middle.learn(found);
        near.learn(found);
        return found;
    }

    /// Green first. The rest is often as it last was with that green, and otherwise changes as green does.
    template <typename Coder>
    QRgb spell(Coder &coder, QRgb pixel, QRgb left, QRgb above, QRgb corner)
    {
        const auto expected = [&](int shift) {
            const int a = int(left >> shift & 0xff);
            const int b = int(above >> shift & 0xff);
            return quint32(std::clamp(a + b - int(corner >> shift & 0xff), std::min(a, b), std::max(a, b)));
        };
        const int slope = std::abs(qGreen(left) - qGreen(corner)) + std::abs(qGreen(above) - qGreen(corner));
        constexpr int edge = 48;
        const size_t roughness = slope == 0 ? 0 : slope < 6 ? 1 : slope < edge ? 2 : 3;
        // At an edge, the neighbours' shades say less than which shades are in use.
        const quint32 base = slope < edge ? expected(8) : 0;
        const size_t kind = slope < edge ? roughness : 3 + expected(8) / 64;
        const quint32 green = (base + codeByte(coder, m_green[kind], (pixel >> 8) - base)) & 0xff;
        QRgb &last = m_lastWithGreen[green];
        m_wasAsLast = coder.code(m_isAsLast[2 * roughness + (m_wasAsLast ? 1 : 0)], pixel == (last | opaque));
        if (!m_wasAsLast) {
            const quint32 redBase = expected(16) + green - expected(8);
            const quint32 red = (redBase + codeByte(coder, m_red[roughness], (pixel >> 16) - redBase)) & 0xff;
            const quint32 blueBase = expected(0) + green - expected(8);
            const quint32 blue = (blueBase + codeByte(coder, m_blue[roughness], pixel - blueBase)) & 0xff;
            last = red << 16 | green << 8 | blue;
        }
        return last | opaque;
    }

    Memories<17> m_far;
    Memories<15> m_middle;
    Memories<14> m_near;
    std::array<Odds, 1 << 8> m_isFarGuess;
    std::array<std::array<Odds, 1 << 9>, 4> m_isGuess;
    /// A bit for each of the last pixels: whether the first guess was wrong.
    quint32 m_misses = 0;

    std::array<ByteOdds, 7> m_green;
    std::array<ByteOdds, 4> m_red;
    std::array<ByteOdds, 4> m_blue;
    std::array<QRgb, 256> m_lastWithGreen{};
    std::array<Odds, 8> m_isAsLast;
    bool m_wasAsLast = false;
    qint64 m_surprises = 0;
};

} // namespace glovebox
