#include "sessions/SessionFilters.h"

#include "base/Json.h"
#include "record/SessionStore.h"
#include "sessions/SessionRows.h"
#include "widgets/Parts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QToolButton>

namespace glovebox {

namespace {

/// Keeps the first entry, which stands for all, and the choice.
void offerChoices(QComboBox *box, const QMap<QString, QString> &namesByValue)
{
    const QSignalBlocker quiet(box);
    const QVariant chosen = box->currentData();
    box->model()->removeRows(1, box->count() - 1);
    for (const auto &[value, name] : namesByValue.asKeyValueRange())
        box->addItem(name, value);
    box->setCurrentIndex(chosen.isValid() ? std::max(0, box->findData(chosen)) : 0);
}

} // namespace

SessionFilters::SessionFilters()
    : m_period(comboBox("periodFilter", tr("When it started"))),
      m_label(comboBox("labelFilter", tr("Label"))),
      m_ending(comboBox("endingFilter", tr("Reason for ending"))),
      m_outcome(named(new QLineEdit, "outcomeFilter", tr("The outcome that the agent claimed"))),
      m_refusals(named(new QCheckBox(tr("Refusals")), "refusalsFilter")),
      m_alarms(named(new QCheckBox(tr("Alarms")), "alarmsFilter")),
      m_clear(toolButton("clearFiltersButton", "close", tr("Clear the filters"))),
      m_halves(row({{row({{m_period, 1}, {m_label, 1}, {m_ending, 1}}), 1},
                    {row({{m_outcome, 1}, m_refusals, m_alarms, m_clear}, 10), 1}}))
{
    m_period->addItem(tr("Any time"));
    m_period->addItem(tr("Today"), 1);
    m_period->addItem(tr("Last 7 days"), 7);
    m_period->addItem(tr("Last 30 days"), 30);
    m_label->addItem(tr("Any label"));
    m_ending->addItem(tr("Any end"));
    m_outcome->setPlaceholderText(tr("Any outcome"));
    m_clear->setEnabled(false);
    setLayout(m_halves);
    for (QComboBox *box : {m_period, m_label, m_ending}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(6);
        connect(box, &QComboBox::currentIndexChanged, this, &SessionFilters::noteChange);
    }
    for (QCheckBox *box : {m_refusals, m_alarms})
        connect(box, &QCheckBox::toggled, this, &SessionFilters::noteChange);
    connect(m_outcome, &QLineEdit::textChanged, this, &SessionFilters::noteChange);
    connect(m_clear, &QToolButton::clicked, this, &SessionFilters::clear);
    // The second row is there for when it gets less than it would like.
    setMinimumWidth(300);
}

void SessionFilters::offerFor(const QList<QJsonObject> &summaries)
{
    QMap<QString, QString> labels;
    QMap<QString, QString> endings;
    for (const QJsonObject &summary : summaries) {
        for (const QString &label : toStringList(summary["labels"]).mid(0, 32)) {
            if (!labels.contains(label))
                labels[label] = visibleText(elided(label, 40));
        }
        if (const QString ending = SessionRow{summary}.ending(); !endings.contains(ending))
            endings[ending] = SessionRow::endingName(ending);
    }
    offerChoices(m_label, labels);
    offerChoices(m_ending, endings);
    noteChange();
}

QList<QJsonObject> SessionFilters::apply(QList<QJsonObject> summaries, const QString &order) const
{
    if (const int days = m_period->currentData().toInt(); days > 0) {
        const Moment since = QDate::currentDate().addDays(1 - days).startOfDay().toMSecsSinceEpoch();
        summaries.removeIf(
            [since](const QJsonObject &summary) { return momentOf(summary["started"].toString()) < since; });
    }
    return SessionFilter{.labels = m_label->currentData().toStringList(),
                         .outcome = m_outcome->text().trimmed(),
                         .reason = m_ending->currentData().toString(),
                         .refusals = m_refusals->isChecked(),
                         .alarms = m_alarms->isChecked(),
                         .order = order}
        .apply(std::move(summaries));
}

void SessionFilters::resizeEvent(QResizeEvent *)
{
    const bool fits = width() > 110 * fontMetrics().averageCharWidth();
    m_halves->setDirection(fits ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
}

void SessionFilters::noteChange()
{
    m_clear->setEnabled(m_period->currentIndex() > 0 || m_label->currentIndex() > 0 || m_ending->currentIndex() > 0 ||
                        !m_outcome->text().isEmpty() || m_refusals->isChecked() || m_alarms->isChecked());
    Q_EMIT changed();
}

void SessionFilters::clear()
{
    for (QComboBox *box : {m_period, m_label, m_ending})
        box->setCurrentIndex(0);
    for (QCheckBox *box : {m_refusals, m_alarms})
        box->setChecked(false);
    m_outcome->clear();
}

} // namespace glovebox
