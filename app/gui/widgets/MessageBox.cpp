#include "widgets/MessageBox.h"

#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QLineEdit>

namespace glovebox {

MessageBox::MessageBox(QWidget *parent, const QString &heading, const QString &text, const QString &deed)
    : QDialog(parent)
{
    setObjectName("question");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(heading);
    QPushButton *decline = pushButton("declineButton", deed.isEmpty() ? tr("Close") : tr("Cancel"));
    connect(decline, &QPushButton::clicked, this, &QDialog::reject);
    QBoxLayout *buttons = row({Part::spring(), decline}, 8, {0, 10, 0, 0});
    if (!deed.isEmpty()) {
        QPushButton *confirm = pushButton("confirmButton", deed, ButtonKind::Danger);
        connect(confirm, &QPushButton::clicked, this, &QDialog::accept);
        buttons->addWidget(confirm);
    }
    setLayout(column({new Label(heading, TextStyle::Title), new Label(text), buttons}, 10, {24, 20, 24, 20}));
    layout()->setSizeConstraint(QLayout::SetFixedSize);
    decline->setDefault(true);
    decline->setFocus();
}

QLineEdit *MessageBox::askFor(const QString &what)
{
    auto *line = named(new QLineEdit, "answer", what);
    auto *confirm = findChild<QPushButton *>("confirmButton");
    line->setPlaceholderText(what);
    qobject_cast<QBoxLayout *>(layout())->insertWidget(2, line);
    setKind(confirm, ButtonKind::Primary);
    confirm->setDefault(true);
    confirm->setEnabled(false);
    connect(line, &QLineEdit::textChanged, confirm,
            [confirm](const QString &text) { confirm->setEnabled(!text.trimmed().isEmpty()); });
    line->setFocus();
    return line;
}

QPushButton *MessageBox::offer(const QString &objectName, const QString &text)
{
    QPushButton *button = pushButton(objectName, text, ButtonKind::Primary);
    layout()->itemAt(layout()->count() - 1)->layout()->addWidget(button);
    connect(button, &QPushButton::clicked, this, &QDialog::reject);
    button->setDefault(true);
    button->setFocus();
    return button;
}

void MessageBox::ask(QObject *context, const std::function<void()> &then)
{
    connect(this, &QDialog::accepted, context, then);
    open();
}

} // namespace glovebox
