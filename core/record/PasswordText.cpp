#include "record/PasswordText.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype shortestSought = 3;

bool isWordOrNumber(const QString &text)
{
    constexpr qsizetype shortestRare = 6;
    constexpr qsizetype maxOrdinaryLength = 12;
    return text.size() < shortestRare ||
           (text.size() <= maxOrdinaryLength && (std::ranges::all_of(
                                                     text, [](QChar c) { return c.isLetter(); }) ||
                                                 std::ranges::all_of(text, [](QChar c) { return c.isDigit(); })));
}

/// Base64 has no word boundaries.
bool isSpelledOut(QString found, const QString &password)
{
    static const QRegularExpression gaps(R"([\s+-])");
    return found.remove(gaps).compare(password, Qt::CaseInsensitive) == 0;
}

} // namespace

PasswordText::PasswordText(const QString &password) : m_text(password), m_isOrdinary(isWordOrNumber(password))
{
    // No longer pattern compiles.
    constexpr qsizetype maxPartLength = 200;
    QStringList spellings{password, QString(password).replace('\'', R"('\'')"),
                          QString(password).replace('\'', R"('"'"')")};
    spellings.removeDuplicates();
    for (const QString &spelling : std::as_const(spellings)) {
        for (qsizetype at = 0; at < spelling.size(); at += maxPartLength) {
            const QString part = spelling.left(at + maxPartLength).right(maxPartLength);
            if (part.trimmed().size() >= shortestSought && part.isValidUtf16())
                m_forms.emplace_back(part);
        }
    }
}

PasswordText::Places PasswordText::findIn(const QString &text) const
{
    Places places;
    for (const SecretText &form : m_forms)
        std::ranges::copy(form.findIn(text), std::back_inserter(places));
    std::erase_if(places, [&](const SecretText::Place &place) {
        return m_isOrdinary && !standsAlone(text, place) && isSpelledOut(text.mid(place.start, place.length), m_text);
    });
    std::ranges::copy(cutStartsOf(m_text, text, Qt::CaseSensitive), std::back_inserter(places));
    return places;
}

PasswordText::Places PasswordText::findInReading(const QString &text) const
{
    constexpr qsizetype shortestEnd = 4;
    Places places = findIn(text);
    if (m_isOrdinary)
        return places;
    for (const SecretText &form : m_forms)
        std::ranges::copy(form.findInReading(text), std::back_inserter(places));
    for (qsizetype length = shortestEnd; length <= std::min(text.size(), m_text.size()); ++length) {
        if (text.endsWith(QStringView(m_text).first(length)))
            places.push_back({text.size() - length, length});
        if (text.startsWith(QStringView(m_text).last(length)))
            places.push_back({0, length});
    }
    return places;
}

bool standsAlone(const QString &text, SecretText::Place place)
{
    static const QRegularExpression joinedBefore(R"([[:alnum:]]\z)");
    static const QRegularExpression escapeBefore(R"((%[[:xdigit:]]{2}|\\[nrt]|\s-[a-z])\z)");
    const QString before = QStringView(text).first(place.start).right(3).toString();
    const qsizetype end = place.start + place.length;
    return (!before.contains(joinedBefore) || before.contains(escapeBefore)) &&
           (end == text.size() || text[end].unicode() > 0x7f || !text[end].isLetterOrNumber());
}

QString withPasswordMarks(const QString &text, PasswordText::Places places)
{
    std::ranges::sort(places, {}, &SecretText::Place::start);
    QString marked;
    qsizetype at = 0;
    for (const SecretText::Place &place : places) {
        if (place.start > at || at == 0)
            marked += text.mid(at, place.start - at) + passwordMark;
        at = std::max(at, place.start + place.length);
    }
    return marked + text.mid(at);
}

} // namespace glovebox
