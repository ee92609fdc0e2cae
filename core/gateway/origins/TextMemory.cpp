#include "gateway/origins/TextMemory.h"

#include "gateway/origins/Encodings.h"
#include "policy/Host.h"

#include <QDataStream>
#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace glovebox {

namespace {

/// In place of a site, for what the agent has typed. No site is called so.
constexpr QStringView keyboardSite = u"/typed";

quint64 keyAt(QStringView site, const TextMark &mark)
{
    return stableHash(site, mark.hash);
}

void moveSourceFields(auto &source, auto move)
{
    move(source.site, source.readerSite, source.name, source.url, source.session, source.event, source.time,
         source.serial);
}

} // namespace

TextMemory::Entry TextMemory::entryFor(const TextMark &mark, const QString &chargedSite, Role role) const
{
    return {m_serial, static_cast<quint16>(stableHash(chargedSite, mark.isProse() ? 1 : 0) >> 24), role};
}

bool TextMemory::has(quint64 key, Role role) const
{
    const auto found = m_entries.constFind(key);
    return found != m_entries.cend() && found->role == role;
}

void TextMemory::noteRead(const TextSource &source, const ReadText &text)
{
    m_serial = std::max(m_serial, source.serial);
    const auto note = [&](const TextMark &mark, bool isReadable) {
        if (m_entries.contains(mark.hash)) {
            noteHeldBy(source, mark);
        } else if (isReadable) {
            Entry entry = entryFor(mark, source.site, Role::Read);
            entry.serial = source.serial;
            m_entries.insert(mark.hash, entry);
            if (!m_sources.contains(source.serial))
                m_sources.insert(source.serial, source);
            makeRoom();
        }
    };
    for (const TextMark &mark : marksOfRead(text.shown))
        note(mark, true);
    for (const QString &password : text.passwords)
        note(markOfPassword(password), true);
    // A recipient may come from a mailto link.
    for (const TextMark &mark : marksOfSent(text.markup))
        note(mark, mark.kind == TextMark::Kind::Email);
    noteLinks(text.shown, source.site, Role::Known);
    noteLinks(text.markup, source.site, Role::Known);
}

void TextMemory::noteHeldBy(const TextSource &holder, const TextMark &mark)
{
    const TextSource *first = mark.kind == TextMark::Kind::Name ? nullptr : sourceOf(mark);
    if (!first)
        return;
    for (const QString &site : {holder.site, holder.readerSite}) {
        if (!site.isEmpty() && !first->isKnownAt(site))
            m_entries.insert(keyAt(site, mark), entryFor(mark, holder.site, Role::Known));
    }
    makeRoom();
}

