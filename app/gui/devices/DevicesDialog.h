#pragma once

#include "base/Async.h"
#include "widgets/RowsModel.h"

#include <QDialog>
#include <QJsonObject>

class QLineEdit;

namespace glovebox {

class Banner;
class EngineLink;
class Label;
class QrCodeView;

/// Lists, pairs and revokes the devices of this machine's approvers. It deletes itself when closed.
class DevicesDialog : public QDialog {
    Q_OBJECT

public:
    DevicesDialog(EngineLink &engine, QWidget *parent);
    /// Voids a code that is on show.
    ~DevicesDialog() override;

private:
    static RowsModel<QJsonObject> *makeModel();
    QWidget *makeInvitation();
    void showListing(const QJsonObject &listing);
    void pair();
    void showInvitation(const QString &person, const QJsonObject &invitation);
    void withdrawInvitation();
    void confirmRevoking();

    EngineLink &m_engine;
    CancelToken m_pairing;
    RowsModel<QJsonObject> *m_model;
    Table *m_table;
    Label *m_page;
    QLineEdit *m_person;
    QrCodeView *m_code;
    Label *m_instructions;
    QLineEdit *m_link;
    QWidget *m_invitation;
    Banner *m_outcome;
};

} // namespace glovebox
