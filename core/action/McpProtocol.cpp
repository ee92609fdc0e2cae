#include "action/McpProtocol.h"

#include "base/Json.h"

namespace glovebox {

QStringList mcp::versions()
{
    return {modernVersion, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
}

QJsonObject mcp::errorResponse(const QJsonValue &id, ErrorCode code, const QString &message, const QJsonObject &data)
{
    QJsonObject error{{"code", code}, {"message", message}};
    if (!data.isEmpty())
        error["data"] = data;
    QJsonObject response{{"jsonrpc", "2.0"}, {"error", error}};
    // Unlike JSON-RPC, MCP has no null id, and its SDKs drop a message with one.
    if (id.isString() || id.isDouble())
        response["id"] = id;
    return response;
}

QJsonObject mcp::unsupportedVersion(const QJsonValue &id, const QString &requested)
{
    return errorResponse(id, UnsupportedVersion, formatted("Unsupported protocol version %1.", inQuotes(requested)),
                         {{"supported", QJsonArray::fromStringList(versions())}, {"requested", elided(requested, 64)}});
}

} // namespace glovebox
