#include "record/StripCoder.h"

#include "record/PixelModel.h"
#include "record/Scrolling.h"

#include <QtEndian>

#include <cstring>
#include <vector>

namespace glovebox {

namespace {

constexpr int stripWidth = 16;

/// Where a strip's pixels come from. The first three are copies.
enum StripSource : uchar { Unchanged, Scrolled, RowAbove, Predicted };

const QRgb *rowOrNull(const QImage &image, int y)
{
    return y >= 0 && y < image.height() ? reinterpret_cast<const QRgb *>(image.constScanLine(y)) : nullptr;
}

bool areSamePixels(const QRgb *one, const QRgb *other, int count)
{
    if (count != stripWidth)
        return std::memcmp(one, other, count * sizeof(QRgb)) == 0;
    // A few vector instructions, which cost less than the call.
    QRgb difference = 0;
    for (int x = 0; x < stripWidth; ++x)
        difference |= one[x] ^ other[x];
    return difference == 0;
}

/// A row and those above it, with black around them, so that no neighbour of a pixel lies outside.
class RowWindow {
public:
    explicit RowWindow(int width) : m_stride(width + 2 * reach), m_pixels(size_t(m_stride) * (reach + 1), black) {}

    /// Rows are loaded from the top down.
    void load(const QImage &screen, int y)
    {
        for (int row = std::max(m_y + 1, y - reach); row <= y; ++row)
            std::copy_n(rowOrNull(screen, row), screen.width(), rowAt(row));
        m_y = y;
    }

    QRgb *current() { return rowAt(m_y); }

    PixelModel::Place placeOf(int x)
    {
        return {rowAt(m_y) + x, rowAt(m_y - 1) + x, rowAt(m_y - 2) + x, rowAt(m_y - 3) + x};
    }

private:
    static constexpr int reach = PixelModel::reach;
    static constexpr QRgb black = 0xff000000;

    QRgb *rowAt(int y) { return m_pixels.data() + (y + reach + 1) % (reach + 1) * m_stride + reach; }

    qsizetype m_stride;
    std::vector<QRgb> m_pixels;
    int m_y = -1;
};

} // namespace

struct StripCoder::Model {
    /// Null where there is no such row.
    using Sources = std::array<const QRgb *, Predicted>;

    PixelModel pixels;
    std::array<Odds, 2> isRowChanged;
    /// By the sources of four strips nearby, and by which sources agree.
    std::array<std::array<Odds, Predicted>, 1 << 11> isSource;
    qint64 stripsAndPixels = 0;

    qint64 work() const { return stripsAndPixels + 6 * pixels.surprises(); }

    /// `Image` is const for an encoder. False if the work passes `maxWork`.
    template <typename Coder, typename Image>
    bool codeScreen(Coder &coder, const QImage &before, Image &screen, int scrolled, qint64 maxWork)
    {
        const int width = screen.width();
        const int strips = (width + stripWidth - 1) / stripWidth;
        // With one more at each end.
        std::vector<StripSource> chosen(strips + 2, Unchanged);
        std::vector<StripSource> chosenAbove = chosen;
        RowWindow window(width);
        bool isChanged = false;
        stripsAndPixels += qint64(scrolled == 0 ? 1 : strips / 4 + 1) * screen.height();
        for (int y = 0; y < screen.height() && work() <= maxWork; ++y) {
            const QRgb *row = rowOrNull(screen, y);
            const Sources sources{rowOrNull(before, y), scrolled == 0 ? nullptr : rowOrNull(before, y + scrolled),
                                  rowOrNull(screen, y - 1)};
            isChanged = before.isNull() || coder.code(isRowChanged[isChanged ? 1 : 0],
                                                      Coder::writes && !areSamePixels(row, sources[Unchanged], width));
            if (!isChanged)
                continue;
            std::swap(chosen, chosenAbove);
            for (int strip = 0, x = 0; x < width; ++strip, x += stripWidth) {
                const int nearby =
                    chosen[strip] | chosenAbove[strip] << 2 | chosenAbove[strip + 1] << 4 | chosenAbove[strip + 2] << 6;
                const int count = std::min(stripWidth, width - x);
                const StripSource source = chosen[strip + 1] =
                    codeSource(coder, sources, row, x, count, nearby, chosenAbove[strip + 1]);
                if constexpr (!Coder::writes) {
                    if (source == Scrolled || source == RowAbove)
                        std::copy_n(sources[source] + x, count, reinterpret_cast<QRgb *>(screen.scanLine(y)) + x);
                }
            }
            stripsAndPixels += strips;
            if (std::ranges::find(chosen, Predicted) == chosen.end())
                continue;
            window.load(screen, y);
            predictRow(coder, window, chosen, width);
            if constexpr (!Coder::writes)
                std::copy_n(window.current(), width, reinterpret_cast<QRgb *>(screen.scanLine(y)));
        }
        return work() <= maxWork;
    }

