#pragma once

#include <QWidget>

namespace glovebox {

struct SentFields;

/// What a request sends. What was typed comes first and in bold; empty fields and form tokens wait behind a button.
class FieldList : public QWidget {
    Q_OBJECT

public:
    FieldList(const QString &objectName, const SentFields &fields);
};

} // namespace glovebox
