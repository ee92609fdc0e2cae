#include "desktop/Notifications.h"

#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusPendingCallWatcher>

namespace glovebox {

namespace {

constexpr auto notificationService = "org.freedesktop.Notifications";
constexpr auto notificationPath = "/org/freedesktop/Notifications";

QDBusMessage notificationCall(const QString &method, const QVariantList &arguments)
{
    auto message = QDBusMessage::createMethodCall(notificationService, notificationPath, notificationService, method);
    message.setArguments(arguments);
    return message;
}

} // namespace

Notifications::Notifications() : m_hasBus(!qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS"))
{
    if (!m_hasBus)
        return;
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect({}, notificationPath, notificationService, "ActivationToken", this, SLOT(noteToken(uint, QString)));
    bus.connect({}, notificationPath, notificationService, "ActionInvoked", this, SLOT(noteAction(uint, QString)));
    bus.connect({}, notificationPath, notificationService, "NotificationClosed", this, SLOT(noteClosed(uint, uint)));
}

Notifications::~Notifications()
{
    withdraw();
}

void Notifications::show(const QString &title, const QString &body)
{
    m_isWanted = true;
    m_next = {title, body};
    deliver();
}

void Notifications::withdraw()
{
    m_isWanted = false;
    m_next.reset();
    if (m_id != 0)
        QDBusConnection::sessionBus().send(notificationCall("CloseNotification", {std::exchange(m_id, 0)}));
}

// The server is asked each time, since it can be replaced by one that reads markup.
void Notifications::deliver()
{
    if (m_hasBus && m_next && !std::exchange(m_isDelivering, true)) {
        call("GetCapabilities", {}, [this](const QVariant &capabilities) {
            notify(!capabilities.isValid() || capabilities.toStringList().contains("body-markup"));
        });
    }
}

void Notifications::notify(bool takesMarkup)
{
    if (!m_next) {
        m_isDelivering = false;
        return;
    }
    Content content = *std::exchange(m_next, std::nullopt);
    if (takesMarkup)
        content.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    constexpr int untilClosed = 0;
    const QVariantList arguments{QString("Glovebox"),
                                 m_id,
                                 QString("dialog-question"),
                                 content.title,
                                 content.body,
                                 QStringList{"default", tr("Show")},
                                 QVariantMap{{"desktop-entry", "glovebox"}},
                                 untilClosed};
    call("Notify", arguments, [this](const QVariant &id) {
        m_id = id.toUInt();
        m_isDelivering = false;
        if (m_isWanted)
            deliver();
        else
            withdraw();
    });
}

void Notifications::call(const QString &method, const QVariantList &arguments,
                         const std::function<void(const QVariant &)> &then)
{
    auto *watcher =
        new QDBusPendingCallWatcher(QDBusConnection::sessionBus().asyncCall(notificationCall(method, arguments)), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [watcher, then] {
        watcher->deleteLater();
        then(watcher->isError() ? QVariant() : watcher->reply().arguments().value(0));
    });
}

void Notifications::noteToken(uint id, const QString &token)
{
    if (id == m_id)
        m_activationToken = token;
}

void Notifications::noteAction(uint id, const QString &)
{
    if (id != m_id)
        return;
    // Wayland gives a window the focus only for a token of the click, which Qt takes from this variable.
    constexpr auto tokenVariable = "XDG_ACTIVATION_TOKEN";
    if (!m_activationToken.isEmpty())
        qputenv(tokenVariable, std::exchange(m_activationToken, {}).toUtf8());
    Q_EMIT opened();
    qunsetenv(tokenVariable);
}

void Notifications::noteClosed(uint id, uint)
{
    if (id == m_id)
        m_id = 0;
}

} // namespace glovebox
