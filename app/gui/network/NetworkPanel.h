#pragma once

#include "network/HostEntry.h"
#include "widgets/RowsModel.h"

#include <QJsonArray>
#include <QPointer>

class QBoxLayout;

namespace glovebox {

class Banner;
class DetailPane;
class EngineLink;
class Label;

/// The hosts that the guest has tried, why each was allowed or blocked, and the buttons that change that.
class NetworkPanel : public QWidget {
    Q_OBJECT

public:
    NetworkPanel(EngineLink &engine, QString sandboxId);

    /// Takes an update of `network.watch`.
    void setTraffic(const QJsonObject &traffic);
    /// Selects a host that raised an alarm, if there is one, as soon as the hosts are known.
    void selectAlarm();

Q_SIGNALS:
    void blockedCountChanged(int hosts);
    void alarmSelected();

private:
    void showDetails();
    void presentHost(const HostEntry &host, const QJsonArray &grants);
    void addChange(QBoxLayout *layout, const QString &objectName, const QString &text, const QString &method,
                   QJsonObject params, const QString &whenDone);
    QString attemptsTo(const HostEntry &host) const;

    EngineLink &m_engine;
    QString m_sandboxId;
    bool m_knowsHosts = false;
    bool m_wantsAlarm = false;
    QJsonArray m_attempts;
    QJsonArray m_grants;
    RowsModel<HostEntry> *m_model;
    Table *m_table;
    DetailPane *m_details;
    Banner *m_outcome;
    /// What the details were built from. They are rebuilt only when this changes, not under a click.
    QJsonArray m_presented;
    QPointer<Label> m_traffic;
    QPointer<Label> m_attemptList;
};

} // namespace glovebox
