#include "approval/AccessChoice.h"

#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QRadioButton>

namespace glovebox {

AccessChoice::AccessChoice(const QStringList &offers)
    : m_meaning(named(new Label({}, TextStyle::Small, Tone::Muted), "accessMeaning"))
{
    QBoxLayout *list = column({}, 6, {2, 0, 0, 0});
    setLayout(list);
    if (offers.contains("read_only"))
        addChoice(list, "read_only", tr("Read only"), tr("Every change there is refused, without asking you."));
    addChoice(list, "ask", tr("Ask before changes"), tr("Reading is free. Each change there waits for you."));
    if (offers.contains("trust"))
        addChoice(list, "trust", tr("Trust"),
                  tr("Changes go through. Risky ones, such as paying or deleting, still wait for you."));
    // Two lines, so that no choice moves the others.
    m_meaning->setMinimumHeight(2 * m_meaning->fontMetrics().lineSpacing() + 2);
    m_meaning->setAlignment(Qt::AlignTop);
    list->addWidget(m_meaning);
}

void AccessChoice::addChoice(QBoxLayout *list, const QString &access, const QString &text, const QString &meaning)
{
    auto *choice = named(new QRadioButton(text), "access_" + access);
    choice->setFocusPolicy(Qt::TabFocus);
    choice->setAccessibleDescription(meaning);
    list->addWidget(choice);
    connect(choice, &QRadioButton::toggled, this, [this, access, meaning](bool isChosen) {
        if (!isChosen)
            return;
        m_access = access;
        m_meaning->setText(meaning);
        Q_EMIT changed();
    });
    choice->setChecked(access == "ask");
}

} // namespace glovebox
