#include "approval/GrantsPanel.h"

#include "base/Clock.h"
#include "base/Units.h"
#include "client/SavedGrants.h"
#include "engine/HostIds.h"
#include "engine/Subscription.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QFileDialog>
#include <QJsonArray>

namespace glovebox {

namespace {

Task<Result<>> saveGrantAside(EngineLink *engine, QString grant, QString path)
{
    GB_CO_LET(const auto connection, co_await engine->connectAside(grant));
    co_return co_await saveGrant(connection, idOnHost(grant), path);
}

} // namespace

Cell GrantEntry::scopeCell() const
{
    const QString pack = json["pack"].toString();
    const QString rule = json["shape"].toString(pack.isEmpty() ? json["rule"].toString()
                                                               : formatted("%1 (%2)", json["rule"].toString(), pack));
    const QString site = json["site"].toString();
    return {.text = visibleText(site.isEmpty() ? rule : formatted(tr("%1 at %2"), rule, site)), .icon = "shield"};
}

Cell GrantEntry::timeLeftCell() const
{
    const auto left = std::chrono::ceil<std::chrono::minutes>(deadline - uptime());
    return {left > 0min ? describeDuration(left) : tr("Expired")};
}

GrantsPanel::GrantsPanel(EngineLink &engine, QString sandboxId)
    : m_engine(engine),
      m_sandboxId(std::move(sandboxId)),
      m_model(new RowsModel<GrantEntry>({{tr("Granted by"), "somebody in the window", &GrantEntry::byCell},
                                         {tr("What and where"), {}, &GrantEntry::scopeCell},
                                         {tr("Time left"), "00 h 00 min", &GrantEntry::timeLeftCell},
                                         {tr("Uses"), "00000", &GrantEntry::usesCell}})),
      m_table(m_model->makeTable("grants", tr("Grants"),
                                 tr("What you allow beyond a single request will be listed here."))),
      m_outcome(new Banner("grantOutcome", Banner::Shape::Strip))
{
    m_outcome->addCloseButton();
    QPushButton *save = pushButton("saveGrantButton", tr("Save to a policy file…"));
    QPushButton *revoke = pushButton("revokeGrantButton", tr("Revoke"), ButtonKind::Danger);
    auto *hint = new Label(tr("Allowed hosts are under Network."), TextStyle::Small, Tone::Muted);
    setLayout(column({m_outcome, {m_table, 1}, footer({{hint->singleLine(), 1}, save, revoke})}, 0));
    m_table->enableWithSelection({save, revoke});
    connect(save, &QPushButton::clicked, this, &GrantsPanel::chooseFile);
    connect(revoke, &QPushButton::clicked, this, &GrantsPanel::revoke);

    auto *tick = new QTimer(this);
    connect(tick, &QTimer::timeout, m_table->viewport(), qOverload<>(&QWidget::update));
    tick->start(5s);
    const auto onGrants = [this](const Message &update, bool) { setGrants(update.json["grants"].toArray()); };
    new Subscription(engine, "grant.watch", {}, onGrants, this);
}

void GrantsPanel::setGrants(const QJsonArray &grants)
{
    QList<GrantEntry> entries;
    for (const auto &grant : grants) {
        if (grant[u"sandbox"] == m_sandboxId)
            entries += GrantEntry{grant.toObject(), uptime() + Milliseconds(grant[u"expires_in_ms"].toInteger())};
    }
    const QString selected = selectedId();
    m_model->reset(entries);
    m_table->selectRow(m_model->find([&](const GrantEntry &entry) { return entry.id() == selected; }));
    Q_EMIT countChanged(m_model->rowCount());
}

QString GrantsPanel::selectedId() const
{
    return m_table->selectedRow() < 0 ? QString() : m_model->at(m_table->selectedRow()).id();
}

void GrantsPanel::revoke()
{
    m_engine.call("grant.revoke", {{"id", selectedId()}}, this, [this](const Result<Message> &revoked) {
        m_outcome->report(revoked, tr("Revoked. It asks again."));
    });
}

void GrantsPanel::chooseFile()
{
    auto *picker = new QFileDialog(this, tr("Add the grant to a new or existing policy"), {},
                                   tr("Policies (*.toml);;All files (*)"));
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setAcceptMode(QFileDialog::AcceptSave);
    picker->setOption(QFileDialog::DontConfirmOverwrite);
    picker->setDefaultSuffix("toml");
    connect(picker, &QFileDialog::fileSelected, this,
            [this, grant = selectedId()](const QString &path) { save(grant, path); });
    picker->open();
}

void GrantsPanel::save(const QString &grant, const QString &path)
{
    whenDone(saveGrantAside(&m_engine, grant, path), this, [this, path](const Result<> &saved) {
        m_outcome->report(saved, tr("Saved in %1, where it has no time limit.").arg(path));
    });
}

} // namespace glovebox
