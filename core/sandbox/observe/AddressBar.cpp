#include "sandbox/observe/AddressBar.h"

#include "ocr/Layout.h"
#include "ocr/Patches.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace glovebox {

namespace {

/// Browsers write what follows the host in grey. With that, a long address is one word, which Tesseract reads poorly.
QRect withoutGreyEnd(const QImage &frame, const QRect &line)
{
    constexpr int shortestEnd = 20;
    const QRgb paper = paperColor(frame, line);
    QList<int> contrasts(line.width());
    for (int y = line.top(); y <= line.bottom(); ++y) {
        for (int x = 0; x < line.width(); ++x)
            contrasts[x] = std::max(contrasts[x], colorDistance(rowOf(frame, y)[line.left() + x], paper));
    }
    const int strongest = *std::ranges::max_element(contrasts);
    const auto greyEnd = std::find_if(contrasts.crbegin(), contrasts.crend(),
                                      [strongest](int contrast) { return 3 * contrast >= 2 * strongest; }) -
                         contrasts.crbegin();
    return greyEnd < shortestEnd ? line : line.adjusted(0, 0, 1 - static_cast<int>(greyEnd), 0);
}

/// In English, since a host's name is ASCII, and without the icons.
QString toolbarText(TextReader &reader, const QImage &frame)
{
    constexpr int toolbarsHeight = 130;
    QStringList lines;
    for (const Phrase &phrase : Layout::of(frame, {0, 0, frame.width(), toolbarsHeight}).phrases) {
        if (2 * phrase.bounds.width() < 3 * phrase.bounds.height())
            continue;
        for (const QRect &part : {phrase.bounds, withoutGreyEnd(frame, phrase.bounds)}) {
            for (const TextLine &line : reader.readings(frame, part, TextReader::Languages::English))
                lines += line.text();
        }
    }
    return lines.join('\n');
}

} // namespace

QString hostInAddressBar(TextReader &reader, const QImage &frame, const QStringList &hosts)
{
    static const QRegularExpression hostName(R"([a-z0-9-]+(\.[a-z0-9-]+)+|localhost)");
    if (hosts.isEmpty())
        return {};
    const QString text = toolbarText(reader, frame).toLower();
    // A tab's title may have been read, and the address below it not.
    if (reader.isOutOfTime())
        return {};
    QSet<QString> shown;
    for (const QRegularExpressionMatch &match : hostName.globalMatch(text)) {
        // Browsers may hide the "www.".
        if (const QString name = match.captured(); hosts.contains(name))
            shown += name;
        else if (hosts.contains("www." + name))
            shown += "www." + name;
    }
    return shown.size() == 1 ? *shown.begin() : QString();
}

} // namespace glovebox
