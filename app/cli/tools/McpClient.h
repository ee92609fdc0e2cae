#pragma once

#include "base/Async.h"
#include "base/Result.h"

#include <QJsonObject>
#include <QProcess>

namespace glovebox {

/// Starts `glovebox mcp` and speaks to it on stdio, one request at a time, as any MCP client would.
class McpClient {
public:
    Task<Result<>> start(QString sandbox);

    /// The tool's result. Waits on through wait_for_approval for as long as the call is pending.
    Task<Result<QJsonObject>> callTool(QString name, QJsonObject arguments);

    Task<> close();

private:
    Task<Result<QJsonObject>> request(QString method, QJsonObject params);

    Notifier m_changed;
    QProcess m_server;
    int m_lastId = 0;
};

} // namespace glovebox
