#pragma once

#include "base/Async.h"
#include "base/Clock.h"
#include "base/Result.h"

#include <QJsonObject>

#include <map>

namespace glovebox {

/// The devices that may sign decisions, and the invitations by which they become so.
/// A device has "id", "person", "credential", "key", "origin" and "paired".
class Devices {
public:
    static constexpr std::chrono::minutes invitationLife{5};

    struct Invitation {
        QString person;
        /// An uptime.
        Milliseconds deadline{0};
        /// The device that took it.
        Completion<QJsonObject> taken;
    };

    explicit Devices(QString file, Clock clock = uptime) : m_file(std::move(file)), m_clock(std::move(clock)) {}

    /// Oldest first. The file is read each time, so one that is damaged lets nobody decide.
    Result<QList<QJsonObject>> all() const;
    Result<QJsonObject> find(const QString &id) const;
    Result<QJsonObject> findByCredential(const QString &untrusted) const;
    Result<> revoke(const QString &id);

    /// Returns its code.
    Result<QString> invite(const QString &person);
    Result<Invitation> invitation(const QString &untrustedCode) const;
    void withdraw(const QString &code);
    /// Spends the invitation on the passkey with this "credential" and "key".
    Result<QJsonObject> enrol(const QString &untrustedCode, const QJsonObject &untrusted, const QString &origin);

private:
    Result<> save(const QList<QJsonObject> &devices) const;

    QString m_file;
    Clock m_clock;
    /// By the code's hash, so that the time of a look-up tells nothing of the code.
    std::map<QByteArray, Invitation> m_invitations;
};

} // namespace glovebox
