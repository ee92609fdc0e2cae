#pragma once

#include "base/Async.h"
#include "base/Units.h"

#include <QJsonValue>
#include <QMap>

namespace glovebox {

inline constexpr qint64 largestAgentHeaders = 16 * KiB;
inline constexpr qint64 largestAgentRequest = 4 * MiB;

struct AgentRequest {
    QByteArray method;
    QByteArray target;
    /// By lower-case name. Repeated headers are joined with commas.
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;
    bool keepAlive = false;
};

struct AgentResponse {
    int status = 200;
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;

    static AgentResponse json(int status, const QJsonValue &value);
    /// {"error": {"message": ...}}
    static AgentResponse error(int status, const QString &message);
};

/// A request while it is being answered.
struct AgentExchange {
    AgentRequest request;
    /// Cancelled when the client disconnects.
    CancelToken gone;
    /// Turns the response into an event stream, whose last event is the handler's body.
    std::function<void(const QByteArray &)> sendEvent;
};

} // namespace glovebox
