#pragma once

#include "widgets/RowsModel.h"

#include <QDialog>

class QLineEdit;
class QPushButton;
class QSettings;

namespace glovebox {

class Banner;
class EngineLink;

/// Connects to the hosts that were added in the dialog on earlier days.
void watchRememberedHosts(EngineLink &engine, const QSettings &settings);

/// Adds and removes the other machines that the window watches, and shows how each link is.
class HostsDialog : public QDialog {
    Q_OBJECT

public:
    HostsDialog(EngineLink &engine, QSettings &settings, QWidget *parent);

private:
    struct HostRow {
        Cell name;
        Cell state;
    };

    void list();
    void describeSelected();
    QString selectedHost() const;
    void add();
    void remove();
    void setRemembered(const QString &host, bool remembered);

    EngineLink &m_engine;
    QSettings &m_settings;
    RowsModel<HostRow> *m_model;
    Table *m_table;
    QLineEdit *m_name;
    Banner *m_detail;
    QPushButton *m_reconnect;
};

} // namespace glovebox
