#pragma once

#include <QDialog>

namespace glovebox {

/// A message box in plain text that deletes itself when closed. With `deed`, it asks before something that cannot be
/// undone, and Enter declines.
class Question : public QDialog {
    Q_OBJECT

public:
    Question(QWidget *parent, const QString &heading, const QString &text, const QString &deed = {});
};

} // namespace glovebox
