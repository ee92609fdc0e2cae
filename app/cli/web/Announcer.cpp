#include "web/Announcer.h"

#include "base/Clock.h"

namespace glovebox {

namespace {

/// What comes meanwhile goes into one notification, so a guest cannot make a phone ring without end.
constexpr Milliseconds restAfterSending = 5s;
constexpr Milliseconds longestRest = 2min;
constexpr qsizetype maxLines = 5;

} // namespace

Announcer::Announcer(const EngineFeed *feed, QString origin, const QList<NotifyTarget> &targets)
    : m_feed(feed), m_origin(std::move(origin))
{
    for (const NotifyTarget &target : targets)
        m_channels.push_back({target});
}

void Announcer::start()
{
    for (Channel &channel : m_channels)
        detach(serve(&channel));
}

void Announcer::report() const
{
    QJsonArray problems;
    for (const Channel &channel : m_channels) {
        if (!channel.problem.isEmpty())
            problems += channel.problem;
    }
    detach(m_feed->call("page.report", {{"problems", problems}}));
}

Task<> Announcer::serve(Channel *channel)
{
    for (Milliseconds rest = restAfterSending;;) {
        std::optional<bool> isDelivered = co_await tellOfCards(channel);
        if (!isDelivered)
            isDelivered = co_await tellOfTasks(channel);
        if (isDelivered) {
            rest = *isDelivered ? restAfterSending : std::min(2 * rest, longestRest);
            co_await sleepFor(rest);
        } else {
            co_await m_feed->changed().waitUntil([this, seen = m_feed->version()] { return m_feed->version() != seen; },
                                                 m_firstSeen.isEmpty() ? noTimeout : 500ms);
        }
    }
}

Task<std::optional<bool>> Announcer::tellOfCards(Channel *channel)
{
    const QList<QJsonObject> cards = dueCards(*channel);
    if (cards.isEmpty())
        co_return std::nullopt;
    if (!co_await deliver(channel, aboutCards(cards, channel->target.getsHeadlines)))
        co_return false;
    for (const QJsonObject &card : cards)
        channel->told += card["id"].toString();
    co_return true;
}

Task<std::optional<bool>> Announcer::tellOfTasks(Channel *channel)
{
    const auto outcomes = m_feed->outcomes();
    QStringList lines;
    // Those of the first listing are from before this process.
    if (outcomes && channel->outcomes) {
        for (const auto &[sandbox, count] : outcomes->asKeyValueRange()) {
            if (count > channel->outcomes->value(sandbox))
                lines += formatted("Sandbox %1: the agent has stopped.", sandbox);
        }
    }
    const QString title = lines.size() == 1 ? "A task has ended" : formatted("%1 tasks have ended", lines.size());
    if (!lines.isEmpty() && !co_await deliver(channel, {title, lines.mid(0, maxLines).join('\n'), m_origin + '/'}))
        co_return false;
    channel->outcomes = outcomes;
    co_return lines.isEmpty() ? std::nullopt : std::optional(true);
}

QList<QJsonObject> Announcer::dueCards(Channel &channel)
{
    const Milliseconds now = uptime();
    QHash<QString, Milliseconds> firstSeen;
    QList<QJsonObject> due;
    for (const QJsonValue card : m_feed->approvals()) {
        const QString id = card["id"].toString();
        firstSeen[id] = m_firstSeen.value(id, now);
        if (now >= firstSeen[id] + channel.target.after && !channel.told.contains(id))
            due += card.toObject();
    }
    channel.told.removeIf([&firstSeen](const QString &id) { return !firstSeen.contains(id); });
    m_firstSeen = firstSeen;
    return due;
}

Notification Announcer::aboutCards(const QList<QJsonObject> &cards, bool withHeadlines) const
{
    constexpr qsizetype maxLineLength = 160;
    QStringList lines;
    for (const QJsonObject &card : cards.mid(0, maxLines)) {
        // A rule's name is the operator's word. All else on a card may be the guest's.
        const QString what =
            withHeadlines ? card["headline"].toString() : "held by the rule " + inQuotes(card["rule"].toString());
        lines += elided(formatted("Sandbox %1: %2", card["sandbox"].toString(), what), maxLineLength);
    }
    const bool isOne = cards.size() == 1;
    return {isOne ? "A request waits for approval" : formatted("%1 requests wait for approval", cards.size()),
            lines.join('\n'), m_origin + (isOne ? "/#request=" + cards.first()["id"].toString() : "/"), true};
}

Task<bool> Announcer::deliver(Channel *channel, Notification notification)
{
    const Result<> sent = co_await channel->target.send(&m_client, notification);
    const QString problem =
        sent ? QString() : formatted("Cannot notify %1. %2", channel->target.name(), sent.error().message);
    if (std::exchange(channel->problem, problem) != problem) {
        if (!sent)
            qWarning("%s", qPrintable(problem));
        report();
    }
    co_return sent.has_value();
}

} // namespace glovebox
