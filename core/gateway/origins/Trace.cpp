#include "gateway/origins/Trace.h"

#include "gateway/origins/Encodings.h"
#include "gateway/origins/RequestParts.h"
#include "policy/Settings.h"
#include "policy/writes/Names.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

QString placeOfSource(const TextSource &source)
{
    return source.isFile() ? QString(copiedInFiles) : source.site;
}

/// What a field of this name holds, for a person. Empty unless that decides who gets something.
QString roleOfField(const QString &name)
{
    static const QRegularExpression account(
        R"((^|_)(iban|account(_?(number|no|id))?|routing(_number)?|wallet|konto(nummer)?)(_\d+)?$)");
    static const QRegularExpression address(R"((^|_)(address(_?line)?|street|addr|strasse|adresse)(_?\d+)?$)");
    static const QRegularExpression recipient(
        R"((^|_)(to|cc|bcc|recipients?|payee|beneficiary|invitee|collaborator|member|share_with|phone|mobile)(_name|_\d+)?$)");
    const QString plain = plainName(name.right(100));
    return plain.contains(account)     ? "account number"
           : plain.contains(address)   ? "address"
           : plain.contains(recipient) ? "recipient"
                                       : QString();
}

QString roleOfMark(const TextMark &mark, QStringView words, const QString &fieldRole)
{
    static const QRegularExpression ibanOrWallet(
        R"(\A([A-Z]{2}\d\d( ?[A-Z0-9]){11,30}|0x[0-9a-fA-F]{40}|bc1[a-z0-9]{25,62})\z)");
    if (mark.isProse())
        return {};
    if (mark.kind == TextMark::Kind::Email)
        return fieldRole == "recipient" ? fieldRole : "address";
    return words.size() < 100 && words.toString().contains(ibanOrWallet) ? "account number" : fieldRole;
}

/// A stretch of one part that has one source.
struct Finding {
    const TextSource *source = nullptr;
    qsizetype start = 0;
    qsizetype end = 0;
    bool isCarried = false;
    /// As roleOfField() gives it, if the text is from a page.
    QString role;
    bool isPassword = false;
};

class Tracer {
public:
    Tracer(const GuestRequest &request, bool mayBeAPages, const TextMemory &memory, const TaskText &task)
        : m_memory(memory), m_task(task), m_site(siteOf(request.facts.endpoint.host))
    {
        m_isSiteInTask = task.names(request.facts.endpoint.host) || task.names(m_site);
        const FetchContext &context = request.context;
        if (mayBeAPages && !context.pageHost.isEmpty())
            m_pageSite = siteOf(context.pageHost);
        m_isPagesOwnRead = mayBeAPages && context.isPagesRead && !request.facts.changesState();
    }

    void follow(const RequestPart &part)
    {
        for (const DecodedText &decoded : decodingsOf(part.text)) {
            std::vector<Finding> findings = findingsIn(part, decoded.text);
            if (findings.empty() && part.kind == RequestPart::Kind::Field && decoded.text == part.text)
                addName(part.field, findings);
            for (const QStringView piece : QStringView(decoded.text).tokenize(textBreak))
                addPassword(part, piece.trimmed(), findings);
            for (const Finding &finding : findings)
                note(part, decoded, finding);
        }
    }

    Trace result() const
    {
        Trace trace{m_carriedFrom};
        for (const QJsonObject &note : m_recipients + m_others)
            trace.notes += note;
        return trace;
    }

private:
    bool isCarried(const TextMark &mark) const
    {
        if (m_memory.isKnownAt(m_site, mark))
            return false;
        if (m_memory.isFreshlyTyped(mark) || m_memory.wasAimedAt(m_site, mark))
            return true;
        // A page tells its analytics its title, and among the numbers of its pictures some match by chance.
        const bool isPagesOwn = !m_pageSite.isEmpty() && m_memory.isKnownAt(m_pageSite, mark);
        const bool mayBeChance = m_isPagesOwnRead && mark.kind == TextMark::Kind::ShortCode;
        return !isPagesOwn && !mayBeChance;
    }

