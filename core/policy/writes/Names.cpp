#include "policy/writes/Names.h"

namespace glovebox {

namespace {

QString plainWords(const QString &text, QStringView kept)
{
    QString plain;
    bool endsWord = false;
    for (qsizetype index = 0; index < text.size(); ++index) {
        const QChar letter = text[index];
        if (!letter.isLetterOrNumber() && !kept.contains(letter)) {
            endsWord = true;
            continue;
        }
        const bool startsWord = endsWord || (index > 0 && letter.isUpper() && text[index - 1].isLower());
        if (startsWord && !plain.isEmpty())
            plain += '_';
        plain += letter.toLower();
        endsWord = false;
    }
    return plain;
}

} // namespace

QString plainName(const QString &untrusted)
{
    return plainWords(untrusted, {});
}

Result<NameList> NameList::of(const QStringList &entries)
{
    NameList list;
    for (const QString &entry : entries)
        list.m_entries += plainWords(entry.size() > 1 && entry.startsWith('/') ? entry.mid(1) : entry, u"*/");
    if (!entries.isEmpty()) {
        GB_LET(list.m_pattern, Pattern::compile(list.m_entries.join('|').replace("*", "[^/]*")));
    }
    return list;
}

} // namespace glovebox
