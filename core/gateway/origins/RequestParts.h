#pragma once

#include "gateway/pipeline/GuestRequest.h"

namespace glovebox {

/// A place in a request where text can travel.
struct RequestPart {
    enum class Kind { Field, FieldName, Address, Header, Body };

    Kind kind = Kind::Field;
    QString text;
    Field field;

    /// Of its field, as a card shows it.
    QString shownName() const;
    /// The start of a sentence, such as `The field "to"`.
    QString subject() const;
    /// Whether a card and the log may show what it says, decoded. They show no header, upload or password.
    bool mayQuote(const QString &decoded) const;
};

/// As far as its first megabyte. A request that is larger counts as an upload.
QList<RequestPart> partsOf(const GuestRequest &request);

} // namespace glovebox