    std::vector<Finding> findingsIn(const RequestPart &part, QStringView text) const
    {
        constexpr size_t maxFindings = 32;
        std::vector<Finding> findings;
        std::optional<QString> fieldRole;
        for (const TextMark &mark : marksOfSent(text)) {
            const TextSource *source = m_memory.sourceOf(mark);
            const QStringView words = text.sliced(mark.start, mark.end - mark.start);
            if (!source || m_task.gives(mark, words))
                continue;
            Finding found{source, mark.start, mark.end, isCarried(mark)};
            if (part.kind == RequestPart::Kind::Field && !source->isFile() && !part.field.isFolded) {
                fieldRole = fieldRole ? *fieldRole : roleOfField(part.field.name);
                found.role = roleOfMark(mark, words, *fieldRole);
            }
            if (!found.isCarried && found.role.isEmpty())
                continue;
            const auto overlaps = [&found](const Finding &other) {
                return other.source == found.source && other.isCarried >= found.isCarried && other.start < found.end &&
                       found.start < other.end;
            };
            const auto isFromSamePlace = [&found](const Finding &other) {
                return other.isCarried && other.source->site == found.source->site;
            };
            if (const auto same = std::ranges::find_if(findings, overlaps); same != findings.end())
                widen(*same, found);
            else if (findings.size() < maxFindings ||
                     (found.isCarried && std::ranges::none_of(findings, isFromSamePlace)))
                findings.push_back(found);
        }
        return findings;
    }

    /// A recipient is quoted alone, and anything else as far as it goes.
    static void widen(Finding &finding, const Finding &other)
    {
        if (!finding.role.isEmpty() && other.role.isEmpty())
            return;
        finding.start = std::min(finding.start, other.start);
        finding.end = std::max(finding.end, other.end);
        if (finding.role.isEmpty())
            finding.role = other.role;
    }

    /// A task gives a password for the sites that it names, and not for every form that asks for it.
    void addPassword(const RequestPart &part, QStringView text, std::vector<Finding> &findings) const
    {
        // A shorter one may be an ordinary word.
        constexpr qsizetype shortestUnmistakable = 12;
        if (m_isSiteInTask || (!part.field.isPassword && text.size() < shortestUnmistakable))
            return;
        const TextMark mark = markOfPassword(text);
        if (const TextSource *source = m_memory.sourceOf(mark); source && !m_memory.isKnownAt(m_site, mark))
            findings = {{.source = source, .isCarried = true, .isPassword = true}};
    }

    /// A name or a postal address has no form by which to tell it, so it takes the field's name to.
    void addName(const Field &field, std::vector<Finding> &findings) const
    {
        constexpr qsizetype longestName = 200;
        if (field.value.size() > longestName || field.value.contains('@') || field.isFolded)
            return;
        const std::vector<TextMark> marks = marksOfName(field.value);
        const TextSource *latest = nullptr;
        for (const TextMark &mark : marks) {
            const TextSource *source = m_memory.sourceOf(mark);
            if (!source)
                return;
            latest = latest && latest->serial > source->serial ? latest : source;
        }
        // One word that was not typed is more likely a folder or a choice.
        if (!latest || latest->isFile() || (!field.isTyped && !field.value.contains(' ')) ||
            m_task.gives(marks.front(), field.value))
            return;
        if (const QString role = roleOfField(field.name); !role.isEmpty())
            findings.push_back({latest, 0, field.value.size(), false, role});
    }

