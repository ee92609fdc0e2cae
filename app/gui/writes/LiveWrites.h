#pragma once

#include "base/Home.h"
#include "writes/WriteList.h"
#include "writes/WritesPanel.h"

namespace glovebox {

/// A running sandbox's writes. `events.watch` gives only the latest events, with long texts cut, so what it lacks is
/// read from the session file, once a person looks.
class LiveWrites : public WritesPanel {
    Q_OBJECT

public:
    LiveWrites(Home home, QString sandboxId);

    /// With `isHistory`, the events replace the list.
    void addEvents(const QJsonArray &events, bool isHistory);

Q_SIGNALS:
    /// With `mayBeMore`, earlier ones have not been read yet.
    void countChanged(qsizetype sent, bool mayBeMore);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void readSession();
    void publish();

    Home m_home;
    QString m_sandboxId;
    WriteList m_writes;
    bool m_hasGap = false;
    QString m_problem;
    /// While the file is read: the events that have come since.
    std::optional<QJsonArray> m_meanwhile;
};

} // namespace glovebox
