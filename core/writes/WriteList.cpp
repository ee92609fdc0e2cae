#include "writes/WriteList.h"

#include "base/Json.h"
#include "base/Text.h"
#include "base/Units.h"
#include "policy/Decision.h"
#include "record/EventKind.h"
#include "record/SessionReader.h"

#include <algorithm>

namespace glovebox {

namespace {

constexpr qsizetype maxUnreadSites = 20;

QString shortText(const QJsonObject &event, const char *name, qsizetype longest = 300)
{
    return elided(event[name].toString(), longest);
}

template <typename T>
void rememberLatest(QMap<qint64, T> &latest, qint64 seq, const T &value)
{
    constexpr qsizetype maxRemembered = 2000;
    latest.insert(seq, value);
    if (latest.size() > maxRemembered)
        latest.erase(latest.constBegin());
}

/// SessionReader::summary() counts by the same test.
bool isWriteEvent(const QJsonObject &event)
{
    static const QStringList reading{"", "GET", "HEAD", "OPTIONS"};
    return event["write"].toBool() || (!event["classified"].toBool() && !reading.contains(event["method"].toString()));
}

QString siteOfEvent(const QJsonObject &event)
{
    QString host = shortText(event, "host");
    const int port = event["port"].toInt();
    if (port == 0 || port == 80 || port == 443)
        return host;
    return formatted(host.contains(':') ? "[%1]:%2" : "%1:%2", host, port);
}

} // namespace

Result<WriteList> WriteList::read(SessionReader &reader, const std::atomic_bool &stop)
{
    WriteList list;
    GB_TRY(reader.readEvents({.maxTextLength = MiB}, [&](const Event &event) -> Result<> {
        if (stop)
            return failure(ErrorKind::Cancelled, "The writes are no longer wanted.");
        list.add(event.toJson());
        return {};
    }));
    return list;
}

bool WriteList::add(const QJsonObject &event)
{
    const qint64 seq = event["seq"].toInteger();
    if (seq <= m_lastSeq)
        return false;
    m_lastSeq = seq;
    const EventKind kind = EventKind::of(event);
    if (kind == EventKind::Network)
        return addAttempt(event);
    if (kind == EventKind::NetworkResult)
        return addResult(event);

    if (kind == EventKind::Action || kind == EventKind::Exec) {
        addStep(event);
    } else if (kind == EventKind::Approval || kind == EventKind::Decision) {
        addDecision(event);
    } else if (kind == EventKind::NetworkHeld && event["type"] == "request") {
        rememberLatest(m_held, seq, {shortText(event, "text", 2000).section('\n', 0, 0)});
    } else if (kind == EventKind::Grant) {
        const qint64 length = std::clamp<qint64>(event["ms"].toInteger(), 0, std::numeric_limits<int>::max());
        rememberLatest(m_grants, seq,
                       {shortText(event, "grant"), shortText(event, "rule"), shortText(event, "site"),
                        shortText(event, "by"), momentOf(event["time"].toString()) + length});
    } else if (kind == EventKind::GrantRevoked) {
        m_grants.removeIf([&event](const auto &grant) { return event["grant"] == grant.value().id; });
    }
    return false;
}

void WriteList::addStep(const QJsonObject &event)
{
    static const QStringList onlyLooking{"screenshot", "zoom", "read_screen", "wait", "cursor_position", "move"};
    QString summary = shortText(event, "summary");
    if (EventKind::of(event) == EventKind::Exec)
        summary = "The operator ran: " + shortText(event, "command");
    else if (const QString label = shortText(event, "label", 100); !label.isEmpty() && !summary.contains(label))
        summary = formatted("%1 on \"%2\"", event["type"] == "click" ? summary.section(" at (", 0, 0) : summary, label);
    rememberLatest(m_steps, m_lastSeq, {m_lastSeq, summary});
    if (!onlyLooking.contains(event["type"].toString()))
        m_lastInput = m_lastSeq;
}

void WriteList::addDecision(const QJsonObject &event)
{
    const qint64 subject = event["action"].toInteger();
    const QString approvedBy = event["state"] == "approved" ? shortText(event, "by") : QString();
    if (const auto step = m_steps.find(subject); step != m_steps.end())
        step->approvedBy = approvedBy;
    if (const auto held = m_held.find(subject); held != m_held.end()) {
        held->approvedBy = approvedBy;
        if (EventKind::of(event) == EventKind::Approval)
            held->headline = shortText(event, "headline");
    }
}

bool WriteList::noteUnreadSite(const QJsonObject &event)
{
    const bool isUnread = event["websocket"].toBool() || !event["protocol"].toString("http").startsWith("http");
    const QString site = siteOfEvent(event);
    if (!isUnread || event["verdict"] != "allow" || m_unreadSites.size() > maxUnreadSites ||
        m_unreadSites.contains(site))
        return false;
    m_unreadSites += site;
    return true;
}

bool WriteList::addAttempt(const QJsonObject &event)
{
    const bool isNewlyUnread = noteUnreadSite(event);
    if (!isWriteEvent(event))
        return isNewlyUnread;
    RecordedWrite write{.seq = m_lastSeq,
                        .time = shortText(event, "time"),
                        .site = siteOfEvent(event),
                        .headline = shortText(event, "headline"),
                        .shape = shortText(event, "shape"),
                        .method = shortText(event, "method"),
                        .url = shortText(event, "url", 1000),
                        .omitted = shortText(event, "omitted"),
                        .isFromTakeover = event["private"].toBool(),
                        .wasSent = event["verdict"] == "allow",
                        .rule = shortText(event, "rule"),
                        .reason = shortText(event, "reason"),
                        .by = shortText(event, "by"),
                        .wasGranted = event.contains("grant")};
    if (const qint64 step = event["step"].toInteger(); step > 0)
        write.step = m_steps.value(step, {step, "An earlier step"});
    if (!event["classified"].toBool() && !event["write"].toBool())
        inferOrigin(write, event);
    if (write.headline.isEmpty())
        write.headline = elided(write.method + " /" + write.url.section('/', 3), 300);
    keep(std::move(write), event);
    return true;
}

void WriteList::inferOrigin(RecordedWrite &write, const QJsonObject &event)
{
    if (!write.isFromTakeover) {
        write.step = m_steps.value(m_lastInput);
        write.isStepInferred = write.step.seq != 0;
    }
    if (!write.wasSent)
        return;
    // The card of a request that was made during a takeover has no text.
    const QString line = write.isFromTakeover ? QString() : visibleText(write.method + ' ' + write.url);
    for (auto held = m_held.begin(); held != m_held.end(); ++held) {
        if (held->line == line && !held->approvedBy.isEmpty()) {
            write.by = held->approvedBy;
            write.headline = held->headline;
            m_held.erase(held);
            return;
        }
    }
    const Moment moment = momentOf(write.time);
    for (const TimedGrant &grant : std::as_const(m_grants)) {
        if (grant.rule == write.rule && event["host"] == grant.site && moment <= grant.until) {
            write.by = grant.by;
            write.wasGranted = true;
        }
    }
}

void WriteList::keep(RecordedWrite write, const QJsonObject &event)
{
    constexpr qsizetype maxSent = 50'000;
    constexpr qsizetype maxRefused = 2000;
    constexpr qint64 maxCharacters = 32 * MiB;
    // A page that is refused tries again every few seconds.
    const bool isBackground = !write.wasSent && write.rule == ruleNameOf(DecidedBy::Background);
    const QString kind = write.site + ' ' + write.shape;
    if (isBackground && m_background.contains(kind)) {
        ++m_refused[m_background[kind]].times;
        return;
    }
    QList<RecordedWrite> &list = write.wasSent ? m_sent : m_refused;
    if (list.size() == (write.wasSent ? maxSent : maxRefused)) {
        ++(write.wasSent ? m_unlistedSent : m_unlistedRefused);
        return;
    }
    if (isBackground)
        m_background[kind] = list.size();

    // Refused writes take at most half of the room, so that a flood of them hides nothing that was sent.
    const QString fields = event["fields"].toString();
    if (m_keptCharacters + fields.size() > maxCharacters / (write.wasSent ? 1 : 2)) {
        write.omitted = "Its fields are only in the log, since the session has so many.";
    } else if (!fields.isEmpty()) {
        m_keptCharacters += fields.size();
        const Result<QJsonValue> parsed = parseJson(fields.toUtf8());
        write.fields = parsed.value_or(QJsonValue()).toArray();
        write.lacksFields = !parsed;
    }
    list += std::move(write);
}

bool WriteList::addResult(const QJsonObject &event)
{
    const qint64 seq = event["action"].toInteger();
    const qsizetype index =
        std::ranges::lower_bound(std::as_const(m_sent), seq, {}, &RecordedWrite::seq) - m_sent.cbegin();
    if (index == m_sent.size() || m_sent.at(index).seq != seq)
        return false;
    RecordedWrite &write = m_sent[index];
    write.hasEnded = true;
    write.status = event["status"].toInt();
    write.error = shortText(event, "error");
    return true;
}

QStringList WriteList::caveats() const
{
    QStringList sentences;
    if (!m_unreadSites.isEmpty()) {
        sentences += formatted("What went through a tunnel or a WebSocket is not listed: %1%2.",
                               m_unreadSites.mid(0, maxUnreadSites).join(", "),
                               m_unreadSites.size() > maxUnreadSites ? " and others" : "");
    }
    if (m_unlistedSent > 0)
        sentences += formatted("Further writes that were sent are only in the log: %1.", m_unlistedSent);
    if (m_unlistedRefused > 0)
        sentences += formatted("Further writes that were refused are only in the log: %1.", m_unlistedRefused);
    return sentences;
}

} // namespace glovebox
