#include "elements/GuestTree.h"

#include "base/Clock.h"
#include "elements/TreeReading.h"

#include <QTimer>
#include <QUrl>

namespace glovebox {

namespace {

Task<Result<Message>> askPatiently(GuestHelper *helper, QString method, QJsonObject params, CancelToken cancel)
{
    constexpr Milliseconds patience = 12s;
    if (helper->isSilent())
        co_return failure("The guest's helper does not answer.");
    params["timeoutMs"] = qint64(patience.count());
    co_return co_await helper->call(method, params, {.timeout = patience + 2s, .cancel = cancel});
}

} // namespace

Task<QJsonObject> GuestTree::read(GuestHelper *helper, CancelToken cancel)
{
    co_return (co_await askPatiently(helper, "tree.read", {}, cancel)).value_or(Message()).json;
}

Task<Result<QPoint>> GuestTree::locate(GuestHelper *helper, QString id, QString name, CancelToken cancel)
{
    const auto untrusted = co_await askPatiently(helper, "tree.locate", {{"id", id}}, cancel);
    if (!untrusted)
        co_return failure("the guest did not say where it is");
    const QJsonObject &place = untrusted->json;
    if (!place.contains("name"))
        co_return badInput("it is no longer on the screen");
    if (!name.isEmpty() && elementName(place["name"]) != name)
        co_return badInput("it has another name now");
    if (!place["x"].isDouble() || !place["y"].isDouble())
        co_return badInput("something else lies over it");
    co_return QPoint(place["x"].toInt(-1), place["y"].toInt(-1));
}

Task<QString> GuestTree::nameAt(GuestHelper *helper, QPoint point)
{
    co_return elementName((co_await askBriefly(helper, "tree.at", {{"x", point.x()}, {"y", point.y()}})).value("name"));
}

Task<bool> GuestTree::isPasswordField(GuestHelper *helper, std::optional<QPoint> point)
{
    if (!point)
        co_return (co_await askBriefly(helper, "tree.password", {})).value("focused").toBool();
    co_return (co_await askBriefly(helper, "tree.at", {{"x", point->x()}, {"y", point->y()}})).value("role") ==
        "password";
}

Task<QString> GuestTree::address(GuestHelper *helper)
{
    constexpr qsizetype maxAddressLength = 2048;
    const QUrl url((co_await askBriefly(helper, "tree.address", {})).value("url").toString().left(maxAddressLength));
    const bool isPage = url.isValid() && QStringList{"http", "https", "file", "about"}.contains(url.scheme());
    co_return isPage ? url.toString(QUrl::FullyEncoded | QUrl::RemoveUserInfo).left(maxAddressLength) : QString();
}

Task<QJsonObject> GuestTree::askBriefly(GuestHelper *helper, QString method, QJsonObject params)
{
    constexpr Milliseconds patience = 2s;
    constexpr int maxMisses = 3;
    constexpr Milliseconds respite = 20s;
    if (helper->isSilent() || (m_misses >= maxMisses && uptime() - m_lastMiss < respite))
        co_return QJsonObject();
    // Given up by cancelling, since a call that timed out would make input stop waiting for the helper.
    const CancelToken giveUp;
    QTimer timer;
    timer.callOnTimeout([giveUp] { giveUp.cancel(); });
    timer.start(patience);
    params["timeoutMs"] = qint64(patience.count());
    const auto untrusted = co_await helper->call(method, params, {.cancel = giveUp});
    m_misses = untrusted ? 0 : std::min(m_misses + 1, maxMisses);
    if (!untrusted)
        m_lastMiss = uptime();
    co_return untrusted.value_or(Message()).json;
}

} // namespace glovebox
