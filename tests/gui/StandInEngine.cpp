#include "StandInEngine.h"

#include "base/Files.h"
#include "rpc/OperatorProtocol.h"
#include "rpc/UnixSocket.h"
#include "sandbox/Sandbox.h"
#include "support/Check.h"
#include "support/Policies.h"

#include <QImage>

namespace glovebox::test {

namespace {

QJsonObject overlaid(QJsonObject base, const QJsonObject &changes)
{
    for (const QString &key : changes.keys())
        base[key] = changes[key];
    return base;
}

Message wholeScreen(const QImage &screen)
{
    QJsonArray rects;
    rects.append(QJsonArray{0, 0, screen.width(), screen.height()});
    return {{{"width", screen.width()}, {"height", screen.height()}, {"rects", rects}},
            QByteArray(reinterpret_cast<const char *>(screen.constBits()), screen.sizeInBytes())};
}

/// A whole screen is scaled for whoever asked for a thumbnail.
Message updateFor(const Message &request, const Message &state)
{
    const int longest = request.json["params"][u"thumbnail"].toInt();
    if (longest == 0 || state.blob.isEmpty())
        return {{{"id", request.json["id"]}, {"update", state.json}}, state.blob};
    const QImage screen(reinterpret_cast<const uchar *>(state.blob.constData()), state.json["width"].toInt(),
                        state.json["height"].toInt(), QImage::Format_RGB32);
    const Message small = wholeScreen(
        screen.scaled(screen.size().boundedTo({longest, longest}), Qt::KeepAspectRatio, Qt::SmoothTransformation));
    return {{{"id", request.json["id"]}, {"update", small.json}}, small.blob};
}

} // namespace

StandInEngine::StandInEngine()
{
    VERIFY_OK(makePrivateFolder(home().runtime));
    publishSandboxes({});
    publishApprovals({});
    start();
}

void StandInEngine::start()
{
    m_server = listenOnSocket(home().operatorSocket()).value();
    connect(m_server.get(), &QLocalServer::newConnection, this, [this] {
        std::unique_ptr<QLocalSocket> socket(m_server->nextPendingConnection());
        MessageChannel *channel =
            m_channels.emplace_back(std::make_unique<MessageChannel>(std::move(socket), largestOperatorMessage)).get();
        connect(channel, &MessageChannel::received, this,
                [this, channel](const Message &request) { serve(channel, request); });
    });
}

void StandInEngine::stop()
{
    m_server.reset();
    m_channels.clear();
}

void StandInEngine::serve(MessageChannel *channel, const Message &request)
{
    const QString method = request.json["method"].toString();
    const QJsonValue id = request.json["id"];
    m_requests[method] += {channel, request};
    if (method.endsWith(".watch") || m_states.contains(method)) {
        if (m_states.contains(method))
            channel->send(updateFor(request, m_states[method]));
    } else if (const Result<Message> reply = m_answers.value(method); !reply) {
        channel->send({{{"id", id}, {"error", errorToJson(reply.error())}}});
    } else if (!method.isEmpty()) {
        channel->send({{{"id", id}, {"result", reply->json}}, reply->blob});
    }
}

void StandInEngine::publish(const QString &method, const QJsonObject &update, const QByteArray &blob)
{
    m_states[method] = {update, blob};
    for (const Request &watcher : m_requests.value(method)) {
        if (watcher.channel)
            watcher.channel->send(updateFor(watcher.message, m_states[method]));
    }
}

void StandInEngine::publishSandboxes(const QJsonArray &sandboxes, const QJsonArray &ended)
{
    publish("sandbox.watch", {{"sandboxes", sandboxes}, {"ended", ended}});
}

void StandInEngine::publishApprovals(const QJsonArray &approvals, const QJsonArray &closed)
{
    publish("approval.watch", {{"approvals", approvals}, {"closed", closed}});
}

void StandInEngine::publishScreen(const QImage &screen)
{
    const Message update = wholeScreen(screen);
    publish("screen.watch", update.json, update.blob);
}

qsizetype StandInEngine::running(const QString &method) const
{
    const QList<Request> cancellations = m_requests.value("");
    return std::ranges::count_if(m_requests.value(method), [&cancellations](const Request &watch) {
        return std::ranges::none_of(cancellations, [&watch](const Request &cancel) {
            return cancel.channel == watch.channel && cancel.message.json["cancel"] == watch.message.json["id"];
        });
    });
}

QList<QJsonObject> StandInEngine::calls(const QString &method) const
{
    QList<QJsonObject> params;
    for (const Request &request : m_requests.value(method))
        params += request.message.json["params"].toObject();
    return params;
}

QList<QByteArray> StandInEngine::blobs(const QString &method) const
{
    QList<QByteArray> sent;
    for (const Request &request : m_requests.value(method))
        sent += request.message.blob;
    return sent;
}

// Both start from what the engine's own code gives, so that a field which it renames is renamed here.

QJsonObject someSandbox(const QString &id, const QJsonObject &changes)
{
    const SandboxOptions options{.templateName = "minimal", .policy = policyFrom("extends = 'standard'")};
    return overlaid(overlaid(Sandbox(id, options, {}).toJson(), {{"state", "running"}, {"policy", "standard"}}),
                    changes);
}

QJsonObject someApproval(const QString &id, const QJsonObject &changes)
{
    ApprovalQueue queue([] { return 0ms; });
    const QString summary = changes["summary"].toString("Request " + id);
    queue.raise({.sandbox = "one", .rule = "payment", .type = "click", .summary = summary}, 10min).value();
    const QJsonObject same{{"id", id}, {"created", "2026-03-01T09:00:00.000Z"}};
    return overlaid(overlaid(queue.toJson().value("approvals")[0].toObject(), same), changes);
}

} // namespace glovebox::test
