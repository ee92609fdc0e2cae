#include "sessions/SessionsPage.h"

#include "base/Process.h"
#include "look/Icons.h"
#include "record/ScreenIndexer.h"
#include "replay/CompareWindow.h"
#include "replay/ReplayWindow.h"
#include "replay/SessionFiles.h"
#include "sandboxes/SandboxModel.h"
#include "sessions/SessionFilters.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/MessageBox.h"
#include "widgets/Parts.h"

#include <QHeaderView>
#include <QSettings>

namespace glovebox {

namespace {

Result<SearchResult> searchSessions(const Home &home, const QString &text)
{
    if (text.isEmpty())
        return {};
    GB_LET(SearchIndex index, SearchIndex::open(home));
    return index.search({.text = text, .limit = 1000});
}

} // namespace

SessionsPage::SessionsPage(const Installation &installation, const SandboxModel &sandboxes)
    : m_installation(installation),
      m_sandboxes(sandboxes),
      m_search(named(new QLineEdit, "search", tr("Search all sessions"))),
      m_filters(new SessionFilters),
      m_sessions(SessionRow::makeModel()),
      m_hits(HitRow::makeModel()),
      m_sessionTable(m_sessions->makeTable("sessions", tr("Sessions"), tr("Reading…"))),
      m_hitTable(m_hits->makeTable("hits", tr("Search results"))),
      m_notice(new Banner("sessionsNotice", Banner::Shape::Strip)),
      m_count(named(new Label({}, TextStyle::Small, Tone::Muted), "sessionCount")->singleLine()),
      m_replay(pushButton("replaySessionButton", tr("Replay"), ButtonKind::Primary)),
      m_compare(pushButton("compareSessionsButton", tr("Compare"))),
      m_export(pushButton("exportSessionButton", tr("Export…"))),
      m_delete(pushButton("deleteSessionsButton", tr("Delete…"), ButtonKind::Danger)),
      m_listings([this](const SessionListing &listing, bool) { takeListing(listing); }),
      m_searches([this](const Result<SearchResult> &found, bool isLatest) {
          if (!isLatest)
              return;
          m_found = found.value_or(SearchResult());
          m_hitTable->setEmptyText(found ? tr("Nothing was found.") : visibleText(found.error().message));
          if (m_found.unread > 0 && !std::exchange(m_hasStartedReading, true))
              startReadingScreens(m_installation.program);
          listHits();
      })
{
    setObjectName("sessionsPage");
    m_notice->addCloseButton();
    m_sessionTable->setSelectionMode(Table::ExtendedSelection);
    m_sessionTable->setExpendableColumns({5, 3, 6, 2, 4, 0, 9});
    QHeaderView *header = m_sessionTable->header();
    header->setSectionsClickable(true);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(installation.settings.value("sessions/column").toInt(),
                             installation.settings.value("sessions/reversed").toBool() ? Qt::DescendingOrder
                                                                                       : Qt::AscendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder order) {
        m_installation.settings.setValue("sessions/column", column);
        m_installation.settings.setValue("sessions/reversed", order == Qt::DescendingOrder);
        listSessions();
    });
    // A header takes no keys, so the menu key offers its columns.
    m_sessionTable->setContextMenuPolicy(Qt::ActionsContextMenu);
    for (int column = 0; column < header->count(); ++column) {
        const QString name = m_sessions->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        m_sessionTable->addAction(tr("Sort by: %1").arg(name), header, [header, column] {
            const bool turns =
                header->sortIndicatorSection() == column && header->sortIndicatorOrder() == Qt::AscendingOrder;
            header->setSortIndicator(column, turns ? Qt::DescendingOrder : Qt::AscendingOrder);
        });
    }
    for (Table *table : {m_sessionTable, m_hitTable}) {
        table->setFollowsEnd(false);
        connect(table, &Table::selectedRowChanged, this, &SessionsPage::showChoices);
        connect(table, &Table::activated, this, &SessionsPage::replay);
    }
    setLayout(column({makeHeader(), m_notice, {m_sessionTable, 1}, {m_hitTable, 1}, makeFooter()}, 0));
    showChoices();
}

