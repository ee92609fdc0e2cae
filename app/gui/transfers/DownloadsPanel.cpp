#include "transfers/DownloadsPanel.h"

#include "base/Units.h"
#include "engine/EngineLink.h"
#include "transfer/FileTree.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QJsonArray>

namespace glovebox {

QString DownloadEntry::name() const
{
    const QString folder = QString(guestDownloads) + '/';
    const QString path = json["path"].toString();
    return path.startsWith(folder) ? path.mid(folder.size()) : QString();
}

Cell DownloadEntry::nameCell() const
{
    return {.text = visibleText(name()), .icon = "file"};
}

Cell DownloadEntry::sizeCell() const
{
    return {describeSize(json["size"].toInteger()), Tone::Muted};
}

DownloadsPanel::DownloadsPanel(EngineLink &engine, QString sandboxId)
    : m_engine(engine),
      m_sandboxId(std::move(sandboxId)),
      m_model(new RowsModel<DownloadEntry>(
          {{tr("Name"), {}, &DownloadEntry::nameCell}, {tr("Size"), "1000.0 bytes", &DownloadEntry::sizeCell}})),
      m_table(m_model->makeTable(
          "downloads", tr("Downloads"),
          tr("The guest's Downloads folder is empty. Drop files on the screen to copy them there."))),
      m_problem(new Banner("downloadsProblem", Banner::Shape::Strip)),
      m_save(pushButton("saveButton", tr("Save…"))),
      m_saveAll(pushButton("saveAllButton", tr("Save all…")))
{
    auto *caution = new Label(tr("These come from the guest. Open them with care."), TextStyle::Small, Tone::Muted);
    setLayout(column({m_problem, {m_table, 1}, footer({{caution->singleLine(), 1}, m_saveAll, m_save})}, 0));
    connect(m_table, &Table::selectedRowChanged, this, &DownloadsPanel::enableButtons);
    connect(m_save, &QPushButton::clicked, this, [this] { Q_EMIT saveWanted(selectedPath()); });
    connect(m_saveAll, &QPushButton::clicked, this, [this] { Q_EMIT saveWanted({}); });
    m_refresh.setSingleShot(true);
    m_refresh.setInterval(2s);
    connect(&m_refresh, &QTimer::timeout, this, &DownloadsPanel::refresh);
    enableButtons();
}

void DownloadsPanel::setRunning(bool running)
{
    if (std::exchange(m_isRunning, running) == running)
        return;
    enableButtons();
    refresh();
}

void DownloadsPanel::showEvent(QShowEvent *)
{
    refresh();
}

void DownloadsPanel::refresh()
{
    if (!isVisible() || !m_isRunning || std::exchange(m_isAsking, true))
        return;
    m_engine.call("downloads.list", {{"id", m_sandboxId}}, this, [this](const Result<Message> &listing) {
        m_isAsking = false;
        m_refresh.start();
        m_problem->hide();
        if (listing)
            setDownloads(listing->json["downloads"].toArray());
        else if (m_isRunning)
            m_problem->say(listing.error().message, Tone::Danger);
    });
}

void DownloadsPanel::setDownloads(const QJsonArray &downloads)
{
    QList<DownloadEntry> entries;
    for (const auto &download : downloads) {
        const DownloadEntry entry{download.toObject()};
        if (isSafeRelativePath(entry.name()))
            entries += entry;
    }
    if (entries == m_model->rows())
        return;
    const QString selected = selectedPath();
    m_model->reset(entries);
    const int row = m_model->find([&](const DownloadEntry &entry) { return entry.json["path"] == selected; });
    m_table->setCurrentIndex(m_model->index(row, 0));
}

void DownloadsPanel::enableButtons()
{
    m_save->setEnabled(m_isRunning && m_table->selectedRow() >= 0);
    m_saveAll->setEnabled(m_isRunning && m_model->rowCount() > 0);
}

QString DownloadsPanel::selectedPath() const
{
    return m_model->rows().value(m_table->selectedRow()).json.value("path").toString();
}

} // namespace glovebox
