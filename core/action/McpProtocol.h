#pragma once

#include <QJsonObject>

namespace glovebox::mcp {

inline constexpr auto modernVersion = "2026-07-28";
inline constexpr auto versionKey = "io.modelcontextprotocol/protocolVersion";

enum ErrorCode {
    ParseError = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    HeaderMismatch = -32020,
    UnsupportedVersion = -32022,
};

/// Newest first.
QStringList versions();
QJsonObject errorResponse(const QJsonValue &id, ErrorCode code, const QString &message, const QJsonObject &data = {});
QJsonObject unsupportedVersion(const QJsonValue &id, const QString &requested);

} // namespace glovebox::mcp
