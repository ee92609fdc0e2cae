#pragma once

#include "activity/ActionEntry.h"
#include "screen/Mark.h"
#include "widgets/RowsModel.h"

namespace glovebox {

class DetailPane;

/// What the agent did, with the verdict and the outcome of each action, and all about the selected one.
class ActionsPanel : public QWidget {
    Q_OBJECT

public:
    ActionsPanel(QString program, QString sandboxId);

    /// With `isHistory`, the events replace the list and nothing is announced as performed.
    void addEvents(const QJsonArray &events, bool isHistory);
    void select(qint64 seq);

Q_SIGNALS:
    void performed(const glovebox::Mark &mark);
    /// Empty when nothing with a place on the screen is selected.
    void selected(const glovebox::Mark &mark);

private:
    void addEvent(const QJsonObject &event, bool isHistory);
    void showDetails();
    QWidget *makeCutNotice(qint64 seq);
    void takeWholeTexts(qint64 seq, const QList<QJsonObject> &events);

    QString m_program;
    QString m_sandboxId;
    RowsModel<ActionEntry> *m_model;
    Table *m_table;
    DetailPane *m_details;
};

} // namespace glovebox
