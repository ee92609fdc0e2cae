#include "writes/LiveWrites.h"

#include "base/Worker.h"
#include "hosts/HostSessions.h"
#include "record/SessionReader.h"

namespace glovebox {

namespace {

Task<Result<WriteList>> writesOfSandbox(Home home, QString id)
{
    GB_CO_LET(const SessionCopy session, co_await sessionOfSandbox(id, sessionPath(home.sessions(), id)));
    co_return co_await runBlocking([&session] {
        return SessionReader::open(session.path).and_then([](SessionReader reader) { return WriteList::read(reader); });
    });
}

} // namespace

LiveWrites::LiveWrites(Home home, QString sandboxId) : m_home(std::move(home)), m_sandboxId(std::move(sandboxId))
{
    connect(this, &WritesPanel::selected, this, [this](const RecordedWrite &write) {
        if (write.lacksFields)
            readSession();
    });
}

void LiveWrites::addEvents(const QJsonArray &events, bool isHistory)
{
    if (isHistory) {
        m_writes = {};
        m_hasGap = false;
    }
    bool hasChanged = isHistory;
    for (const QJsonValue event : events) {
        if (event["seq"].toInteger() > m_writes.lastSeq() + 1)
            m_hasGap = hasChanged = true;
        hasChanged = m_writes.add(event.toObject()) || hasChanged;
        if (m_meanwhile)
            m_meanwhile->append(event);
    }
    if (m_hasGap && isVisible() && m_problem.isEmpty())
        readSession();
    if (hasChanged)
        publish();
}

void LiveWrites::showEvent(QShowEvent *)
{
    if (m_hasGap)
        readSession();
}

void LiveWrites::readSession()
{
    if (m_meanwhile)
        return;
    m_meanwhile.emplace();
    whenDone(writesOfSandbox(m_home, m_sandboxId), this, [this](Result<WriteList> read) {
        const QJsonArray later = std::exchange(m_meanwhile, std::nullopt).value_or(QJsonArray());
        m_problem = read ? QString() : read.error().message;
        if (read) {
            m_writes = std::move(*read);
            m_hasGap = false;
            addEvents(later, false);
        }
        publish();
    });
}

void LiveWrites::publish()
{
    setWrites(m_writes, !m_problem.isEmpty() ? tr("Some writes or fields may be missing. %1").arg(m_problem)
                        : m_hasGap           ? tr("Reading the earlier writes…")
                                             : QString());
    Q_EMIT countChanged(m_writes.sent().size(), m_hasGap);
}

} // namespace glovebox
