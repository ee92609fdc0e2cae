#pragma once

#include <QDialog>
#include <functional>

class QLineEdit;
class QPushButton;

namespace glovebox {

/// A message box in plain text that deletes itself when closed. With `deed`, it asks before something that cannot be
/// undone, and Enter declines.
class MessageBox : public QDialog {
    Q_OBJECT

public:
    MessageBox(QWidget *parent, const QString &heading, const QString &text, const QString &deed = {});

    /// Adds a line that must be filled in. Enter then confirms.
    QLineEdit *askFor(const QString &what);
    /// Adds a way out that loses nothing, which Enter then takes. It closes the box without accepting it.
    QPushButton *offer(const QString &objectName, const QString &text);
    /// Opens it, and calls `then` if the person confirms while `context` lives.
    void ask(QObject *context, const std::function<void()> &then);
};

} // namespace glovebox
