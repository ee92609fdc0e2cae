#pragma once

#include <QDBusConnection>
#include <QDBusVirtualObject>
#include <QMap>
#include <QMutex>
#include <QThread>

namespace glovebox::test {

/// A notification server and a tray on the tests' own bus. It has a thread, since Qt blocks while it asks for a tray.
class StandInDesktop : public QDBusVirtualObject {
public:
    static constexpr uint notificationId = 7;

    StandInDesktop();
    ~StandInDesktop() override;

    /// The arguments of each call of `method` since forget().
    QList<QVariantList> calls(const QString &method) const;
    void forget();
    /// A desktop on Wayland sends a token first.
    void clickNotification(const QString &token = {});
    /// What the tray would show for the latest icon.
    QString trayToolTip() const;

    QString introspect(const QString &path) const override;
    bool handleMessage(const QDBusMessage &message, const QDBusConnection &connection) override;

private:
    QThread m_thread;
    QDBusConnection m_bus;
    mutable QMutex m_mutex;
    QMap<QString, QList<QVariantList>> m_calls;
    QString m_trayItem;
};

} // namespace glovebox::test
