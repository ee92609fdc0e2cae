#pragma once

#include <QJsonArray>
#include <QStringList>

namespace glovebox {

/// Its name and its value are the guest's text.
struct SentField {
    QString name;
    /// For a file, its name.
    QString value;
    bool isFile = false;
    bool wasTyped = false;

    QString line() const;
};

/// A request's fields in the order in which a person needs them.
struct SentFields {
    /// What was typed comes first.
    QList<SentField> shown;
    /// Empty ones and form tokens.
    QList<SentField> folded;

    /// From the `fields` of a card or of a `network` event.
    static SentFields of(const QJsonArray &fields);

    /// The shown ones on one line. Each is cut to its share, so that a long one cannot push out the next.
    QString gist(qsizetype longest) const;
};

} // namespace glovebox
