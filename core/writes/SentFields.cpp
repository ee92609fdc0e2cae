#include "writes/SentFields.h"

#include "base/Text.h"

#include <QJsonObject>

#include <algorithm>

namespace glovebox {

QString SentField::line() const
{
    return formatted(isFile ? "%1: the file %2" : "%1: %2", name, value);
}

SentFields SentFields::of(const QJsonArray &fields)
{
    SentFields sorted;
    QList<SentField> untyped;
    for (const QJsonValue json : fields) {
        const bool isFile = json["file"].isString();
        const SentField field{json["name"].toString(), json[isFile ? "file" : "value"].toString(), isFile,
                              json["typed"].toBool()};
        (json["folded"].toBool() ? sorted.folded : field.wasTyped ? sorted.shown : untyped) += field;
    }
    sorted.shown += untyped;
    return sorted;
}

QString SentFields::gist(qsizetype longest) const
{
    constexpr qsizetype maxFields = 6;
    QStringList parts;
    for (const SentField &field : shown.mid(0, maxFields))
        parts += elided(field.line().simplified(), longest / std::min(shown.size(), maxFields));
    if (shown.size() > maxFields)
        parts += formatted("and %1 more", shown.size() - maxFields);
    return parts.join("; ");
}

} // namespace glovebox
