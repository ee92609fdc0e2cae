#pragma once

#include "widgets/RowsModel.h"

#include <QDialog>
#include <QJsonObject>

namespace glovebox {

class Banner;
class EngineLink;
class HostChoice;

/// The disks that have outlived their sandboxes. It deletes itself when closed.
class KeptDisksDialog : public QDialog {
    Q_OBJECT

public:
    KeptDisksDialog(EngineLink &engine, QWidget *parent);

private:
    static RowsModel<QJsonObject> *makeModel();
    void list();
    QString selected(const QString &field) const;
    void confirmRemoval();

    EngineLink &m_engine;
    HostChoice *m_host;
    RowsModel<QJsonObject> *m_model;
    Table *m_table;
    Banner *m_outcome;
};

} // namespace glovebox
