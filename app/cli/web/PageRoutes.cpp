#include "web/PageRoutes.h"

#include "base/Files.h"
#include "base/Json.h"
#include "base/Url.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

constexpr Milliseconds longestWaitForNews = 20s;

bool isOpenToStrangers(const QByteArray &path)
{
    static const QByteArrayList open{"/api/challenge", "/api/sign-in", "/api/invitation", "/api/pair"};
    return !path.startsWith("/api/") || open.contains(path);
}

AgentMessage pageFile(const QByteArray &path)
{
    static const QRegularExpression plainName(R"(\A/[a-z]+\.[a-z]+\z)");
    static const QMap<QString, QByteArray> types{{"html", "text/html; charset=utf-8"},
                                                 {"css", "text/css; charset=utf-8"},
                                                 {"mjs", "text/javascript; charset=utf-8"},
                                                 {"svg", "image/svg+xml"}};
    const QString name = path == "/" ? "/index.html" : path;
    const QByteArray content = name.contains(plainName) ? resourceBytes(":/web" + name) : QByteArray();
    return content.isEmpty() ? AgentMessage::error(404, "There is no such file.")
                             : AgentMessage::response(200, types.value(name.section('.', 1)), content);
}

int statusFor(ErrorKind kind)
{
    if (kind == ErrorKind::BadInput || kind == ErrorKind::NotFound)
        return kind == ErrorKind::BadInput ? 400 : 404;
    return kind == ErrorKind::Refused ? 403 : 503;
}

AgentMessage replyWith(const QJsonObject &json)
{
    return AgentMessage::json(200, json);
}

AgentMessage notSignedIn()
{
    return AgentMessage::error(401, "Sign in with a paired passkey.");
}

AgentMessage noEngine()
{
    return AgentMessage::error(503, "Glovebox is not running, so nothing waits for approval.");
}

} // namespace

PageServer::Routes PageRoutes::forServer()
{
    return {std::bind_front(&PageRoutes::screen, this),
            [this](const PageRequest &request) { return !deviceOf(request).isEmpty(); },
            std::bind_front(&PageRoutes::answer, this)};
}

QJsonObject PageRoutes::deviceOf(const PageRequest &request) const
{
    const QString id = m_signIns.meaningOf(request.head.value("Glovebox-Ticket"));
    return id.isEmpty() ? QJsonObject() : m_feed->device(id);
}

std::optional<AgentMessage> PageRoutes::screen(const PageRequest &request)
{
    const HttpHead &head = request.head;
    const QByteArray path = Url::ofTarget(head.target).path;
    const QJsonObject device = deviceOf(request);
    if (device.isEmpty() ? !m_strangersRate.admits(request.peer) : !m_devicesRate.admits(device["id"].toString()))
        return AgentMessage::error(429, "There are too many requests. Try again in a moment.");
    // Until an engine has closed the page to its sandboxes, one of them could be asking.
    if (!m_feed->isServing())
        return noEngine();
    if (const char *method = path.startsWith("/api/") ? "POST" : "GET"; head.method != method)
        return AgentMessage::wrongMethod(method);
    if (head.method == "POST" && head.value("Origin") != m_origin)
        return AgentMessage::error(403, formatted("Open the page as %1.", m_origin));
    if (device.isEmpty() && !isOpenToStrangers(path))
        return notSignedIn();
    return std::nullopt;
}

Task<AgentMessage> PageRoutes::answer(PageRequest request)
{
    const QByteArray path = Url::ofTarget(request.head.target).path;
    if (!path.startsWith("/api/"))
        co_return pageFile(path);
    const auto untrusted = parseJsonObject(request.body);
    if (!untrusted)
        co_return AgentMessage::error(400, untrusted.error().message);
    const bool isOpen = isOpenToStrangers(path);
    const auto reply = co_await (isOpen ? answerStranger(path, *untrusted) : answerDevice(request, path, *untrusted));
    // It may have been revoked while it waited.
    if (!isOpen && deviceOf(request).isEmpty())
        co_return notSignedIn();
    co_return reply ? *reply : AgentMessage::error(statusFor(reply.error().kind), reply.error().message);
}

Task<Result<AgentMessage>> PageRoutes::answerStranger(QByteArray path, QJsonObject untrusted)
{
    if (path == "/api/challenge")
        co_return replyWith({{"challenge", m_challenges.issue("sign in")}});
    if (path == "/api/pair")
        co_return co_await signIn("page.enrol", untrusted);
    if (path == "/api/sign-in") {
        if (m_challenges.spend(untrusted.value("challenge").toString()).isEmpty())
            co_return failure(ErrorKind::Refused, "That took too long. Try again.");
        co_return co_await signIn("page.identify", untrusted);
    }
    GB_CO_LET(const Message invitation, co_await m_feed->call("page.invitation", untrusted));
    co_return replyWith(invitation.json);
}

Task<Result<AgentMessage>> PageRoutes::signIn(QString method, QJsonObject params)
{
    GB_CO_LET(const Message device, co_await m_feed->call(method, params));
    const QString id = device.json["id"].toString();
    co_await m_feed->changed().waitUntil([&] { return !m_feed->device(id).isEmpty(); }, longestWaitForNews);
    co_return replyWith({{"ticket", m_signIns.issue(id)}});
}

Task<Result<AgentMessage>> PageRoutes::answerDevice(PageRequest request, QByteArray path, QJsonObject untrusted)
{
    const QJsonObject device = deviceOf(request);
    const QString id = untrusted.value("id").toString();
    const QString known = untrusted.value("known").toString();
    if (path == "/api/overview") {
        co_await m_feed->changed().waitUntil([&] { return m_feed->version() != known; }, longestWaitForNews);
        QJsonObject overview = m_feed->overview();
        overview["person"] = device["person"];
        overview["credential"] = device["credential"];
        co_return m_feed->isServing() ? replyWith(overview) : noEngine();
    }
    if (path == "/api/screen")
        co_return co_await showScreen(id, known);
    if (path == "/api/card") {
        GB_CO_LET(const Message card, co_await m_feed->call("approval.card", {{"id", id}}));
        co_return replyWith({{"card", card.json["card"]}, {"picture", QString(card.blob.toBase64())}});
    }
    if (path == "/api/decide") {
        GB_CO_TRY(co_await m_feed->call("page.decide", untrusted));
    } else if (path == "/api/halt") {
        GB_CO_TRY(co_await m_feed->call("page.halt", {{"device", device["id"]}}));
    } else {
        co_return failure(ErrorKind::NotFound, "There is no such route.");
    }
    co_return replyWith({});
}

Task<Result<AgentMessage>> PageRoutes::showScreen(QString sandbox, QString knownHash) const
{
    GB_CO_LET(const Message screen,
              co_await m_feed->call("page.screen", {{"id", sandbox}}, {.timeout = longestWaitForNews}));
    const QString hash = sha256(screen.blob).toHex();
    co_return replyWith({{"hash", hash}, {"picture", hash == knownHash ? QString() : QString(screen.blob.toBase64())}});
}

} // namespace glovebox
