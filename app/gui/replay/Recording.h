#pragma once

#include "activity/ActionEntry.h"
#include "base/Worker.h"
#include "replay/Outline.h"

#include <QCache>
#include <QSet>

namespace glovebox {

class WriteList;

/// All that a session holds about one step.
struct StepRecord {
    ActionEntry entry;
    /// The step's own event, then those that belong to it.
    std::vector<Event> events;
    /// What the screen showed when it went ahead and when it was over; unless filmed, the latest picture then.
    bool isFilmed = true;
    QImage before;
    QImage after;
    /// What was handed to the agent, and to the person who decided.
    QImage agentGot;
    QImage card;
    /// Why a picture is missing, if the file is at fault.
    QString problem;
};

/// A session file, which may be anyone's, read on workers.
class Recording : public QObject {
    Q_OBJECT

public:
    explicit Recording(QString path);
    ~Recording() override;

    const QString &path() const { return m_path; }
    const Span &span() const { return m_span; }
    /// Empty until outlined().
    const Outline &outline() const { return m_outline; }
    bool isOutlined() const { return m_isOutlined; }
    /// These two are ready for a plain label.
    QString title() const;
    QString particulars() const;

    /// With its texts cut. Null until entriesRead(), if it is not among those that were needed last.
    const ActionEntry *entry(int step);
    Task<Result<StepRecord>> record(int step);
    Task<Result<WriteList>> writes();
    Task<Result<Shot>> shotAt(Moment moment);
    /// The `seq` of the step that an event belongs to.
    Task<Result<qint64>> stepSeqOf(qint64 seq);

Q_SIGNALS:
    void opened();
    void outlined();
    void entriesRead();
    void failed(const QString &message);

private:
    /// A connection with a thread of its own, so that no kind of reading waits for another.
    class Desk {
    public:
        explicit Desk(QString path) : m_path(std::move(path)) {}

        template <typename Job>
        auto run(const Job &job)
        {
            return m_worker.run([this, job] {
                if (!m_reader)
                    m_reader = SessionReader::open(m_path);
                return m_reader->and_then(job);
            });
        }

    private:
        QString m_path;
        std::optional<Result<SessionReader>> m_reader;
        Worker m_worker;
    };

    void readOutline();
    void readPage(int page);
    /// What a picture that stands in for the screen is scaled to; empty if the screen itself was recorded.
    QSize standInSize() const;

    QString m_path;
    Span m_span;
    QJsonObject m_start;
    Outline m_outline;
    bool m_isOutlined = false;
    QCache<int, QList<ActionEntry>> m_pages{16};
    QSet<int> m_pagesWanted;
    std::atomic_bool m_isClosing = false;
    Desk m_film;
    Desk m_details;
    Desk m_lists;
    Desk m_writes;
};

} // namespace glovebox
