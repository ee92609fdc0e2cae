#include "McpClient.h"

#include "base/Json.h"
#include "base/Process.h"
#include "base/Version.h"
#include "client/EngineConnection.h"

namespace glovebox {

Task<Result<>> McpClient::start(QString sandbox)
{
    QObject::connect(&m_server, &QProcess::readyRead, &m_server, [this] { m_changed.notify(); });
    QObject::connect(&m_server, &QProcess::stateChanged, &m_server, [this] { m_changed.notify(); });
    m_server.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_server.start(installedProgram("glovebox"), {"mcp", "--sandbox", sandbox});
    GB_CO_TRY(co_await request(
        "initialize", {{"protocolVersion", "2025-11-25"},
                       {"capabilities", QJsonObject()},
                       {"clientInfo", QJsonObject{{"name", "glovebox-demo"}, {"version", productVersion()}}}}));
    m_server.write(toJson(QJsonObject{{"jsonrpc", "2.0"}, {"method", "notifications/initialized"}}) + '\n');
    co_return {};
}

Task<Result<QJsonObject>> McpClient::callTool(QString name, QJsonObject arguments)
{
    while (true) {
        GB_CO_LET(const QJsonObject result, co_await request("tools/call", {{"name", name}, {"arguments", arguments}}));
        const QJsonValue handle = result["structuredContent"][u"handle"];
        if (!handle.isString())
            co_return result;
        name = "wait_for_approval";
        arguments = {{"handle", handle}};
    }
}

Task<> McpClient::close()
{
    m_server.closeWriteChannel();
    co_await m_changed.waitUntil([this] { return m_server.state() == QProcess::NotRunning; }, 10s);
}

Task<Result<QJsonObject>> McpClient::request(QString method, QJsonObject params)
{
    m_server.write(toJson(QJsonObject{{"jsonrpc", "2.0"}, {"id", ++m_lastId}, {"method", method}, {"params", params}}) +
                   '\n');
    co_await m_changed.waitUntil([this] { return m_server.canReadLine() || m_server.state() == QProcess::NotRunning; });
    if (!m_server.canReadLine())
        co_return failure("The MCP server has ended.");
    GB_CO_LET(const QJsonObject response, parseJsonObject(m_server.readLine()));
    if (response.contains("error"))
        co_return failure("The MCP server answered: %1", response["error"][u"message"].toString());
    co_return response["result"].toObject();
}

} // namespace glovebox
