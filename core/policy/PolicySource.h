#pragma once

#include "base/Result.h"

#include <QJsonObject>
#include <QList>

namespace glovebox {

struct PolicyFile {
    /// A path, or a built-in policy's name.
    QString origin;
    QByteArray bytes;
};

/// What a policy consists of, so that a client can read the files and the engine can parse them.
struct PolicySource {
    /// Each file extends the next, and the last may extend only a built-in policy.
    QList<PolicyFile> files;
    /// A session's policy is history, so a rule that can match nothing gets a warning, where a file gets an error.
    bool isFromSession = false;

    /// Reads a built-in policy, or a file and those that it extends.
    static Result<PolicySource> load(const QString &nameOrPath);
    static PolicySource fromSession(const QString &policyText);
    static PolicySource fromText(const QString &origin, const QByteArray &toml);

    QJsonObject toJson() const;
    static Result<PolicySource> fromJson(const QJsonObject &json);
};

struct BuiltInPolicy {
    QString name;
    QString description;
};

QList<BuiltInPolicy> builtInPolicies();
QStringList builtInPolicyNames();
/// Null if there is none of that name.
QByteArray builtInPolicyText(const QString &name);

} // namespace glovebox
