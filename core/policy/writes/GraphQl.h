#pragma once

#include <QStringList>

#include <optional>

namespace glovebox {

struct GraphQlOperation {
    /// "query", "mutation" or "subscription".
    QString type;
    QString name;
    /// What it asks of the schema's root, without aliases. "..." stands for a fragment.
    QStringList fields;
};

/// Empty unless the text is an executable document with an operation.
std::optional<QList<GraphQlOperation>> parseGraphQl(const QString &untrusted);

} // namespace glovebox
