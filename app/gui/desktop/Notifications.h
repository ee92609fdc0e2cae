#pragma once

#include <QObject>

#include <functional>
#include <optional>

namespace glovebox {

/// One desktop notification, which each new text replaces, so that no agent can flood the desktop. Its only action
/// is to open the window.
class Notifications : public QObject {
    Q_OBJECT

public:
    Notifications();
    ~Notifications() override;

    /// `title` must be our own words. `body` is shown letter for letter.
    void show(const QString &title, const QString &body);
    void withdraw();

Q_SIGNALS:
    void opened();

private Q_SLOTS:
    void noteToken(uint id, const QString &token);
    void noteAction(uint id, const QString &action);
    void noteClosed(uint id, uint reason);

private:
    struct Content {
        QString title;
        QString body;
    };

    void deliver();
    void notify(bool takesMarkup);
    void call(const QString &method, const QVariantList &arguments, const std::function<void(const QVariant &)> &then);

    bool m_hasBus;
    bool m_isDelivering = false;
    bool m_isWanted = false;
    std::optional<Content> m_next;
    uint m_id = 0;
    QString m_activationToken;
};

} // namespace glovebox
