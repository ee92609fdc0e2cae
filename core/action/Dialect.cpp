#include "action/Dialect.h"

#include "action/Fields.h"

#include <algorithm>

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

/// What a model says or thinks, and what its vendor does for it.
bool isProse(const QJsonValue &item)
{
    static const QStringList types{
        "text",        "thinking",    "redacted_thinking", "server_tool_use", "web_search_tool_result", "message",
        "reasoning",   "output_text", "refusal",           "web_search_call", "file_search_call",       "thought",
        "model_output"};
    static const QStringList partKeys{"text", "thought", "thoughtSignature", "thought_signature"};
    if (const QJsonObject part = item.toObject(); !part.contains("type"))
        return std::ranges::all_of(
            part.keys(), [&part](const QString &key) { return partKeys.contains(key) || part[key].isNull(); });
    // A whole message may hold calls, which must not be lost.
    const QJsonArray content = item[u"content"].toArray();
    const auto isToolUse = [](const QJsonValue &block) { return block[u"type"] == "tool_use"; };
    return types.contains(item[u"type"].toString()) && std::none_of(content.begin(), content.end(), isToolUse);
}

std::optional<Dialect> dialectWithCallIn(const QJsonArray &items)
{
    for (const Dialect &dialect : allDialects()) {
        if (std::any_of(items.begin(), items.end(),
                        [&](const QJsonValue &item) { return dialect.isCall(item.toObject()); }))
            return dialect;
    }
    return std::nullopt;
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
    return dialectWithCallIn(itemsOf(untrusted)).value_or(anthropicDialect());
}

Result<Turn> Turn::parse(const Dialect &dialect, const QJsonValue &untrusted, const Viewport &viewport)
{
    Turn turn;
    turn.m_dialect = dialect;
    turn.m_isList = untrusted.isArray();
    const QJsonArray items = itemsOf(untrusted);
    for (const auto &item : items) {
        if (!item.isObject())
            return badInput("Expected a tool call as a JSON object, or a list of them.");
        if (dialect.isCall(item.toObject()))
            turn.m_items.push_back(item.toObject());
    }
    if (turn.m_items.empty()) {
        if (const auto likely = dialectWithCallIn(items))
            return badInput("Found no tool call in the %1 dialect. This looks like the %2 dialect.", dialect.name,
                            likely->name);
        if (!turn.m_isList || !std::all_of(items.begin(), items.end(), isProse))
            return badInput("Found no tool call. Send the model's content blocks, output items or parts, unchanged.");
    }
    if (turn.m_items.size() > maxActionsInCall)
        return badInput("A turn has at most %1 tool calls.", maxActionsInCall);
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

bool Turn::leavesSafetyCheckOpen(const std::vector<Outcome> &outcomes) const
{
    for (size_t i = 0; i < m_calls.size(); ++i) {
        if (m_calls[i].safetyFlag && !outcomes.at(i).safetyApproved)
            return true;
    }
    return false;
}

} // namespace glovebox
