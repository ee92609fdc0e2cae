#include "service/agent/McpSession.h"

#include "action/Tools.h"
#include "base/Json.h"
#include "base/Version.h"
#include "service/agent/ToolCatalogue.h"

namespace glovebox {

namespace {

QJsonObject serverIdentity()
{
    return {{"name", "glovebox"}, {"title", "Glovebox"}, {"version", productVersion()}};
}

QJsonObject serverOffer()
{
    return {{"capabilities", QJsonObject{{"tools", QJsonObject()}}},
            {"instructions", "A throwaway Linux desktop in a VM, which starts at the first call. A person may have to "
                             "approve an action: when a result is pending, call wait_for_approval with its handle."}};
}

QJsonObject cacheable(QJsonObject result)
{
    result["ttlMs"] = 0;
    result["cacheScope"] = "private";
    return result;
}

QJsonObject resultResponse(const QJsonValue &id, QJsonObject result, bool isModern)
{
    if (isModern) {
        QJsonObject meta = result["_meta"].toObject();
        meta["io.modelcontextprotocol/serverInfo"] = serverIdentity();
        result["_meta"] = meta;
        result["resultType"] = "complete";
    }
    return {{"jsonrpc", "2.0"}, {"id", id}, {"result", result}};
}

bool isModernRequest(const QJsonObject &params)
{
    return params["_meta"][QLatin1String(mcp::versionKey)] == mcp::modernVersion;
}

QJsonObject toolCallResult(const Outcome &outcome)
{
    QJsonArray content;
    QString text = outcome.textWithWarning();
    if (!outcome.png.isEmpty()) {
        content.append(
            QJsonObject{{"type", "image"}, {"mimeType", outcome.pictureType()}, {"data", outcome.pictureInBase64()}});
        if (outcome.settled)
            text = (text + "\nThe screen had settled.").trimmed();
    }
    if (outcome.isUnfinished())
        text += formatted(" To go on, call wait_for_approval with {\"handle\": \"%1\"}.", outcome.handle);
    content.append(QJsonObject{{"type", "text"}, {"text", text.isEmpty() ? "Done." : text}});

    QJsonObject facts = outcomeToJson(outcome);
    for (const char *repeated : {"text", "stdout", "stderr"})
        facts.remove(repeated);
    QJsonObject result{{"content", content},
                       {"isError", !outcome.isDone() && !outcome.isUnfinished()},
                       {"_meta", QJsonObject{{"glovebox/outcome", facts}}}};
    // Only here: some clients show their model the structured content alone, which would hide a picture.
    if (outcome.isUnfinished()) {
        facts["text"] = text;
        result["structuredContent"] = facts;
    }
    return result;
}

/// Tells a client that asked for progress why its call takes so long.
class ProgressReporter {
public:
    ProgressReporter(QJsonValue token, std::function<void(const QJsonObject &)> notify)
        : m_token(std::move(token)), m_notify(std::move(notify))
    {
        QObject::connect(&m_timer, &QTimer::timeout, &m_timer, [this] { report(m_message); });
        m_timer.start(10s);
    }

