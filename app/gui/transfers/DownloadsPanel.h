#pragma once

#include "widgets/RowsModel.h"

#include <QJsonObject>
#include <QTimer>

#include <optional>

class QPushButton;

namespace glovebox {

class Banner;
class EngineLink;

/// A file in the guest's Downloads folder, by the guest's word.
struct DownloadEntry {
    QJsonObject json;

    /// From the path that is saved, since another machine's engine could name it otherwise. Empty outside the folder.
    QString name() const;
    Cell nameCell() const;
    Cell sizeCell() const;
    bool operator==(const DownloadEntry &) const = default;
};

/// The guest's downloads. It asks for the list only while it is visible.
class DownloadsPanel : public QWidget {
    Q_OBJECT

public:
    DownloadsPanel(EngineLink &engine, QString sandboxId);

    void setRunning(bool running);

Q_SIGNALS:
    /// Without a path, all of them.
    void saveWanted(const std::optional<QString> &guestPath);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void refresh();
    void setDownloads(const QJsonArray &downloads);
    void enableButtons();
    QString selectedPath() const;

    EngineLink &m_engine;
    QString m_sandboxId;
    RowsModel<DownloadEntry> *m_model;
    Table *m_table;
    Banner *m_problem;
    QPushButton *m_save;
    QPushButton *m_saveAll;
    QTimer m_refresh;
    bool m_isRunning = false;
    bool m_isAsking = false;
};

} // namespace glovebox
