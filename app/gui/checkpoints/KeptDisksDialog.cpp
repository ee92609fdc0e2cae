#include "checkpoints/KeptDisksDialog.h"

#include "base/Units.h"
#include "checkpoints/CheckpointActions.h"
#include "engine/EngineLink.h"
#include "hosts/HostChoice.h"
#include "widgets/Banner.h"
#include "widgets/MessageBox.h"
#include "widgets/Parts.h"

#include <QClipboard>
#include <QGuiApplication>

namespace glovebox {

RowsModel<QJsonObject> *KeptDisksDialog::makeModel()
{
    const auto kept = [](const QJsonObject &disk) {
        const QDateTime time = QDateTime::fromString(disk["kept_at"].toString(), Qt::ISODateWithMs).toLocalTime();
        return Cell{time.toString("yyyy-MM-dd HH:mm"), Tone::Muted};
    };
    const auto sandbox = [](const QJsonObject &disk) { return Cell{visibleText(disk["id"].toString())}; };
    const auto image = [](const QJsonObject &disk) {
        return Cell{visibleText(disk["template"].toString()), Tone::Muted};
    };
    const auto bytes = [](const QJsonObject &disk) {
        return Cell{describeSize(disk["size"].toInteger()), Tone::Muted};
    };
    return new RowsModel<QJsonObject>({{tr("Kept"), "0000-00-00 00:00", kept},
                                       {tr("Sandbox"), {}, sandbox},
                                       {tr("Template"), "a template's name", image},
                                       {tr("Size"), "1000.0 MiB", bytes}});
}

KeptDisksDialog::KeptDisksDialog(EngineLink &engine, QWidget *parent)
    : QDialog(parent),
      m_engine(engine),
      m_host(new HostChoice(engine)),
      m_model(makeModel()),
      m_table(m_model->makeTable("keptDisks", tr("Kept disks"),
                                 tr("There are none. Choose Sandbox > Keep the disk before a sandbox ends."))),
      m_outcome(new Banner("disksOutcome", Banner::Shape::Strip))
{
    setObjectName("keptDisksDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Kept disks"));
    auto *actions = new CheckpointActions(engine, this);
    actions->setParent(this);
    QPushButton *remove = pushButton("removeDiskButton", tr("Delete…"), ButtonKind::Danger);
    QPushButton *copy = pushButton("copyDiskPathButton", tr("Copy its path"));
    QPushButton *save = pushButton("saveDiskButton", tr("Save as a template…"));
    QPushButton *close = pushButton("closeDisksButton", tr("Close"));
    m_table->enableWithSelection({remove, copy, save});
    connect(actions, &CheckpointActions::reported, m_outcome, &Banner::tell);
    connect(remove, &QPushButton::clicked, this, &KeptDisksDialog::confirmRemoval);
    connect(copy, &QPushButton::clicked, this, [this] { QGuiApplication::clipboard()->setText(selected("path")); });
    connect(save, &QPushButton::clicked, this, [this, actions] { actions->saveAsTemplate(selected("id")); });
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    connect(&engine, &EngineLink::linksChanged, this, &KeptDisksDialog::list);
    connect(m_host, &HostChoice::changed, this, [this] {
        m_model->reset();
        m_outcome->hide();
        list();
    });
    m_host->setContentsMargins(12, 10, 12, 10);
    setLayout(column({m_host, {m_table, 1}, m_outcome, footer({remove, copy, save, Part::spring(), close})}, 0));
    resize(100 * fontMetrics().averageCharWidth(), 20 * fontMetrics().height());
    list();
}

void KeptDisksDialog::list()
{
    const QString host = m_host->chosen();
    if (const HostLink *link = m_engine.link(host); link && link->state() == HostLink::State::Connecting)
        return;
    m_engine.call("disk.list", {{"on_host", host}}, this, [this, host](const Result<Message> &listing) {
        if (host != m_host->chosen())
            return;
        if (!listing) {
            m_outcome->say(listing.error().message, Tone::Danger);
            return;
        }
        QList<QJsonObject> disks;
        for (const auto &disk : listing->json["disks"].toArray())
            disks += disk.toObject();
        m_model->reset(disks);
    });
}

QString KeptDisksDialog::selected(const QString &field) const
{
    return m_model->at(m_table->selectedRow())[field].toString();
}

void KeptDisksDialog::confirmRemoval()
{
    const QString id = selected("id");
    auto *question = new MessageBox(this, tr("Delete the disk of %1?").arg(visibleText(id)),
                                    tr("Every file on it is lost. The sandbox's log is kept."), tr("Delete"));
    question->ask(this, [this, id] {
        m_engine.call("disk.remove", {{"id", id}}, this, [this](const Result<Message> &removed) {
            m_outcome->report(removed, tr("The disk was deleted."));
            list();
        });
    });
}

} // namespace glovebox