QWidget *SessionsPage::makeHeader()
{
    m_search->setPlaceholderText(tr("Search typed text, commands, hosts and what was on the screen"));
    m_search->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_search->setClearButtonEnabled(true);
    connect(m_search, &QLineEdit::textChanged, this, &SessionsPage::search);
    connect(m_search, &QLineEdit::returnPressed, this, &SessionsPage::search);
    connect(m_filters, &SessionFilters::changed, this, &SessionsPage::listSessions);
    return panel(
        "pageHeader",
        column({row({(new Label(tr("Sessions"), TextStyle::Title))->singleLine(), {m_search, 1}}, 16), m_filters}, 10,
               {16, 12, 16, 12}));
}

QWidget *SessionsPage::makeFooter()
{
    m_compare->setToolTip(tr("Select two sessions to compare them"));
    connect(m_replay, &QPushButton::clicked, this, &SessionsPage::replay);
    connect(m_compare, &QPushButton::clicked, this,
            [this] { (new CompareWindow(selectedFiles().first(), selectedFiles().last()))->show(); });
    connect(m_export, &QPushButton::clicked, this,
            [this] { SessionFiles::exportAs(this, m_installation.program, selectedFiles().first(), m_notice); });
    connect(m_delete, &QPushButton::clicked, this, &SessionsPage::confirmDelete);
    return footer({{m_count, 1}, m_delete, m_export, m_compare, m_replay});
}

void SessionsPage::showEvent(QShowEvent *)
{
    m_hasStartedReading = false;
    refresh();
}

void SessionsPage::focusSearch()
{
    m_search->setFocus(Qt::ShortcutFocusReason);
    m_search->selectAll();
}

void SessionsPage::refresh()
{
    if (!isVisible())
        return;
    QStringList running;
    for (int row = 0; row < m_sandboxes.rowCount(); ++row) {
        if (!m_sandboxes.at(row).hasEnded())
            running += m_sandboxes.at(row).id();
    }
    m_listings.ask([this, running] {
        return m_worker.run([home = m_installation.home, running] { return SessionStore(home).list(running); });
    });
}

void SessionsPage::takeListing(const SessionListing &listing)
{
    m_all = listing.sessions;
    if (!listing.warnings.isEmpty())
        m_notice->say(listing.warnings.mid(0, 3).join('\n'), Tone::Warning);
    m_sessionTable->setEmptyText(m_all.isEmpty() ? tr("Each sandbox leaves a session here, to replay and to search.")
                                                 : tr("No session passes these filters."));
    m_filters->offerFor(m_all);
}

void SessionsPage::listSessions()
{
    static const QStringList orders{"started",  "task",    "label",    "outcome", "reason",
                                    "duration", "actions", "refusals", "alarms",  "writes"};
    const QHeaderView *header = m_sessionTable->header();
    const QString order = orders.value(header->sortIndicatorSection(), "started");
    QList<SessionRow> rows;
    for (const QJsonObject &summary : m_filters->apply(m_all, order))
        rows += SessionRow{summary};
    if (header->sortIndicatorOrder() == Qt::DescendingOrder)
        std::ranges::reverse(rows);
    const QStringList selected = selectedFiles();
    m_sessions->reset(rows);
    if (!selected.isEmpty())
        selectFiles(selected);
    listHits();
}

void SessionsPage::selectFiles(const QStringList &files)
{
    const QSet<QString> wanted(files.begin(), files.end());
    const auto isWanted = [&](int row) {
        return row < m_sessions->rowCount() && wanted.contains(m_sessions->at(row).text("file"));
    };
    // In runs and all at once, since each change of the selection costs as much as it has rows.
    QItemSelection selection;
    for (int row = 0; row < m_sessions->rowCount(); ++row) {
        const int first = row;
        while (isWanted(row))
            ++row;
        if (row > first)
            selection.select(m_sessions->index(first, 0), m_sessions->index(row - 1, m_sessions->columnCount() - 1));
    }
    m_sessionTable->selectRow(m_sessions->find([&](const SessionRow &row) { return row.text("file") == files[0]; }));
    m_sessionTable->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
}

