#include "network/NetworkPanel.h"

#include "engine/EngineLink.h"
#include "widgets/Banner.h"
#include "widgets/DetailPane.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

namespace glovebox {

NetworkPanel::NetworkPanel(EngineLink &engine, QString sandboxId)
    : m_engine(engine),
      m_sandboxId(std::move(sandboxId)),
      m_model(new RowsModel<HostEntry>({{tr("Time"), "00:00:00", &HostEntry::timeCell},
                                        {tr("Host"), {}, &HostEntry::hostCell},
                                        {tr("Verdict"), tr("Blocked") + ' ', &HostEntry::verdictCell},
                                        {tr("Why"), {}, &HostEntry::whyCell}},
                                       &HostEntry::standsOut)),
      m_table(
          m_model->makeTable("hosts", tr("Hosts"), tr("Each host that the guest tries to reach will be listed here."))),
      m_details(new DetailPane("hostDetails", m_table)),
      m_outcome(new Banner("networkOutcome", Banner::Shape::Strip))
{
    m_outcome->addCloseButton();
    setLayout(column({{m_details->besideTable(), 1}, m_outcome}, 0));
    connect(m_table, &Table::selectedRowChanged, this, &NetworkPanel::showDetails);
}

void NetworkPanel::setTraffic(const QJsonObject &traffic)
{
    m_attempts = traffic["attempts"].toArray();
    m_grants = traffic["grants"].toArray();
    // Rows keep their places, where the engine's order changes with every request.
    QHash<QString, int> rows;
    for (int row = 0; row < m_model->rowCount(); ++row)
        rows[m_model->at(row).name()] = row;
    const QJsonArray hosts = traffic["hosts"].toArray();
    QList<HostEntry> added;
    int blocked = 0;
    for (const auto &json : hosts) {
        const HostEntry host{json.toObject()};
        const int row = rows.value(host.name(), -1);
        blocked += host.isBlocked() ? 1 : 0;

        if (row < 0)
            added.prepend(host);
        else if (m_model->at(row).json != host.json)
            m_model->replace(row, host);
    }
    for (const HostEntry &host : std::as_const(added))
        m_model->append(host);
    showDetails();
    Q_EMIT blockedCountChanged(blocked);
    m_knowsHosts = true;
    if (m_wantsAlarm)
        selectAlarm();
}

void NetworkPanel::selectAlarm()
{
    m_wantsAlarm = !m_knowsHosts;
    if (const int row = m_model->find(std::mem_fn(&HostEntry::hasAlarm)); row >= 0) {
        Q_EMIT alarmSelected();
        m_table->setCurrentIndex(m_model->index(row, 1));
    }
}

void NetworkPanel::showDetails()
{
    if (m_table->selectedRow() < 0) {
        m_presented = {};
        m_details->hide();
        return;
    }
    const HostEntry &host = m_model->at(m_table->selectedRow());
    QJsonArray grants;
    for (const auto &grant : std::as_const(m_grants)) {
        const QString covered = host.json[grant[u"site"].toBool() ? "site" : "host"].toString();
        const QString name = grant[u"name"].toString();
        if (name == covered || name == host.name() || name == formatted("%1:%2", covered, host.json["port"].toInt()))
            grants.append(grant);
    }
    const QJsonArray substance{
        host.name(), host.why(), host.verdictCell().text, host.json["can_allow"], host.json["can_tunnel"], grants};
    if (std::exchange(m_presented, substance) != substance)
        presentHost(host, grants);
    m_traffic->setText(host.traffic());
    m_attemptList->setText(attemptsTo(host));
}

void NetworkPanel::presentHost(const HostEntry &host, const QJsonArray &grants)
{
    QBoxLayout *content = m_details->present(host.name());
    if (host.hasAlarm())
        content->addWidget(new Label(tr("The guest tried to send a secret here."), TextStyle::Strong, Tone::Danger));
    if (!host.why().isEmpty())
        content->addWidget(named(new Label(host.why()), "hostReason"));

    const bool canTunnel = host.json["can_tunnel"].toBool();
    if (canTunnel) {
        const QString cost = tr("If you stop inspecting this host, changes there are neither held nor logged, and "
                                "secrets do not work there.");
        content->addWidget(named(new Label(cost, TextStyle::Strong, Tone::Warning), "tunnelCost"));
    }

    QBoxLayout *buttons = row({});
    content->addLayout(buttons);
    if (canTunnel) {
        addChange(buttons, "tunnelButton", tr("Stop inspecting"), "network.tunnel",
                  {{"host", host.json["host"]}, {"port", host.json["port"]}},
                  tr("%1 is no longer inspected in this sandbox. Load its page again.").arg(host.name()));
    }
    if (host.json["can_allow"].toBool()) {
        const QString allowed = tr("%1 is now allowed in this sandbox. What was blocked is not sent again by itself.");
        QJsonObject params{{"host", host.json["host"]}, {"port", host.json["port"]}, {"site", false}};
        addChange(buttons, "allowHostButton", tr("Allow host"), "network.allow", params, allowed.arg(host.name()));
        if (const QString site = visibleText(host.json["site"].toString()); !site.isEmpty()) {
            params["site"] = true;
            addChange(buttons, "allowSiteButton", tr("Allow site"), "network.allow", params, allowed.arg(site));
        }
    }
    for (const auto &grant : grants) {
        addChange(buttons, "revokeButton", tr("Revoke approval"), "network.revoke", {{"grant", grant[u"name"]}},
                  tr("%1 is no longer approved.").arg(grant[u"name"].toString()));
    }
    buttons->addStretch(1);

    const QHash<QString, QString> accesses{
        {"read_only", tr("Read only")}, {"ask", tr("Ask before changes")}, {"trust", tr("Trust")}};
    for (const auto &grant : grants) {
        if (const QString access = accesses.value(grant[u"access"].toString()); !access.isEmpty())
            content->addLayout(fact(tr("Access"), access, "hostAccess"));
    }
    for (const auto &[name, key] : {std::pair(tr("Site"), "site"), std::pair(tr("Rule"), "rule")}) {
        if (const QString value = host.json[key].toString(); !value.isEmpty())
            content->addLayout(fact(name, value));
    }
    m_traffic = new Label({}, TextStyle::Small, Tone::Muted);
    m_attemptList = named(new Label({}, TextStyle::Code), "hostAttempts");
    content->addWidget(section(tr("Latest attempts"), column({m_traffic.get(), m_attemptList.get()}, 5)));
}

void NetworkPanel::addChange(QBoxLayout *layout, const QString &objectName, const QString &text, const QString &method,
                             QJsonObject params, const QString &whenDone)
{
    params["id"] = m_sandboxId;
    QPushButton *button = pushButton(objectName, text);
    layout->addWidget(button);
    connect(button, &QPushButton::clicked, this, [this, method, params, whenDone] {
        m_engine.call(method, params, this,
                      [this, whenDone](const Result<Message> &changed) { m_outcome->report(changed, whenDone); });
    });
}

QString NetworkPanel::attemptsTo(const HostEntry &host) const
{
    constexpr qsizetype maxAttempts = 12;
    constexpr qsizetype maxUrlLength = 200;
    QStringList lines;
    for (const auto &json : m_attempts) {
        const HostEntry attempt{json.toObject()};
        if (attempt.name() != host.name())
            continue;
        const QString url = elided(attempt.json["url"].toString(), maxUrlLength);
        const QString what = url.isEmpty() ? attempt.json["protocol"].toString().toUpper()
                                           : attempt.json["method"].toString() + ' ' + url;
        const int status = attempt.json["status"].toInt();
        const QString outcome =
            status > 0 && !attempt.isBlocked() ? QString::number(status) : attempt.verdictCell().text;
        lines.prepend(visibleText(formatted("%1 %2 %3", attempt.timeCell().text, outcome, what)));
    }
    return lines.mid(0, maxAttempts).join('\n');
}

} // namespace glovebox
