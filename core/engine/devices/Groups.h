#pragma once

#include "base/Result.h"

#include <QJsonObject>

namespace glovebox {

/// Which people a policy's `group` means.
class Groups {
public:
    explicit Groups(QString file) : m_file(std::move(file)) {}

    /// Each group's people, by its name. The file is read each time.
    Result<QJsonObject> all() const;
    /// Without people, the group is removed. Each must have one of `devices`.
    Result<> set(const QString &group, const QStringList &people, const QList<QJsonObject> &devices) const;
    /// Adds to each device the "groups" of its person.
    Result<QList<QJsonObject>> addedTo(QList<QJsonObject> devices) const;

private:
    QString m_file;
};

} // namespace glovebox
