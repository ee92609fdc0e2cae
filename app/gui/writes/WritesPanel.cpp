#include "writes/WritesPanel.h"

#include "activity/ActionEntry.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"
#include "writes/FieldList.h"
#include "writes/SentFields.h"
#include "writes/WriteList.h"

#include <QScopedValueRollback>
#include <QScrollBar>

namespace glovebox {

namespace {

enum WriteColumn { TimeColumn, SiteColumn, SentColumn, StepColumn, DecisionColumn, AnswerColumn };

} // namespace

Cell WriteRow::timeCell() const
{
    return {timeOfDay(write.time), Tone::Muted};
}

Cell WriteRow::siteCell() const
{
    return {visibleText(write.site)};
}

Cell WriteRow::sentCell() const
{
    const QString gist = SentFields::of(write.fields).gist(240);
    return {visibleText(gist.isEmpty() ? write.headline : write.headline + " · " + gist)};
}

Cell WriteRow::stepCell() const
{
    return {visibleText(write.cause()), write.step.seq == 0 ? Tone::Muted : Tone::Accent};
}

Cell WriteRow::decisionCell() const
{
    return {visibleText(write.decision()), Tone::Muted};
}

Cell WriteRow::answerCell() const
{
    if (!write.wasSent)
        return {WritesPanel::tr("Refused"), Tone::Danger, true};
    return {write.status == 0 ? WritesPanel::tr("No answer") : write.answer(),
            write.hasFailed() ? Tone::Warning : Tone::Muted, write.hasFailed()};
}

QVariant WriteModel::data(const QModelIndex &index, int role) const
{
    return cellData(index, role,
                    {&WriteRow::timeCell, &WriteRow::siteCell, &WriteRow::sentCell, &WriteRow::stepCell,
                     &WriteRow::decisionCell, &WriteRow::answerCell});
}

WritesPanel::WritesPanel()
    : m_model(new WriteModel({tr("Time"), tr("Site"), tr("Write"), tr("Step"), tr("Decided by"), tr("Answer")})),
      m_table(named(
          new Table(m_model,
                    {"00:00:00", "mail.corp.example", {}, QString(19, 'x'), QString(14, 'x'), tr("No answer") + ' '},
                    tr("Each request that changes something on a server will be listed here.")),
          "writes", tr("Writes"))),
      m_details(new DetailPane("writeDetails", m_table)),
      m_caveats(named(new Label({}, TextStyle::Small, Tone::Muted), "writeCaveats")->singleLine())
{
    m_model->setParent(this);
    m_table->setFollowsEnd(false);
    m_table->setExpendableColumns({TimeColumn, DecisionColumn, StepColumn, SiteColumn});
    setLayout(column({{m_details->besideTable(), 1}, footer({{m_caveats, 1}})}, 0));
    m_caveats->parentWidget()->hide();
    connect(m_table, &Table::selectedRowChanged, this, [this] {
        if (m_isRefilling)
            return;
        showDetails();
        if (m_table->selectedRow() >= 0)
            Q_EMIT selected(RecordedWrite(m_model->at(m_table->selectedRow()).write));
    });
    // On the press, since the details that it opens move the columns before the release.
    connect(m_table, &Table::pressed, this, [this](const QModelIndex &index) {
        if (const qint64 step = m_model->at(index.row()).write.step.seq; index.column() == StepColumn && step != 0)
            Q_EMIT stepWanted(step);
    });
}

void WritesPanel::setWrites(const WriteList &writes, const QString &notice)
{
    const QScopedValueRollback refilling(m_isRefilling, true);
    const qint64 selectedSeq = m_table->selectedRow() < 0 ? 0 : m_model->at(m_table->selectedRow()).write.seq;
    const int scrolled = m_table->verticalScrollBar()->value();
    QList<WriteRow> rows;
    for (const RecordedWrite &write : writes.sent() + writes.refused())
        rows += WriteRow{write};
    m_model->reset(rows);
    m_table->selectRow(m_model->find([selectedSeq](const WriteRow &row) { return row.write.seq == selectedSeq; }));
    m_table->doItemsLayout();
    m_table->verticalScrollBar()->setValue(scrolled);
    showDetails();

    m_caveats->setText(visibleText((QStringList(notice) + writes.caveats()).join(' ').trimmed()));
    m_caveats->parentWidget()->setHidden(m_caveats->text().isEmpty());
}

void WritesPanel::showDetails()
{
    if (m_table->selectedRow() < 0) {
        m_presented = {};
        m_details->hide();
        return;
    }
    const RecordedWrite &write = m_model->at(m_table->selectedRow()).write;
    if (std::exchange(m_presented, write.toJson()) == write.toJson())
        return;
    QBoxLayout *content = m_details->present(visibleText(write.headline));
    content->addWidget(new FieldList("writeFields", SentFields::of(write.fields)));
    if (!write.omitted.isEmpty())
        content->addWidget(new Label(visibleText(write.omitted), TextStyle::Small, Tone::Muted));
    content->addLayout(fact(tr("Step"), write.cause(), "writeStep"));
    content->addLayout(fact(write.wasSent ? tr("Allowed") : tr("Refused"), write.decision(), "writeDecision"));
    content->addLayout(fact(tr("Answer"), write.answer(), "writeAnswer"));
    content->addLayout(fact(tr("Time"), timeOfDay(write.time)));
    content->addWidget(
        section(tr("Address"), new TextView("writeUrl", tr("Address"), UntrustedText(write.method + ' ' + write.url))));
    if (write.step.seq != 0) {
        QPushButton *show = pushButton("showStepButton", tr("Show the step"));
        connect(show, &QPushButton::clicked, this, [this, step = write.step.seq] { Q_EMIT stepWanted(step); });
        content->addLayout(row({show, Part::spring()}));
    }
}

} // namespace glovebox