/// Following a link tells its site nothing that the link's author did not mean to. The first author counts, since a
/// page may only repeat an address that the agent has made up.
void TextMemory::noteLinks(const QString &text, const QString &ownSite, Role role)
{
    static const QRegularExpression link(
        R"((?://|(?<![\w./@-])(?=[\w-]{1,63}+\.[\w.:-]{2,190}+[/?]))(([\w.-]{4,253}+)[^\s"'`<>\x1f]{0,8000}+))");
    for (const QRegularExpressionMatch &match : link.globalMatch(text)) {
        const QString site = canonicalHost(match.captured(2)).map(siteOf).value_or(ownSite);
        if (site == ownSite)
            continue;
        for (const DecodedText &decoded : decodingsOf(match.captured(1))) {
            for (const TextMark &mark : marksOfSent(decoded.text)) {
                if (!m_entries.contains(keyAt(site, mark)))
                    m_entries.insert(keyAt(site, mark), entryFor(mark, ownSite, role));
            }
        }
        makeRoom();
    }
}

void TextMemory::noteTyped(const QString &untrusted)
{
    noteOwn(untrusted);
    const QString account = keyboardSite.toString();
    for (const DecodedText &decoded : decodingsOf(untrusted)) {
        for (const TextMark &mark : marksOfSent(decoded.text))
            m_entries.insert(keyAt(keyboardSite, mark), entryFor(mark, account, Role::Typed));
    }
    noteLinks(untrusted, account, Role::Aimed);
    makeRoom();
}

void TextMemory::noteOwn(const QString &untrusted)
{
    const QString account = keyboardSite.toString();
    for (const TextMark &mark : marksOfRead(untrusted)) {
        if (!m_entries.contains(mark.hash))
            m_entries.insert(mark.hash, entryFor(mark, account, Role::Own));
    }
    makeRoom();
}

void TextMemory::noteSent(const QString &site, const std::vector<TextMark> &marks)
{
    for (const TextMark &mark : marks) {
        m_entries.remove(keyAt(keyboardSite, mark));
        const TextSource *source = sourceOf(mark);
        // A site's own identifiers may turn up elsewhere later.
        if (source ? !source->isKnownAt(site) : !mark.isProse())
            m_entries.insert(keyAt(site, mark), entryFor(mark, site, Role::Known));
        makeRoom();
    }
}

const TextSource *TextMemory::sourceOf(const TextMark &mark) const
{
    const auto entry = m_entries.constFind(mark.hash);
    if (entry == m_entries.cend() || entry->role != Role::Read)
        return nullptr;
    const auto source = m_sources.constFind(entry->serial);
    return source == m_sources.cend() ? nullptr : &*source;
}

bool TextMemory::isKnownAt(const QString &site, const TextMark &mark) const
{
    const TextSource *source = sourceOf(mark);
    return (source && source->isKnownAt(site)) || has(keyAt(site, mark), Role::Known);
}

bool TextMemory::wasAimedAt(const QString &site, const TextMark &mark) const
{
    return has(keyAt(site, mark), Role::Aimed);
}

bool TextMemory::isFreshlyTyped(const TextMark &mark) const
{
    return has(keyAt(keyboardSite, mark), Role::Typed);
}

qsizetype TextMemory::size() const
{
    constexpr qsizetype entriesPerSource = 64;
    return m_entries.size() + entriesPerSource * m_sources.size();
}

void TextMemory::makeRoom()
{
    if (size() <= m_room)
        return;
    while (size() > m_room - m_room / 8) {
        forgetOlderHalfOfLargestAccounts();
        forgetUnusedSources();
    }
}

/// So a site that floods the memory pushes out its own text, and prose goes before codes do.
void TextMemory::forgetOlderHalfOfLargestAccounts()
{
    std::vector<qsizetype> sizes(size_t{1} << 16);
    for (const Entry &entry : std::as_const(m_entries))
        ++sizes[entry.account];
    std::vector<quint32> serials;
    // Among many small accounts, one at a time would take too long.
    const qsizetype large = std::ranges::max(sizes) / 2;
    for (const Entry &entry : std::as_const(m_entries)) {
        if (sizes[entry.account] > large)
            serials.push_back(entry.serial);
    }
    const auto middle = serials.begin() + std::ssize(serials) / 2;
    std::ranges::nth_element(serials, middle);
    m_entries.removeIf([&](QHash<quint64, Entry>::iterator entry) {
        return sizes[entry->account] > large && entry->serial <= *middle;
    });
}

void TextMemory::forgetUnusedSources()
{
    QSet<quint32> used;
    for (const Entry &entry : std::as_const(m_entries)) {
        if (entry.role == Role::Read)
            used += entry.serial;
    }
    m_sources.removeIf([&used](QHash<quint32, TextSource>::iterator source) { return !used.contains(source.key()); });
}

void TextMemory::save(QDataStream &stream) const
{
    stream << m_serial << qint64(m_entries.size()) << qint64(m_sources.size());
    for (const auto &[key, entry] : m_entries.asKeyValueRange())
        stream << key << entry.serial << entry.account << entry.role;
    for (const TextSource &source : m_sources)
        moveSourceFields(source, [&stream](const auto &...fields) { (stream << ... << fields); });
}

void TextMemory::load(QDataStream &stream)
{
    qint64 entries = 0;
    qint64 sources = 0;
    stream >> m_serial >> entries >> sources;
    for (; entries > 0 && stream.status() == QDataStream::Ok; --entries) {
        quint64 key = 0;
        Entry entry;
        stream >> key >> entry.serial >> entry.account >> entry.role;
        m_entries.insert(key, entry);
    }
    for (; sources > 0 && stream.status() == QDataStream::Ok; --sources) {
        TextSource source;
        moveSourceFields(source, [&stream](auto &...fields) { (stream >> ... >> fields); });
        m_sources.insert(source.serial, source);
    }
}

} // namespace glovebox
