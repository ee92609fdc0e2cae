#include "StandInDesktop.h"

#include <QDBusArgument>
#include <QDBusMessage>
#include <QDBusPendingReply>
#include <QTest>

namespace glovebox::test {

namespace {

constexpr auto notificationsService = "org.freedesktop.Notifications";
constexpr auto notificationsPath = "/org/freedesktop/Notifications";

} // namespace

StandInDesktop::StandInDesktop() : m_bus(QDBusConnection::connectToBus(QDBusConnection::SessionBus, "standInDesktop"))
{
    moveToThread(&m_thread);
    m_thread.start();
    QVERIFY(m_bus.registerVirtualObject(notificationsPath, this));
    QVERIFY(m_bus.registerVirtualObject("/StatusNotifierWatcher", this));
    QVERIFY(m_bus.registerService(notificationsService));
    QVERIFY(m_bus.registerService("org.kde.StatusNotifierWatcher"));
}

StandInDesktop::~StandInDesktop()
{
    QDBusConnection::disconnectFromBus(m_bus.name());
    m_thread.quit();
    m_thread.wait();
}

QList<QVariantList> StandInDesktop::calls(const QString &method) const
{
    const QMutexLocker lock(&m_mutex);
    return m_calls.value(method);
}

void StandInDesktop::forget()
{
    const QMutexLocker lock(&m_mutex);
    m_calls.clear();
}

void StandInDesktop::clickNotification(const QString &token)
{
    if (!token.isEmpty())
        m_bus.send(QDBusMessage::createSignal(notificationsPath, notificationsService, "ActivationToken")
                   << notificationId << token);
    m_bus.send(QDBusMessage::createSignal(notificationsPath, notificationsService, "ActionInvoked")
               << notificationId << QString("default"));
}

QString StandInDesktop::trayToolTip() const
{
    QMutexLocker lock(&m_mutex);
    auto question =
        QDBusMessage::createMethodCall(m_trayItem, "/StatusNotifierItem", "org.freedesktop.DBus.Properties", "Get");
    lock.unlock();
    question << QString("org.kde.StatusNotifierItem") << QString("ToolTip");
    const QDBusPendingReply<QDBusVariant> reply = m_bus.asyncCall(question);
    if (!QTest::qWaitFor([&reply] { return reply.isFinished(); }) || !reply.isValid())
        return {};
    const auto toolTip = reply.value().variant().value<QDBusArgument>();
    QString iconName;
    QString title;
    toolTip.beginStructure();
    toolTip >> iconName;
    std::ignore = toolTip.asVariant();
    toolTip >> title;
    return title;
}

QString StandInDesktop::introspect(const QString &) const
{
    return R"(<interface name="org.kde.StatusNotifierWatcher">
                <property name="IsStatusNotifierHostRegistered" type="b" access="read"/>
              </interface>)";
}

bool StandInDesktop::handleMessage(const QDBusMessage &message, const QDBusConnection &connection)
{
    const QString method = message.member();
    if (method == "Introspect")
        return false;
    const QMutexLocker lock(&m_mutex);
    m_calls[method].append(message.arguments());
    if (method == "RegisterStatusNotifierItem")
        m_trayItem = message.arguments().value(0).toString();
    QDBusMessage reply = message.createReply();
    if (method == "Get")
        reply << QVariant::fromValue(QDBusVariant(true));
    else if (method == "GetCapabilities")
        reply << QStringList{"actions", "body", "body-markup"};
    else if (method == "Notify")
        reply << notificationId;
    return !message.isReplyRequired() || connection.send(reply);
}

} // namespace glovebox::test
