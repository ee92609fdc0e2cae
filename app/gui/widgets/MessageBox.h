#pragma once

#include <QDialog>

namespace glovebox {

/// A message box in plain text that deletes itself when closed. With `deed`, it asks before something that cannot be
/// undone, and Enter declines.
class MessageBox : public QDialog {
    Q_OBJECT

public:
    MessageBox(QWidget *parent, const QString &heading, const QString &text, const QString &deed = {});
};

} // namespace glovebox
