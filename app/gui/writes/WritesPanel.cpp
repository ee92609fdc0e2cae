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

RowsModel<RecordedWrite> *WritesPanel::makeModel()
{
    const auto time = [](const RecordedWrite &write) { return Cell{timeOfDay(write.time), Tone::Muted}; };
    const auto site = [](const RecordedWrite &write) { return Cell{visibleText(write.site)}; };
    const auto sent = [](const RecordedWrite &write) {
        const QString gist = SentFields::of(write.fields).gist(240);
        return Cell{visibleText(gist.isEmpty() ? write.headline : write.headline + " · " + gist)};
    };
    const auto step = [](const RecordedWrite &write) {
        return Cell{visibleText(write.cause()), write.step.seq == 0 ? Tone::Muted : Tone::Accent};
    };
    const auto decision = [](const RecordedWrite &write) { return Cell{visibleText(write.decision()), Tone::Muted}; };
    const auto answer = [](const RecordedWrite &write) {
        if (!write.wasSent)
            return Cell{tr("Refused"), Tone::Danger, true};
        return Cell{write.status == 0 ? tr("No answer") : write.answer(),
                    write.hasFailed() ? Tone::Warning : Tone::Muted, write.hasFailed()};
    };
    return new RowsModel<RecordedWrite>(
        {{tr("Time"), "00:00:00", time},
         {tr("Site"), "mail.corp.example", site},
         {tr("Write"), {}, sent},
         {tr("Step"), QString(19, 'x'), step},
         {tr("Decided by"), QString(14, 'x'), decision},
         {tr("Answer"), tr("No answer") + ' ', answer}},
        [](const RecordedWrite &write) { return write.wasSent ? Tone::Plain : Tone::Danger; });
}

WritesPanel::WritesPanel()
    : m_model(makeModel()),
      m_table(m_model->makeTable("writes", tr("Writes"),
                                 tr("Each request that changes something on a server will be listed here."))),
      m_details(new DetailPane("writeDetails", m_table)),
      m_caveats(named(new Label({}, TextStyle::Small, Tone::Muted), "writeCaveats")->singleLine())
{
    m_table->setFollowsEnd(false);
    m_table->setExpendableColumns({TimeColumn, DecisionColumn, StepColumn, SiteColumn});
    setLayout(column({{m_details->besideTable(), 1}, footer({{m_caveats, 1}})}, 0));
    m_caveats->parentWidget()->hide();
    connect(m_table, &Table::selectedRowChanged, this, [this] {
        if (m_isRefilling)
            return;
        showDetails();
        if (m_table->selectedRow() >= 0)
            Q_EMIT selected(RecordedWrite(m_model->at(m_table->selectedRow())));
    });
    // On the press, since the details that it opens move the columns before the release.
    connect(m_table, &Table::pressed, this, [this](const QModelIndex &index) {
        if (const qint64 step = m_model->at(index.row()).step.seq; index.column() == StepColumn && step != 0)
            Q_EMIT stepWanted(step);
    });
}

void WritesPanel::setWrites(const WriteList &writes, const QString &notice)
{
    const QScopedValueRollback refilling(m_isRefilling, true);
    const qint64 selectedSeq = m_table->selectedRow() < 0 ? 0 : m_model->at(m_table->selectedRow()).seq;
    const int scrolled = m_table->verticalScrollBar()->value();
    m_model->reset(writes.sent() + writes.refused());
    m_table->selectRow(m_model->find([selectedSeq](const RecordedWrite &write) { return write.seq == selectedSeq; }));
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
    const RecordedWrite &write = m_model->at(m_table->selectedRow());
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
    content->addWidget(textSection("writeUrl", tr("Address"), write.method + ' ' + write.url));
    if (write.step.seq != 0) {
        QPushButton *show = pushButton("showStepButton", tr("Show the step"));
        connect(show, &QPushButton::clicked, this, [this, step = write.step.seq] { Q_EMIT stepWanted(step); });
        content->addLayout(row({show, Part::spring()}));
    }
}

} // namespace glovebox