    void report(const QString &message)
    {
        m_message = message;
        if (m_notify && (m_token.isString() || m_token.isDouble())) {
            m_notify(
                {{"jsonrpc", "2.0"},
                 {"method", "notifications/progress"},
                 {"params", QJsonObject{{"progressToken", m_token}, {"progress", ++m_count}, {"message", message}}}});
        }
    }

private:
    QJsonValue m_token;
    std::function<void(const QJsonObject &)> m_notify;
    QString m_message = "Working.";
    int m_count = 0;
    QTimer m_timer;
};

} // namespace

Task<QJsonValue> McpSession::handle(QJsonValue untrusted, McpLink link)
{
    const auto self = shared_from_this();
    if (!untrusted.isArray())
        co_return co_await handleOne(untrusted.toObject(), link);
    const QJsonArray batch = untrusted.toArray();
    if (batch.isEmpty() || batch.size() > maxActionsInCall)
        co_return mcp::errorResponse({}, mcp::InvalidRequest,
                                     formatted("A batch has 1 to %1 messages.", maxActionsInCall));
    QJsonArray responses;
    for (const auto &message : batch) {
        if (const QJsonValue response = co_await handleOne(message.toObject(), link); !response.isNull())
            responses.append(response);
    }
    co_return responses.isEmpty() ? QJsonValue() : responses;
}

void McpSession::close()
{
    for (const auto &[key, running] : m_running)
        stop(key);
    if (m_hasCalledTool)
        detach(m_sandbox->agentLeft());
}

Task<QJsonValue> McpSession::handleOne(QJsonObject message, McpLink link)
{
    const QJsonValue id = message.value("id");
    const QString method = message.value("method").toString();
    const QJsonObject params = message.value("params").toObject();
    if (method.isEmpty() && (message.contains("result") || message.contains("error")))
        co_return {};
    if (message.value("jsonrpc") != "2.0" || method.isEmpty() || !(id.isUndefined() || id.isString() || id.isDouble()))
        co_return mcp::errorResponse(id, mcp::InvalidRequest,
                                     "Not a JSON-RPC 2.0 request: it needs \"jsonrpc\" and \"method\".");
    if (id.isUndefined()) {
        if (method == "notifications/cancelled")
            stop(toJson(params["requestId"]));
        co_return {};
    }

    const QJsonValue version = params["_meta"][QLatin1String(mcp::versionKey)];
    if (!version.isUndefined() && !mcp::versions().contains(version.toString()))
        co_return mcp::unsupportedVersion(id, version.toString());
    const bool isModern = isModernRequest(params);

    if (method == "tools/call")
        co_return co_await callTool(id, params, link);
    if (method == "tools/list") {
        const QJsonObject result{{"tools", offeredTools(*m_sandbox)}};
        co_return resultResponse(id, isModern ? cacheable(result) : result, isModern);
    }
    if (method == "server/discover") {
        QJsonObject result = cacheable(serverOffer());
        result["supportedVersions"] = QJsonArray::fromStringList(mcp::versions());
        co_return resultResponse(id, result, true);
    }
    if (method == "initialize" && !isModern) {
        const QStringList legacyVersions = mcp::versions().mid(1);
        const QString wanted = params["protocolVersion"].toString();
        QJsonObject result = serverOffer();
        result["protocolVersion"] = legacyVersions.contains(wanted) ? wanted : legacyVersions.first();
        result["serverInfo"] = serverIdentity();
        co_return resultResponse(id, result, false);
    }
    if (method == "ping" && !isModern)
        co_return resultResponse(id, {}, false);
    co_return mcp::errorResponse(id, mcp::MethodNotFound, formatted("Unknown method %1.", inQuotes(method)));
}

Task<QJsonValue> McpSession::callTool(QJsonValue id, QJsonObject params, McpLink link)
{
    const QString name = params.value("name").toString();
    const QJsonObject arguments = Fields(params).object("arguments").value_or(QJsonObject());
    auto call = parseToolCall(name, arguments, m_sandbox->viewport());
    if (!call && name != "wait_for_approval")
        co_return mcp::errorResponse(id, mcp::InvalidParams, formatted("Unknown tool %1.", inQuotes(name)));
    const QByteArray key = toJson(id);
    const auto running = std::make_shared<Running>(Running{link.gone});
    if (!m_running.emplace(key, running).second)
        co_return mcp::errorResponse(id, mcp::InvalidRequest, "A request with this id is still running.");
    m_hasCalledTool = true;

    ProgressReporter progress(params.value("_meta")[u"progressToken"], link.notify);
    const Caller caller{
        .cancel = link.gone,
        .timeout = timeout,
        .onHeld = [&progress](const Approval &) { progress.report("Waiting for a person's approval."); },
        .merelyLeft = [&] { return !link.goneMeansCancelled && !running->wasAskedToStop; }};
    if (call)
        call->dialect = "mcp";
    const Outcome outcome = co_await (call ? m_sandbox->submit(std::move(*call), caller)
                                           : m_sandbox->resume(arguments["handle"].toString(), caller));
    m_running.erase(key);
    if (link.gone.isCancelled())
        co_return {};
    co_return resultResponse(id, toolCallResult(outcome), isModernRequest(params));
}

void McpSession::stop(const QByteArray &requestKey)
{
    if (const auto found = m_running.find(requestKey); found != m_running.end()) {
        found->second->wasAskedToStop = true;
        found->second->cancel.cancel();
    }
}

} // namespace glovebox
