#pragma once

#include <QPlainTextEdit>

namespace glovebox {

/// A few lines of text. Enter sends them, and Shift+Enter starts another.
class MessageEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    MessageEdit(const QString &objectName, const QString &accessibleName, int lines);

    QString message() const { return toPlainText().trimmed(); }

Q_SIGNALS:
    void submitted();

protected:
    void keyPressEvent(QKeyEvent *event) override;
};

} // namespace glovebox
