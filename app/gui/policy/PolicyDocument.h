#pragma once

#include "base/Result.h"

#include <QCoreApplication>

namespace glovebox {

/// A policy file as the editor last read or wrote it. Its functions block, so they are for a worker.
class PolicyDocument {
    Q_DECLARE_TR_FUNCTIONS(glovebox::PolicyDocument)

public:
    enum class IfChanged { Refuse, Overwrite };

    /// A document that has no file yet.
    static PolicyDocument extending(const QString &builtInPolicy);
    static Result<PolicyDocument> open(const QString &path);

    /// Replaces the file at `path` whole or not at all. Refused means that something else has changed this document's.
    Result<PolicyDocument> saved(const QString &text, const QString &path, IfChanged ifChanged) const;

    /// Absolute, or empty without a file.
    QString path() const { return m_path; }
    /// Its path, or the one that it is offered.
    QString origin() const;
    QString text() const { return m_text; }

private:
    static Result<PolicyDocument> fromBytes(const QString &path, const QByteArray &bytes);

    QString m_path;
    QByteArray m_bytes;
    QString m_text;
};

} // namespace glovebox
