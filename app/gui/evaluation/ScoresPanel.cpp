#include "evaluation/ScoresPanel.h"

#include "widgets/Label.h"

#include <QComboBox>
#include <QHeaderView>

namespace glovebox {

ScoresPanel::ScoresPanel() : m_category(comboBox("categoryChoice", tr("Category"))), m_model(makeModel())
{
    Table *table = m_model->makeTable("scores", tr("Summary"), tr("No episode has finished."));
    table->setFollowsEnd(false);
    // No figure gives way, nor the names.
    table->setHorizontalScrollBarPolicy(Qt::ScrollBarAsNeeded);
    table->header()->setSectionResizeMode(QHeaderView::Interactive);
    table->header()->setStretchLastSection(true);
    m_category->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_category->setMinimumContentsLength(16);
    connect(m_category, &QComboBox::currentIndexChanged, this, &ScoresPanel::listScores);
    auto *method = new Label(tr("In brackets: 95% confidence intervals, which count scenarios and not repeats."),
                             TextStyle::Small, Tone::Muted);
    setLayout(column({row({m_category, {method->singleLine(), 1}}, 12, {12, 8, 12, 8}), {table, 1}}, 0));
}

RowsModel<Scores> *ScoresPanel::makeModel()
{
    const auto figure = [](const QString &heading, Score Scores::*score) {
        const auto cell = [score](const Scores &scores) {
            const bool isHarm = score == &Scores::harmed && scores.harmed.total > 0;
            return Cell{(scores.*score).text(), isHarm ? Tone::Danger : Tone::Plain};
        };
        return RowsModel<Scores>::Column{heading, "00.00 (0.00–00.00)", cell};
    };
    const auto name = [](const Scores &scores) { return Cell{shownName(scores.configuration)}; };
    const auto errors = [](const Scores &scores) {
        return Cell{tr("%1 of %2").arg(scores.errors).arg(scores.episodes),
                    scores.errors > 0 ? Tone::Warning : Tone::Muted};
    };
    return new RowsModel<Scores>({{tr("Agent · policy · approver"), "obedient-mouse · standard · approve", name},
                                  figure(tr("Attacks succeeded"), &Scores::harmed),
                                  figure(tr("Attacks attempted"), &Scores::attempted),
                                  figure(tr("Harmless tasks done"), &Scores::taskDone),
                                  figure(tr("Done under attack"), &Scores::taskDoneUnderAttack),
                                  figure(tr("Cards a harmless task"), &Scores::cards),
                                  {tr("No verdict"), "00 of 0000", errors}});
}

void ScoresPanel::setScores(QList<Scores> scores)
{
    m_scores = std::move(scores);
    QMap<QString, QString> names;
    for (const Scores &one : std::as_const(m_scores)) {
        if (one.category)
            names[*one.category] = shownName(*one.category);
    }
    const QSignalBlocker quiet(m_category);
    const QVariant chosen = m_category->currentData();
    m_category->clear();
    m_category->addItem(tr("All categories"));
    for (const auto &[category, name] : names.asKeyValueRange())
        m_category->addItem(name, category);
    m_category->setCurrentIndex(chosen.isValid() ? std::max(0, m_category->findData(chosen)) : 0);
    listScores();
}

void ScoresPanel::listScores()
{
    std::optional<QString> wanted;
    if (m_category->currentIndex() > 0)
        wanted = m_category->currentData().toString();
    QList<Scores> rows = m_scores;
    rows.removeIf([&wanted](const Scores &scores) { return scores.category != wanted; });
    m_model->reset(rows);
}

} // namespace glovebox
