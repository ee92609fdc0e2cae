#pragma once

#include "widgets/RowsModel.h"
#include "writes/RecordedWrite.h"

namespace glovebox {

class DetailPane;
class Label;
class WriteList;

struct WriteRow {
    RecordedWrite write;

    Cell timeCell() const;
    Cell siteCell() const;
    Cell sentCell() const;
    Cell stepCell() const;
    Cell decisionCell() const;
    Cell answerCell() const;
    Tone standsOut() const { return write.wasSent ? Tone::Plain : Tone::Danger; }
};

class WriteModel : public RowsModel<WriteRow> {
public:
    using RowsModel::RowsModel;
    QVariant data(const QModelIndex &index, int role) const override;
};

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
    void showDetails();

    WriteModel *m_model;
    Table *m_table;
    DetailPane *m_details;
    Label *m_caveats;
    bool m_isRefilling = false;
    /// What the details were built from. They are rebuilt only when this changes, not under a click.
    QJsonObject m_presented;
};

} // namespace glovebox