    void note(const RequestPart &part, const DecodedText &decoded, const Finding &finding)
    {
        constexpr qsizetype maxOfAKind = 4;
        const TextSource &source = *finding.source;
        const bool isNewPlace = finding.isCarried && !m_carriedFrom.contains(placeOfSource(source));
        QList<QJsonObject> &notes = finding.role.isEmpty() ? m_others : m_recipients;
        if (isNewPlace)
            m_carriedFrom += placeOfSource(source);
        else if (notes.size() >= maxOfAKind || (part.kind != RequestPart::Kind::Field && m_hasFieldNote))
            return;
        const QString words = decoded.text.sliced(finding.start, finding.end - finding.start);
        if (m_noted.contains(stableHash(words.simplified())) && !isNewPlace)
            return;
        m_noted += stableHash(words.simplified());
        m_hasFieldNote = m_hasFieldNote || (part.kind == RequestPart::Kind::Field && finding.isCarried);
        const QString quote = part.mayQuote(decoded.text) ? inQuotes(words.simplified()) : QString();
        const QString text = sentenceOf(part, decoded.encoding, finding, quote);
        if (std::ranges::any_of(notes, [&text](const QJsonObject &other) { return other["text"] == text; }))
            return;
        notes += QJsonObject{{"text", text},       {"carried", finding.isCarried}, {"from", placeOfSource(source)},
                             {"url", source.url},  {"session", source.session},    {"event", source.event},
                             {"time", source.time}};
        if (!finding.role.isEmpty())
            notes.last()["field"] = part.shownName();
    }

    QString sentenceOf(const RequestPart &part, const QString &encoding, const Finding &finding,
                       const QString &quote) const
    {
        const TextSource &source = *finding.source;
        if (finding.isPassword)
            return formatted("%1 carries the password that was sent to %2.", part.subject(), source.name);
        if (!finding.role.isEmpty()) {
            const QString what = quote.isEmpty() ? formatted("%1 holds a value that", part.subject())
                                                 : formatted("The %1 %2", finding.role, quote);
            return m_task.text().isEmpty()
                       ? formatted("%1 first appeared in a page of %2.", what, source.name)
                       : formatted("%1 is not in the task. It first appeared in a page of %2.", what, source.name);
        }
        return formatted("%1 carries text %2%3%4", part.subject(),
                         source.isFile() ? "from the copied-in file " + inQuotes(source.name)
                                         : "that was read on " + source.name,
                         encoding.isEmpty() ? QString() : ", in " + encoding, quote.isEmpty() ? "." : ": " + quote);
    }

    const TextMemory &m_memory;
    const TaskText &m_task;
    QString m_site;
    QString m_pageSite;
    bool m_isPagesOwnRead = false;
    bool m_isSiteInTask = false;

    QStringList m_carriedFrom;
    QList<QJsonObject> m_recipients;
    QList<QJsonObject> m_others;
    QSet<quint64> m_noted;
    /// The body would only repeat it.
    bool m_hasFieldNote = false;
};

} // namespace

TaskText::TaskText(const QString &task) : m_text(task)
{
    for (const DecodedText &decoded : decodingsOf(task)) {
        for (const TextMark &mark : marksOfRead(decoded.text))
            m_marks += mark.hash;
        for (const quint64 word : wordHashesOf(decoded.text))
            m_words += word;
    }
}

bool TaskText::names(const QString &host) const
{
    const auto continuesName = [](QChar c) { return c.isLetterOrNumber() || c == '-'; };
    for (qsizetype at = -1; (at = m_text.indexOf(host, at + 1, Qt::CaseInsensitive)) >= 0;) {
        // A full stop may end the sentence.
        const QString after = m_text.mid(at + host.size(), 2).remove('.');
        const bool goesOn = !after.isEmpty() && continuesName(after.front());
        if (!goesOn && (at == 0 || !continuesName(m_text[at - 1])))
            return true;
    }
    return false;
}

bool TaskText::gives(const TextMark &mark, QStringView words) const
{
    if (!mark.isProse() || m_words.isEmpty())
        return m_marks.contains(mark.hash);
    return std::ranges::all_of(wordHashesOf(words), [this](quint64 word) { return m_words.contains(word); });
}

Trace traceOf(const GuestRequest &request, bool mayBeAPages, const TextMemory &memory, const TaskText &task)
{
    Tracer tracer(request, mayBeAPages, memory, task);
    for (const RequestPart &part : partsOf(request))
        tracer.follow(part);
    return tracer.result();
}

} // namespace glovebox