void SessionsPage::search()
{
    m_hitTable->setEmptyText(tr("Searching…"));
    m_searches.ask([this] {
        return m_worker.run(
            [home = m_installation.home, text = m_search->text().trimmed()] { return searchSessions(home, text); });
    });
    showChoices();
}

void SessionsPage::listHits()
{
    QHash<QString, SessionRow> listed;
    for (int row = 0; !m_found.hits.isEmpty() && row < m_sessions->rowCount(); ++row)
        listed[m_sessions->at(row).text("id")] = m_sessions->at(row);
    QList<HitRow> rows;
    for (const SearchHit &hit : std::as_const(m_found.hits)) {
        if (listed.contains(hit.session))
            rows += HitRow{hit, listed[hit.session]};
    }
    const QJsonObject selected = m_hits->rows().value(m_hitTable->selectedRow()).hit.toJson();
    m_hits->reset(rows);
    m_hitTable->selectRow(m_hits->find([&selected](const HitRow &row) { return row.hit.toJson() == selected; }));
    showChoices();
}

void SessionsPage::showChoices()
{
    const bool isSearching = !m_search->text().trimmed().isEmpty();
    m_sessionTable->setVisible(!isSearching);
    m_hitTable->setVisible(isSearching);
    const qsizetype selected = selectedFiles().size();
    m_replay->setEnabled(selected == 1);
    m_export->setEnabled(selected == 1);
    m_compare->setEnabled(selected == 2);
    m_delete->setEnabled(selected > 0 && !isSearching);

    QStringList words{isSearching ? tr("Found: %1.").arg(m_hits->rowCount())
                                  : tr("%1 of %2 sessions").arg(m_sessions->rowCount()).arg(m_all.size())};
    if (isSearching && m_found.hasMore)
        words += tr("Older sessions have more; be more specific.");
    if (isSearching && m_found.unread > 0)
        words += tr("Sessions whose screens are still being read: %1. Enter searches again.").arg(m_found.unread);
    m_count->setText(words.join(' '));
}

QStringList SessionsPage::selectedFiles() const
{
    QStringList files;
    if (m_hitTable->isHidden()) {
        for (const QModelIndex &index : m_sessionTable->selectionModel()->selectedRows())
            files += m_sessions->at(index.row()).text("file");
    } else if (m_hitTable->selectedRow() >= 0) {
        files += m_hits->at(m_hitTable->selectedRow()).session.text("file");
    }
    return files;
}

void SessionsPage::confirmDelete()
{
    QStringList ids;
    QString name;
    for (const QModelIndex &index : m_sessionTable->selectionModel()->selectedRows()) {
        ids += m_sessions->at(index.row()).text("id");
        name = m_sessions->at(index.row()).taskCell().text;
    }
    const QString loss = tr("The events and the recorded screen are deleted for good. Exported copies stay.");
    auto *question = ids.size() == 1
                         ? new MessageBox(this, tr("Delete this session?"), name + "\n\n" + loss, tr("Delete"))
                         : new MessageBox(this, tr("Delete %1 sessions?").arg(ids.size()), loss, tr("Delete"));
    // The command knows which still run, and acts under the engine's account where that differs.
    question->ask(this, [this, ids] {
        whenDone(runProgram(m_installation.program, QStringList{"sessions", "rm", "--"} + ids, 10min), this,
                 [this](const Result<QByteArray> &ran) {
                     if (!ran)
                         m_notice->say(lastGloveboxError(ran.error().message), Tone::Danger);
                     refresh();
                 });
    });
}

void SessionsPage::replay()
{
    if (selectedFiles().size() != 1)
        return;
    auto *window = new ReplayWindow(m_installation, selectedFiles().first());
    if (!m_hitTable->isHidden())
        window->showHit(m_hits->at(m_hitTable->selectedRow()).hit);
    window->show();
}

} // namespace glovebox
