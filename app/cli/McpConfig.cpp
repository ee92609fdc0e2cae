#include "McpConfig.h"

#include "Output.h"
#include "base/Json.h"
#include "base/Process.h"
#include "policy/PolicySource.h"

#include <QFileInfo>

namespace glovebox {

namespace {

QStringList serverArguments(const Invocation &invocation)
{
    QStringList arguments = invocation.hostArguments() << "mcp";
    for (const auto &[option, values] : invocation.given.asKeyValueRange()) {
        if (option == "--print-config" || option == "--http")
            continue;
        for (const QString &value : values) {
            // The client starts the server in a folder of its own choosing.
            const bool isFile = option == "--output" || (option == "--policy" && !builtInPolicyNames().contains(value));
            arguments << option << (isFile ? QFileInfo(value).absoluteFilePath() : value);
        }
    }
    return arguments;
}

/// Clients pass on little of their environment, and these decide which engine the server finds.
QJsonObject serverEnvironment()
{
    QJsonObject environment;
    for (const char *name : {"GLOVEBOX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"}) {
        if (!qEnvironmentVariableIsEmpty(name))
            environment[name] = QFileInfo(qEnvironmentVariable(name)).absoluteFilePath();
    }
    return environment;
}

} // namespace

void printMcpConfig(const Invocation &invocation)
{
    const QString program = installedProgram("glovebox");
    const QStringList arguments = serverArguments(invocation);
    const QJsonObject environment = serverEnvironment();
    QJsonObject server{{"command", program}, {"args", QJsonArray::fromStringList(arguments)}};
    if (!environment.isEmpty())
        server["env"] = environment;
    const QJsonObject servers{{"glovebox", server}};
    if (invocation.json) {
        printJson(QJsonObject{{"mcpServers", servers}});
        return;
    }

    printLine("# Claude Desktop, Cursor, Gemini CLI and most others: in the client's MCP settings");
    printJson(QJsonObject{{"mcpServers", servers}});
    printLine("\n# VS Code: in .vscode/mcp.json");
    printJson(QJsonObject{{"servers", servers}});
    printLine("\n# Claude Code: run this");
    printLine(shellLine({"claude", "mcp", "add-json", "glovebox", toJson(server)}));
    printLine("\n# Codex: in ~/.codex/config.toml");
    printLine(formatted("[mcp_servers.glovebox]\ncommand = %1\nargs = %2", toJson(program), toJson(server["args"])));
    for (const QString &name : environment.keys())
        printLine(formatted("env.%1 = %2", name, toJson(environment[name])));
}

} // namespace glovebox
