#include "ocr/TextReader.h"

#include "base/Ids.h"
#include "ocr/Layout.h"
#include "ocr/Patches.h"

#include <QJsonArray>
#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

constexpr int sureConfidence = 90;
constexpr int leastConfidence = 30;
constexpr int scaledHeight = 40;
constexpr int scaledMargin = 10;

/// Black on white, as Tesseract was trained, whatever the colours were. Null if there is nothing but paper.
QImage inkOf(const QImage &frame, const QRect &bounds)
{
    constexpr int furthestFade = 90;
    const QRgb middling = paperColor(frame, bounds);
    const QRgb *above = rowOf(frame, std::max(bounds.top() - 1, 0));
    const auto strength = [&](int x, int y) {
        // A button's face can fade from left to right.
        const QRgb paper = colorDistance(above[x], middling) <= furthestFade ? above[x] : middling;
        const QRgb pixel = rowOf(frame, y)[x];
        return 3 * std::abs(qRed(pixel) - qRed(paper)) + 5 * std::abs(qGreen(pixel) - qGreen(paper)) +
               2 * std::abs(qBlue(pixel) - qBlue(paper));
    };
    int strongest = 0;
    for (int y = bounds.top(); y <= bounds.bottom(); ++y) {
        for (int x = bounds.left(); x <= bounds.right(); ++x)
            strongest = std::max(strongest, strength(x, y));
    }
    if (strongest == 0)
        return {};
    QImage ink(bounds.size() + QSize(2, 2), QImage::Format_Grayscale8);
    std::fill_n(ink.bits(), ink.sizeInBytes(), 255);
    for (int y = 0; y < bounds.height(); ++y) {
        uchar *to = ink.scanLine(y + 1) + 1;
        for (int x = 0; x < bounds.width(); ++x)
            to[x] = static_cast<uchar>(255 - 255 * strength(bounds.left() + x, bounds.top() + y) / strongest);
    }
    return ink;
}

QImage scaledWithMargin(const QImage &ink)
{
    // Scaled as it is, a grey picture gets a dark edge, which reads as a bar.
    const QImage scaled = ink.convertToFormat(QImage::Format_RGB32)
                              .scaledToHeight(scaledHeight, Qt::SmoothTransformation)
                              .convertToFormat(QImage::Format_Grayscale8);
    QImage sheet(scaled.size() + 2 * QSize(scaledMargin, scaledMargin), QImage::Format_Grayscale8);
    sheet.fill(Qt::white);
    for (int y = 0; y < scaled.height(); ++y)
        std::copy_n(scaled.constScanLine(y), scaled.width(), sheet.scanLine(y + scaledMargin) + scaledMargin);
    return sheet;
}

bool isWrittenWithoutSpaces(QChar character)
{
    const QChar::Script script = character.script();
    return script == QChar::Script_Han || script == QChar::Script_Hiragana || script == QChar::Script_Katakana ||
           character == u'ー';
}

bool isEastAsianText(const QString &text)
{
    return std::ranges::any_of(
        text, [](QChar one) { return isWrittenWithoutSpaces(one) || one.script() == QChar::Script_Hangul; });
}

bool hasDigits(const Word &word)
{
    return std::ranges::any_of(word.text, [](QChar one) { return one.isDigit(); });
}

} // namespace

TextLine TextLine::surePart() const
{
    const auto count = [](const QString &text) {
        return std::ranges::count_if(text, [](QChar one) { return one.isLetterOrNumber(); });
    };
    const QString whole = text();
    const auto eastAsian = std::ranges::count_if(whole, [](QChar one) { return isEastAsianText(one); });
    const auto isSure = [&](const Word &word) {
        // One such character among other letters is an icon. Tesseract rates them well only as a line.
        if (isEastAsianText(word.text))
            return eastAsian >= 2 && confidence >= 75;
        // Any icon looks like a letter or two.
        const auto letters = count(word.text);
        return word.confidence >= (letters > 3 ? 60 : confidence >= 90 && words.size() > 1 ? 70 : 85);
    };
    TextLine part{.bounds = bounds, .confidence = confidence};
    for (auto word = words.begin(); word != words.end();) {
        // The parts of a number stay or go together, since half an amount is worse than none.
        const auto end = hasDigits(*word) ? std::find_if_not(word, words.end(), hasDigits) : word + 1;
        if (std::all_of(word, end, isSure))
            part.words.insert(part.words.end(), word, end);
        word = end;
    }
    const auto isMark = [](QChar one) { return !one.isDigit() && one.category() != QChar::Symbol_Currency; };
    if (const QString sure = part.text(); count(sure) < 2 && std::ranges::all_of(sure, isMark))
        part.words.clear();
    return part;
}

