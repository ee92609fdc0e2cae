#pragma once

#include "widgets/RowsModel.h"
#include "writes/RecordedWrite.h"

namespace glovebox {

class DetailPane;
class Label;
class WriteList;

/// What a session changed on servers: each write that was sent, and below them those that were refused.
class WritesPanel : public QWidget {
    Q_OBJECT

public:
    WritesPanel();

    /// `notice` says what is missing, if the list is not the whole session's.
    void setWrites(const WriteList &writes, const QString &notice = {});

Q_SIGNALS:
    /// By a person, and not because the list has changed.
    void selected(const glovebox::RecordedWrite &write);
    void stepWanted(qint64 seq);

private:
    static RowsModel<RecordedWrite> *makeModel();
    void showDetails();

    RowsModel<RecordedWrite> *m_model;
    Table *m_table;
    DetailPane *m_details;
    Label *m_caveats;
    bool m_isRefilling = false;
    /// What the details were built from. They are rebuilt only when this changes, not under a click.
    QJsonObject m_presented;
};

} // namespace glovebox
