#pragma once

#include "Surroundings.h"
#include "base/Worker.h"
#include "record/SessionStore.h"
#include "sessions/SessionRows.h"
#include "widgets/LatestOnly.h"

class QLineEdit;
class QPushButton;

namespace glovebox {

class Banner;
class Label;
class SandboxModel;
class SessionFilters;

/// Every recorded session, to filter, sort and search. It needs no engine.
class SessionsPage : public QWidget {
    Q_OBJECT

public:
    /// `sandboxes` tells which sessions still run.
    SessionsPage(const Installation &installation, const SandboxModel &sandboxes);

    void focusSearch();
    /// Reads the folder again, if the page is in sight.
    void refresh();

protected:
    void showEvent(QShowEvent *event) override;

private:
    QWidget *makeHeader();
    QWidget *makeFooter();
    void takeListing(const SessionListing &listing);
    void listSessions();
    void selectFiles(const QStringList &files);
    void search();
    void listHits();
    void showChoices();
    QStringList selectedFiles() const;
    void confirmDelete();
    void replay();

    Installation m_installation;
    const SandboxModel &m_sandboxes;
    QLineEdit *m_search;
    SessionFilters *m_filters;
    RowsModel<SessionRow> *m_sessions;
    RowsModel<HitRow> *m_hits;
    Table *m_sessionTable;
    Table *m_hitTable;
    Banner *m_notice;
    Label *m_count;
    QPushButton *m_replay;
    QPushButton *m_compare;
    QPushButton *m_export;
    QPushButton *m_delete;

    QList<QJsonObject> m_all;
    SearchResult m_found;
    bool m_hasStartedReading = false;
    LatestOnly<SessionListing> m_listings;
    LatestOnly<Result<SearchResult>> m_searches;
    Worker m_worker{2};
};

} // namespace glovebox
