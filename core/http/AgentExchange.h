#pragma once

#include "base/Async.h"
#include "base/Descriptor.h"
#include "base/Units.h"
#include "http/HttpHead.h"
#include "rpc/Message.h"

namespace glovebox {

inline constexpr qint64 largestAgentHeaders = 16 * KiB;
inline constexpr qint64 largestAgentRequest = 4 * MiB;

/// A request of an agent's, or the response to one.
struct AgentMessage {
    HttpHead head;
    QByteArray body;

    static AgentMessage response(int status, const QByteArray &contentType = {}, const QByteArray &body = {});
    static AgentMessage json(int status, const QJsonValue &value);
    /// {"error": {"message": ...}}
    static AgentMessage error(int status, const QString &message);
    static AgentMessage wrongMethod(const QByteArray &allowed);
    static AgentMessage unknownRoute();

    /// What follows /v1/sandboxes/ in a request's path: the id, then the route.
    QStringList route() const;
    bool isForCdp() const { return route().value(1) == "cdp"; }
    /// The bearer token or, since a CDP client is given nothing but an address, the one in that. Empty if there is
    /// none.
    QByteArray token() const;

    // As it goes between the engine and a sandbox's process.
    Message pack() const;
    static AgentMessage unpack(const Message &message);
};

inline constexpr auto openApiPath = "/v1/openapi.json";
inline constexpr auto sandboxesPath = "/v1/sandboxes/";

/// A request while it is being answered.
struct AgentExchange {
    AgentMessage request;
    /// Cancelled when the client disconnects.
    CancelToken gone;
    /// Turns the response into an event stream, whose last event is the handler's body.
    std::function<void(const QByteArray &)> sendEvent;
    /// The client's connection, if it asks for CDP's WebSocket. A handler that takes it over returns status 101 once it
    /// has done with it.
    std::shared_ptr<Descriptor> socket;
};

} // namespace glovebox
