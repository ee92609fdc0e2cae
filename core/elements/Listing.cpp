#include "elements/Listing.h"

#include "base/Text.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

QString quotedForListing(QString untrusted)
{
    // Hints for hyphens and direction are common, and not worth spelling out.
    static const QRegularExpression hints(R"([\x{ad}\x{200b}\x{200e}\x{200f}\x{2068}\x{2069}\x{feff}])");
    return '"' + visibleText(untrusted.remove(hints).replace('\\', "\\\\")).replace('"', "\\\"") + '"';
}

QString wordsFor(const Element &element)
{
    QStringList words{element.role == "text" ? QString() : element.role};
    if (!element.name.isEmpty())
        words += quotedForListing(element.name);
    if (!element.value.isEmpty())
        words += "= " + quotedForListing(element.value);
    return (words + element.states).join(' ').trimmed();
}

bool holdsAll(const ElementLine &line, const QStringList &words)
{
    QString text;
    for (const Element &element : line)
        text += (QStringList{element.role, element.name, element.value, {}} + element.states).join(' ') + ' ';
    return std::ranges::all_of(words,
                               [&text](const QString &word) { return text.contains(word, Qt::CaseInsensitive); });
}

QString headingOf(const ScreenWindow &window)
{
    constexpr qsizetype maxTitleLength = 100;
    return "window" + (window.title.isEmpty() ? "" : ' ' + quotedForListing(elided(window.title, maxTitleLength))) +
           (window.hasTree ? "" : " (read from pixels)") + '\n';
}

/// It stops soon after `room` characters.
QString textOfLine(const ElementLine &line, qsizetype room, References &references)
{
    const auto shared = std::make_shared<const ElementLine>(line);
    QString text;
    for (size_t index = 0; index < line.size() && text.size() <= room; ++index) {
        text += index > 0 ? " " : "";
        if (line[index].isClickable)
            text += formatted("[%1] ", references.add({shared, index}));
        text += wordsFor(line[index]);
    }
    return text;
}

} // namespace

QString listingOf(const std::vector<ScreenWindow> &windows, const QString &query, qsizetype maxLength,
                  References &references)
{
    constexpr qsizetype roomForRemarks = 200;
    constexpr qsizetype shortestCutLine = 100;
    const QStringList words = query.simplified().split(' ', Qt::SkipEmptyParts);
    QString listing;
    int leftOut = 0;
    for (const ScreenWindow &window : windows) {
        QString heading = headingOf(window);
        for (const ElementLine &line : window.lines) {
            if (!holdsAll(line, words))
                continue;
            const qsizetype room = maxLength - roomForRemarks - listing.size() - heading.size() - 1;
            const QString text = leftOut > 0 ? QString() : textOfLine(line, room, references);
            const bool fits = leftOut == 0 && text.size() <= room && room > 0;
            if (fits || (leftOut == 0 && room >= shortestCutLine))
                listing += std::exchange(heading, {}) + elided(text, room) + '\n';
            leftOut += fits ? 0 : 1;
        }
    }
    if (leftOut > 0)
        listing += formatted("[Glovebox] Lines cut or left out: %1. Give a query, or a larger max_chars.\n", leftOut);
    else if (listing.isEmpty())
        listing = words.isEmpty() ? "No text is on the screen.\n" : "No line on the screen has all of those words.\n";
    if (std::ranges::any_of(windows, &ScreenWindow::isIncomplete))
        listing += "[Glovebox] The screen holds more than could be read at once.";
    return listing.trimmed();
}

} // namespace glovebox
