#include "record/SecretSpotter.h"

#include "ocr/TextReader.h"
#include "record/KeyFrames.h"

namespace glovebox {

namespace {

const QRgb *pixelsAt(const QImage &image, int x, int y)
{
    return reinterpret_cast<const QRgb *>(image.constScanLine(y)) + x;
}

/// A patch's pixels, by whether they are its background.
struct Sample {
    QList<QPoint> ink;
    QList<QPoint> paper;

    explicit Sample(const QImage &patch)
    {
        const QRgb background = paperColor(patch, patch.rect());
        for (int y = 0; y < patch.height(); ++y) {
            for (int x = 0; x < patch.width(); ++x)
                (*pixelsAt(patch, x, y) == background ? paper : ink) += QPoint(x, y);
        }
    }
};

/// Whether no more than `share` of the points differ.
bool isAlike(const QImage &patch, const QList<QPoint> &points, const QImage &image, QPoint corner, double share)
{
    auto allowed = static_cast<qsizetype>(share * static_cast<double>(points.size()));
    return std::ranges::none_of(points, [&](QPoint point) {
        return *pixelsAt(patch, point.x(), point.y()) !=
                   *pixelsAt(image, corner.x() + point.x(), corner.y() + point.y()) &&
               --allowed < 0;
    });
}

/// Joins it with those that it touches, so that a word typed key by key becomes one place.
void addJoined(QList<QRect> &rects, QRect rect)
{
    constexpr int reach = 12;
    const auto touches = [&rect](const QRect &other) { return other.adjusted(-reach, 3, reach, -3).intersects(rect); };
    for (auto found = std::ranges::find_if(rects, touches); found != rects.end();
         found = std::ranges::find_if(rects, touches)) {
        rect |= *found;
        rects.erase(found);
    }
    rects += rect;
}

} // namespace

Result<SecretSpotter> SecretSpotter::create(std::vector<SecretText> secrets)
{
    SecretSpotter spotter;
    spotter.m_secrets = std::move(secrets);
    GB_LET(spotter.m_reader, TextReader::load());
    return spotter;
}

Result<> SecretSpotter::status() const
{
    return m_reader->status();
}

QList<QRect> SecretSpotter::follow(const QImage &screen, bool whileTyping)
{
    // What is larger is a new page, and no line of text.
    constexpr int tallestLine = 96;
    constexpr int widestCaret = 14;
    constexpr qsizetype maxTyped = 200;
    if (screen.isNull())
        return {};
    const QImage before = std::exchange(m_screen, screen);
    const bool isSameScreen = before.size() == screen.size();
    const QList<QRect> bands = isSameScreen ? changedBands(before, screen) : QList{screen.rect()};
    if (!bands.isEmpty())
        m_read = read(screen);

    QList<QRect> typed;
    for (const Patch &patch : std::as_const(m_typed)) {
        const Sample sample(patch.pixels);
        const QImage now = screen.copy(patch.rect);
        QRect changed;
        for (const QRect &band : changedBands(patch.pixels, now))
            changed |= band;
        const bool isSame = changed.width() <= widestCaret;
        if (whileTyping || (!sample.ink.isEmpty() && (isSame || isAlike(patch.pixels, sample.ink, now, {}, 0.5))))
            addJoined(typed, patch.rect);
        for (const QRect &place : isSame ? QList<QRect>() : placesLike(patch, screen))
            addJoined(typed, place);
    }
    for (const QRect &band : bands) {
        if (whileTyping && isSameScreen && band.height() <= tallestLine)
            addJoined(typed, band.adjusted(-2, -2, 2, 2) & screen.rect());
    }
    m_typed.clear();
    for (const QRect &rect : typed.mid(0, maxTyped))
        m_typed += {rect, screen.copy(rect)};
    return typed + m_read;
}

QList<QRect> SecretSpotter::read(const QImage &image)
{
    constexpr size_t maxLines = 2000;
    constexpr qsizetype maxKnown = 100;
    QString text;
    QList<QRect> boxOfCharacter;
    for (const TextLine &line : m_reader->words(image, {}, maxLines)) {
        for (const Word &word : line.words) {
            text += word.text + ' ';
            boxOfCharacter.resize(text.size(), word.bounds);
        }
    }
    QList<QRect> places;
    for (const SecretText &secret : m_secrets) {
        for (const SecretText::Place &place : secret.findInReading(text)) {
            m_found += secret.text();
            for (const QRect &box : boxOfCharacter.mid(place.start, place.length)) {
                // Tesseract's bounds of a word can be off by a letter.
                const int margin = box.height() / 2 + 2;
                addJoined(places, box.adjusted(-margin, -2, margin, 2) & image.rect());
            }
        }
    }
    for (const QRect &place : std::as_const(places)) {
        const Patch patch{place, image.copy(place)};
        const auto isSame = [&patch](const Patch &known) {
            return known.rect.x() == patch.rect.x() && known.pixels == patch.pixels;
        };
        if (m_known.size() < maxKnown && std::ranges::none_of(m_known, isSame))
            m_known += patch;
    }
    return places;
}

QList<QRect> SecretSpotter::recognise(const QImage &image) const
{
    QList<QRect> places;
    for (const Patch &patch : m_known)
        places += placesLike(patch, image);
    return places;
}

/// Straight above or below, as scrolling leaves it.
QList<QRect> SecretSpotter::placesLike(const Patch &patch, const QImage &image)
{
    constexpr qsizetype leastInk = 20;
    const Sample sample(patch.pixels);
    QList<QRect> places;
    if (sample.ink.size() < leastInk || patch.rect.right() >= image.width())
        return places;
    for (QRect place(QPoint(patch.rect.x(), 0), patch.rect.size()); place.bottom() < image.height();
         place.translate(0, 1)) {
        if (isAlike(patch.pixels, sample.ink, image, place.topLeft(), 0.25) &&
            isAlike(patch.pixels, sample.paper, image, place.topLeft(), 0.15))
            places += place;
    }
    return places;
}

} // namespace glovebox