    /// The source of the strip above is tried first.
    template <typename Coder>
    StripSource codeSource(Coder &coder, const Sources &sources, const QRgb *row, int x, int count, int nearby,
                           StripSource above)
    {
        const auto agree = [&](StripSource one, StripSource other) {
            return sources[one] && sources[other] && areSamePixels(sources[one] + x, sources[other] + x, count);
        };
        const int agreement = int(agree(Unchanged, Scrolled)) | int(agree(Unchanged, RowAbove)) << 1 |
                              int(agree(Scrolled, RowAbove)) << 2;
        auto &odds = isSource[nearby << 3 | agreement];
        const auto isFrom = [&](StripSource source) {
            return sources[source] &&
                   coder.code(odds[source], Coder::writes && areSamePixels(row + x, sources[source] + x, count));
        };
        if (above != Predicted && isFrom(above))
            return above;
        for (const StripSource source : {Scrolled, Unchanged, RowAbove}) {
            if (source != above && isFrom(source))
                return source;
        }
        return Predicted;
    }

    template <typename Coder>
    void predictRow(Coder &coder, RowWindow &window, const std::vector<StripSource> &chosen, int width)
    {
        QRgb *row = window.current();
        for (int strip = 0, start = 0; start < width; ++strip, start += stripWidth) {
            if (chosen[strip + 1] != Predicted)
                continue;
            PixelModel::Place place = window.placeOf(start);
            for (int x = start; x < std::min(start + stripWidth, width); ++x) {
                row[x] = pixels.code(coder, place);
                for (const QRgb *&pixel : place)
                    ++pixel;
            }
            stripsAndPixels += stripWidth;
        }
    }
};

StripCoder::StripCoder() = default;
StripCoder::~StripCoder() = default;

StripCoder::StripCoder(const StripCoder &other)
    : m_model(other.m_model ? std::make_unique<Model>(*other.m_model) : nullptr)
{
}

StripCoder &StripCoder::operator=(const StripCoder &other)
{
    m_model = StripCoder(other).m_model;
    return *this;
}

std::optional<QByteArray> StripCoder::encode(const QImage &before, const QImage &screen, qint64 maxWork)
{
    if (!m_model)
        m_model = std::make_unique<Model>();
    const int scrolled = before.isNull() ? 0 : scrolledRows(before, screen);
    RangeEncoder coder;
    if (!m_model->codeScreen(coder, before, screen, scrolled, maxWork))
        return std::nullopt;
    QByteArray header(sizeof(qint16), Qt::Uninitialized);
    qToBigEndian(static_cast<qint16>(scrolled), header.data());
    return header + coder.finish();
}

Result<> StripCoder::decode(QByteArrayView untrusted, bool isKey, QImage &screen, qint64 maxWork)
{
    if (untrusted.size() < qsizetype(sizeof(qint16)))
        return badInput("Its strips do not unpack to their size.");
    if (!m_model)
        m_model = std::make_unique<Model>();
    RangeDecoder coder(untrusted.sliced(sizeof(qint16)));
    const int scrolled = qFromBigEndian<qint16>(untrusted.data());
    // Unless rows move, each strip is read before it is replaced, and the screen needs no copy.
    const bool isInPlace = !isKey && scrolled == 0;
    const QImage earlier = isKey || isInPlace ? QImage() : screen;
    if (screen.bits() == nullptr)
        return failure("There is no memory for a frame.");
    if (!m_model->codeScreen(coder, isInPlace ? screen : earlier, screen, scrolled, maxWork))
        return badInput("It takes too much work to unpack.");
    if (coder.bytesLeft() != 0)
        return badInput("Its strips do not unpack to their size.");
    return {};
}

qint64 StripCoder::work() const
{
    return m_model ? m_model->work() : 0;
}

void StripCoder::reset()
{
    m_model.reset();
}

} // namespace glovebox