QString TextLine::text() const
{
    QString text;
    for (const Word &word : words) {
        if (!text.isEmpty() && !(isWrittenWithoutSpaces(text.back()) && isWrittenWithoutSpaces(word.text.front())))
            text += ' ';
        text += word.text;
    }
    // In a font without serifs, "I" is a mere stroke.
    static const QRegularExpression stroke(
        R"(^(\|\s?|[Il1T]\s?(?=agree|accept|confirm|consent|understand|authori))(?=[a-z]))",
        QRegularExpression::CaseInsensitiveOption);
    return text.replace(stroke, "I ");
}

Result<std::shared_ptr<TextReader>> TextReader::load()
{
    auto reader = std::make_shared<TextReader>();
    if (const Result<> started = reader->m_tesseract.start(); !started)
        return within("Text on the screen cannot be read", started.error());
    if (!reader->m_tesseract.read("eng").value("installed").toBool())
        return failure("Text on the screen cannot be read: install the packages libtesseract5 and tesseract-ocr-eng.");
    return reader;
}

Result<> TextReader::status() const
{
    return m_tesseract.hasFailed() ? failure("The program that reads text on the screen has ended.") : Result<>();
}

QStringList TextReader::otherLanguages()
{
    return {"deu", "rus", "jpn", "chi_sim", "chi_tra", "kor", "pol", "spa"};
}

QStringList TextReader::missingLanguages()
{
    QStringList missing = otherLanguages();
    missing.removeIf(
        [this](const QString &language) { return m_tesseract.read(language).value("installed").toBool(); });
    return missing;
}

std::vector<TextLine> TextReader::readings(const QImage &frame, const QRect &bounds, Languages languages)
{
    constexpr int lowestLine = 5;
    constexpr int maxHeightsInWidth = 160;
    const QRect within = bounds & frame.rect();
    const bool isLine = within.height() >= lowestLine && within.width() <= maxHeightsInWidth * within.height();
    const QImage ink = !isLine ? QImage() : inkOf(frame, within);
    if (ink.isNull())
        return {};
    const QByteArray key =
        sha256(QByteArray::fromRawData(reinterpret_cast<const char *>(ink.constBits()), ink.sizeInBytes())) +
        QByteArray::number(ink.width()) + (languages == Languages::English ? " eng" : "");
    if (!m_known.contains(key)) {
        if (isOutOfTime())
            return {};
        m_known.insert(key, new std::vector<TextLine>(recognise(ink, languages)));
    }
    std::vector<TextLine> lines = *m_known.object(key);
    for (TextLine &line : lines) {
        line.bounds = within;
        for (Word &word : line.words)
            word.bounds = word.bounds.translated(within.topLeft()) & within;
    }
    return lines;
}

std::vector<TextLine> TextReader::words(const QImage &frame, QRect area, size_t maxLines)
{
    const QImage pixels = frame.depth() == 32 ? frame : frame.convertToFormat(QImage::Format_RGB32);
    std::vector<TextLine> lines;
    size_t read = 0;
    for (const Phrase &phrase : Layout::of(pixels, area.isNull() ? pixels.rect() : area).phrases) {
        const bool isIcon = 4 * phrase.bounds.width() < 5 * phrase.bounds.height() && phrase.bounds.width() > 12;
        if (isIcon || phrase.bounds.width() < 4)
            continue;
        if (++read > maxLines)
            break;
        if (const std::vector<TextLine> found = readings(pixels, phrase.bounds); !found.empty())
            lines.push_back(found.front());
    }
    return lines;
}

