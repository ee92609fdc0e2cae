#pragma once

#include "gateway/origins/TextMarks.h"

#include <QHash>

class QDataStream;

namespace glovebox {

struct ReadText {
    /// What an agent can read.
    QString shown;
    /// Tags, scripts and cookies.
    QString markup;
    /// Those that its request sent.
    QStringList passwords;
};

/// A reply, or a file that was copied in.
struct TextSource {
    /// Empty for a file.
    QString site;
    /// That of a page elsewhere which asked for the reply, and may read it.
    QString readerSite;
    /// The host, or the file's path.
    QString name;
    /// Without the query. Empty for a file, and for what a person fetched during a takeover.
    QString url;
    /// Where the log has its request or its transfer.
    QString session;
    qint64 event = 0;
    QString time;
    /// Later sources have higher ones.
    quint32 serial = 0;

    bool isFile() const { return site.isEmpty(); }
    bool isKnownAt(const QString &other) const { return !other.isEmpty() && (other == site || other == readerSite); }
};

/// Where each mark first appeared in one sandbox, and which sites have it already. It holds hashes, and no text.
class TextMemory {
public:
    /// Up to about 45 MiB.
    static constexpr qsizetype usualRoom = 1'000'000;

    explicit TextMemory(qsizetype room = usualRoom) : m_room(room) {}

    void noteRead(const TextSource &source, const ReadText &text);
    /// What the agent types before any page has shown it is its own.
    void noteTyped(const QString &untrusted);
    /// For text that the guest has of itself, such as its browser's name.
    void noteOwn(const QString &untrusted);
    void noteSent(const QString &site, const std::vector<TextMark> &marks);

    /// Null if it was never read, or is the agent's own.
    const TextSource *sourceOf(const TextMark &mark) const;
    /// Whether the site has shown it or been sent it, or its address was written with it.
    bool isKnownAt(const QString &site, const TextMark &mark) const;
    /// Whether it was the agent that wrote it into an address of this site.
    bool wasAimedAt(const QString &site, const TextMark &mark) const;
    /// Whether the agent has typed it, and no request has carried it since.
    bool isFreshlyTyped(const TextMark &mark) const;

    qsizetype size() const;
    void save(QDataStream &stream) const;
    void load(QDataStream &stream);

private:
    enum class Role : quint8 { Read, Own, Known, Aimed, Typed };

    struct Entry {
        /// For Role::Read, that of its source.
        quint32 serial = 0;
        /// Who is charged for it: a site's prose, or its codes.
        quint16 account = 0;
        Role role = Role::Read;
    };

    Entry entryFor(const TextMark &mark, const QString &chargedSite, Role role) const;
    bool has(quint64 key, Role role) const;
    void noteHeldBy(const TextSource &holder, const TextMark &mark);
    void noteLinks(const QString &text, const QString &ownSite, Role role);
    void makeRoom();
    void forgetOlderHalfOfLargestAccounts();
    void forgetUnusedSources();

    qsizetype m_room;
    quint32 m_serial = 0;
    /// By a mark's hash where it first appeared, and by that hash and a site for what holds there.
    QHash<quint64, Entry> m_entries;
    QHash<quint32, TextSource> m_sources;
};

} // namespace glovebox
