#include "web/EngineFeed.h"

#include "base/Clock.h"
#include "base/Ids.h"
#include "card/CardWords.h"
#include "client/EngineConnection.h"

namespace glovebox {

namespace {

QJsonObject partOf(const QJsonValue &object, std::initializer_list<const char *> keys)
{
    QJsonObject part;
    for (const char *key : keys)
        part[key] = object[key];
    return part;
}

} // namespace

Task<Error> EngineFeed::follow(Home home, QJsonObject page, std::function<void()> onServing)
{
    using Taker = void (EngineFeed::*)(const QJsonObject &);
    for (;; co_await sleepFor(500ms)) {
        const auto engine = co_await connectToEngine(home, "web", IfStopped::Fail);
        if (!engine && engine.error().kind != ErrorKind::NotFound)
            qWarning("%s", qPrintable(engine.error().message));
        if (!engine)
            continue;
        m_engine = *engine;
        for (const auto &[method, take] : {std::pair<const char *, Taker>("approval.watch", &EngineFeed::takeApprovals),
                                           {"sandbox.watch", &EngineFeed::takeSandboxes},
                                           {"device.watch", &EngineFeed::takeDevices}}) {
            const auto onUpdate = [this, take](const Message &update) { (this->*take)(update.json); };
            detach(m_engine->call(method, {}, {.onUpdate = onUpdate}));
        }
        const auto onTaken = [&](const Message &) {
            m_isServing = true;
            noteChange();
            onServing();
        };
        const auto served = co_await m_engine->call("page.serve", page, {.onUpdate = onTaken});
        if (!served && m_engine->isOpen())
            co_return served.error();
        m_engine.reset();
        m_isServing = false;
        m_approvals = m_closed = m_sandboxes = {};
        noteChange();
    }
}

Task<Result<Message>> EngineFeed::call(QString method, QJsonObject params, RpcOptions options) const
{
    const auto engine = m_engine;
    if (!engine)
        co_return failure("The engine is not running.");
    co_return co_await engine->call(method, params, options);
}

QJsonArray EngineFeed::approvals() const
{
    const qint64 age = (uptime() - m_approvalsTime).count();
    QJsonArray approvals;
    for (const QJsonValue listed : m_approvals) {
        QJsonObject approval = listed.toObject();
        approval["expires_in_ms"] = std::max<qint64>(0, listed["expires_in_ms"].toInteger() - age);
        approvals += approval;
    }
    return approvals;
}

QJsonObject EngineFeed::device(const QString &id) const
{
    for (const QJsonValue device : m_devices) {
        if (device["id"] == id)
            return device.toObject();
    }
    return {};
}

QJsonObject EngineFeed::overview() const
{
    return {{"version", m_version},
            {"halted", m_isHalted},
            {"approvals", approvals()},
            {"closed", m_closed},
            {"sandboxes", m_sandboxes}};
}

void EngineFeed::takeApprovals(const QJsonObject &listing)
{
    m_approvals = m_closed = {};
    m_approvalsTime = uptime();
    for (const QJsonValue approval : listing["approvals"].toArray()) {
        QJsonObject brief = partOf(approval, {"id", "sandbox", "rule", "expires_in_ms", "agent_waiting"});
        brief["headline"] = CardWords(approval.toObject()).headline();
        brief["progress"] = CardWords(approval.toObject()).progress().text;
        brief["approved_by"] = approval["approved_by"].toArray();
        m_approvals += brief;
    }
    for (const QJsonValue ending : listing["closed"].toArray())
        m_closed += partOf(ending, {"id", "state", "by"});
    noteChange();
}

void EngineFeed::takeSandboxes(const QJsonObject &listing)
{
    constexpr qsizetype maxTaskLength = 200;
    QJsonArray sandboxes;
    for (const QJsonValue sandbox : listing["sandboxes"].toArray()) {
        QJsonObject brief = partOf(sandbox, {"id", "state", "control"});
        brief["task"] = visibleText(elided(sandbox["task"].toString(), maxTaskLength));
        sandboxes += brief;
    }
    QHash<QString, int> outcomes;
    for (const char *list : {"sandboxes", "ended"}) {
        for (const QJsonValue sandbox : listing[list].toArray())
            outcomes[sandbox["id"].toString()] = sandbox["outcomes"].toInt();
    }
    // Most updates only renew the figures of usage.
    if (sandboxes == m_sandboxes && outcomes == m_outcomes && listing["halted"] == m_isHalted)
        return;
    m_outcomes = outcomes;
    m_sandboxes = sandboxes;
    m_isHalted = listing["halted"].toBool();
    noteChange();
}

void EngineFeed::takeDevices(const QJsonObject &listing)
{
    m_devices = listing["devices"].toArray();
    noteChange();
}

void EngineFeed::noteChange()
{
    m_version = randomId(12);
    m_changed.notify();
}

} // namespace glovebox