void TextReader::limitWork(std::chrono::milliseconds limit)
{
    m_workEnds = work() + limit;
}

bool TextReader::isOutOfTime() const
{
    return m_workEnds && work() >= *m_workEnds;
}

/// Not the clock's time, so that a busy host does not make labels unreadable.
std::chrono::microseconds TextReader::work() const
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::microseconds(time.tv_sec * 1'000'000 + time.tv_nsec / 1000) + m_workOfTesseract;
}

TextLine TextReader::readSheet(const QString &language, const QImage &sheet, QSize inkSize)
{
    const QJsonObject answer = m_tesseract.read(language, sheet);
    m_workOfTesseract += std::chrono::microseconds(answer["work_us"].toInteger());
    const auto unscaled = [&inkSize](int x) { return (x - scaledMargin) * inkSize.height() / scaledHeight - 1; };
    TextLine line;
    double weighted = 0;
    int width = 0;
    for (const QJsonValue word : answer["words"].toArray()) {
        const int left = word[1].toInt();
        const int right = word[2].toInt();
        const double confidence = word[3].toDouble();
        line.words.push_back({word[0].toString("?"),
                              QRect(QPoint(unscaled(left), 0), QPoint(unscaled(right), inkSize.height() - 3)),
                              static_cast<int>(confidence)});
        weighted += confidence * (right - left);
        width += right - left;
    }
    line.confidence = static_cast<int>(weighted / std::max(width, 1));
    return line;
}

std::vector<TextLine> TextReader::recognise(const QImage &ink, Languages tried)
{
    const QImage sheet = scaledWithMargin(ink);
    std::vector<TextLine> lines{readSheet("eng", sheet, ink.size())};
    // Long lines cost most, and English reads even an odd one better than it reads another script.
    const bool isLong = ink.width() > 16 * ink.height();
    const bool isLoneMark = 2 * ink.width() < 3 * ink.height();
    QStringList languages = otherLanguages();
    if (languages.removeOne(m_lastLanguage))
        languages.prepend(m_lastLanguage);
    int best = lines.front().confidence;
    for (const QString &language : std::as_const(languages)) {
        if (tried == Languages::English || isLoneMark || best >= (isLong ? 60 : sureConfidence))
            break;
        // They only add accents to what English has nearly read.
        const bool isLatin = language == "deu" || language == "pol" || language == "spa";
        if (!isLatin || lines.front().confidence >= 15)
            lines.push_back(readSheet(language, sheet, ink.size()));
        if (lines.back().confidence > best) {
            best = lines.back().confidence;
            m_lastLanguage = language;
        }
    }
    // "Pay" is as much at home in Cyrillic, so English stays among the readings and wins a near tie.
    lines.erase(std::remove_if(lines.begin() + 1, lines.end(),
                               [best](const TextLine &line) { return line.confidence < best - 20; }),
                lines.end());
    lines.front().confidence += 4;
    std::erase_if(lines, [](const TextLine &line) { return line.confidence < leastConfidence; });
    std::ranges::sort(lines, std::greater(), &TextLine::confidence);
    return lines;
}

QRgb paperColor(const QImage &frame, const QRect &bounds)
{
    const QRect rim = bounds.adjusted(-1, -1, 1, 1) & frame.rect();
    std::vector<QRgb> pixels;
    for (const int y : {rim.top(), rim.bottom()})
        std::copy_n(rowOf(frame, y) + rim.left(), rim.width(), std::back_inserter(pixels));
    const auto middle = pixels.begin() + std::ssize(pixels) / 2;
    std::ranges::nth_element(pixels, middle, {}, [](QRgb pixel) { return qGray(pixel); });
    return *middle;
}

QString joinedText(const std::vector<TextLine> &lines)
{
    QString text;
    int rowBottom = 0;
    for (const TextLine &line : lines) {
        if (!text.isEmpty())
            text += line.bounds.center().y() <= rowBottom ? ' ' : '\n';
        text += line.text();
        rowBottom = line.bounds.bottom();
    }
    return text;
}

} // namespace glovebox
