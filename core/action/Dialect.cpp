#include "action/Dialect.h"

#include "action/Fields.h"

namespace glovebox {

namespace {

std::vector<Dialect> allDialects()
{
    return {anthropicDialect(), openAiDialect(), geminiDialect()};
}

QJsonArray itemsOf(const QJsonValue &value)
{
    return value.isArray() ? value.toArray() : QJsonArray{value};
}

} // namespace

Result<Dialect> dialectNamed(const QString &name)
{
    for (const Dialect &dialect : allDialects()) {
        if (dialect.name == name)
            return dialect;
    }
    return badInput("Unknown dialect %1. The dialects are anthropic, openai and gemini.", inQuotes(name));
}

Dialect dialectOf(const QJsonValue &untrusted)
{
    for (const auto &item : itemsOf(untrusted)) {
        for (const Dialect &dialect : allDialects()) {
            if (dialect.isCall(item.toObject()))
                return dialect;
        }
    }
    return anthropicDialect();
}

Result<Turn> Turn::parse(const Dialect &dialect, const QJsonValue &untrusted, const Viewport &viewport)
{
    Turn turn;
    turn.m_dialect = dialect;
    turn.m_isList = untrusted.isArray();
    for (const auto &item : itemsOf(untrusted)) {
        if (!item.isObject())
            return badInput("Expected a tool call as a JSON object, or a list of them.");
        if (dialect.isCall(item.toObject()))
            turn.m_items.push_back(item.toObject());
    }
    if (turn.m_items.empty()) {
        const Dialect likely = dialectOf(untrusted);
        const bool isOtherDialect = likely.isCall(itemsOf(untrusted).at(0).toObject());
        return badInput("Found no tool call in the %1 dialect.%2", dialect.name,
                        isOtherDialect ? formatted(" This looks like the %1 dialect.", likely.name) : QString());
    }
    if (turn.m_items.size() > mostActionsInCall)
        return badInput("A turn has at most %1 tool calls.", mostActionsInCall);
    for (const QJsonObject &item : turn.m_items) {
        turn.m_calls.push_back(dialect.parse(item, viewport));
        turn.m_calls.back().dialect = dialect.name;
    }
    return turn;
}

QJsonValue Turn::reply(const std::vector<Outcome> &outcomes) const
{
    QJsonArray replies;
    QJsonArray remarks;
    for (size_t i = 0; i < m_items.size(); ++i) {
        QJsonArray items = m_dialect.reply(m_items[i], outcomes.at(i));
        replies.append(items.takeAt(0));
        for (const auto &remark : std::as_const(items))
            remarks.append(remark);
    }
    if (!m_isList)
        return replies.at(0);
    for (const auto &remark : std::as_const(remarks))
        replies.append(remark);
    return replies;
}

} // namespace glovebox
