#include "writes/FieldList.h"

#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"
#include "writes/SentFields.h"

#include <QToolButton>

namespace glovebox {

namespace {

QLayout *fieldRow(const QString &name, const QString &value, bool wasTyped)
{
    auto *nameLabel = new Label(name, TextStyle::Body, Tone::Muted);
    auto *valueLabel = new Label(visibleText(value), wasTyped ? TextStyle::Strong : TextStyle::Body);
    for (Label *label : {nameLabel, valueLabel}) {
        label->setAlignment(Qt::AlignTop);
        label->setSizePolicy({QSizePolicy::Ignored, QSizePolicy::Preferred});
        label->setWordWrap(true);
    }
    return row({{nameLabel, 1}, {valueLabel, 2}});
}

QWidget *fieldBox(const QString &objectName, const QList<SentField> &fields)
{
    // A label lays out all of its text at once, and a host may send megabytes.
    constexpr qsizetype maxRows = 40;
    constexpr qsizetype maxInRowLength = 160;
    QBoxLayout *list = column({}, 6, {10, 9, 10, 9});
    for (const SentField &field : fields.mid(0, maxRows)) {
        const QString name = visibleText(elided(field.name, maxInRowLength));
        const QString value = field.isFile ? FieldList::tr("The file %1").arg(field.value) : field.value;
        if (value.size() <= maxInRowLength)
            list->addLayout(fieldRow(name, value, field.wasTyped));
        else
            list->addWidget(section(name, new TextView(objectName + "Text", FieldList::tr("The field %1").arg(name),
                                                       UntrustedText(value), TextStyle::Body)));
    }
    QStringList others;
    for (const SentField &field : fields.mid(maxRows))
        others += visibleText(field.line());
    if (!others.isEmpty()) {
        const QString heading = FieldList::tr("The other fields");
        list->addWidget(textSection(objectName + "Others", heading, others.join('\n'), TextStyle::Body));
    }
    QWidget *box = panel(objectName, list);
    box->setProperty("holds", "fields");
    return box;
}

} // namespace

FieldList::FieldList(const QString &objectName, const SentFields &fields)
{
    QBoxLayout *content = column({}, 4);
    setLayout(content);
    if (!fields.shown.isEmpty())
        content->addWidget(fieldBox(objectName, fields.shown));
    if (fields.folded.isEmpty())
        return;
    auto *unfold = named(new QToolButton, objectName + "Unfold");
    unfold->setText(tr("Show empty fields and tokens (%1)").arg(fields.folded.size()));
    unfold->setFont(fontFor(TextStyle::Small));
    unfold->setProperty("kind", "link");
    unfold->setFocusPolicy(Qt::TabFocus);
    content->addLayout(row({unfold, Part::spring()}));
    connect(unfold, &QToolButton::clicked, this, [unfold, content, objectName, folded = fields.folded] {
        // Qt would pass the focus on, perhaps to a button that decides.
        unfold->clearFocus();
        unfold->hide();
        content->addWidget(fieldBox(objectName + "Folded", folded));
    });
}

} // namespace glovebox
