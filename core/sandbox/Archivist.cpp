#include "sandbox/Archivist.h"

#include "base/Clock.h"
#include "record/RecordSettings.h"
#include "record/SearchIndex.h"
#include "record/SessionStore.h"

namespace glovebox {

namespace {

/// Holds one session to the caps. It looks at the settings and at the other sessions only now and then, and always
/// before it refuses, so that making room takes effect at once.
class CapCheck {
public:
    explicit CapCheck(Home home) : m_home(std::move(home)) {}

    Result<> operator()(qint64 size)
    {
        constexpr Milliseconds shelfLife = 10s;
        if (m_lookedAt && uptime() - *m_lookedAt < shelfLife && check(size))
            return {};
        // A slip in the file keeps new sandboxes from starting, and leaves running ones their caps.
        if (auto settings = RecordSettings::load(m_home))
            m_settings = std::move(*settings);
        else if (!m_lookedAt)
            return Failure(settings.error());
        m_sizeOfOthers = SessionStore(m_home).totalSize() - size;
        m_lookedAt = uptime();
        return check(size);
    }

private:
    Result<> check(qint64 size) const
    {
        const QString file = RecordSettings::fileIn(m_home);
        if (size >= m_settings.maxSessionSize) {
            return failure("It has reached its cap of %1. Raise max_session_size in %2.",
                           describeSize(m_settings.maxSessionSize), file);
        }
        if (m_sizeOfOthers + size >= m_settings.maxTotalSize) {
            return failure("The sessions have reached their cap of %1. Use `glovebox sessions rm`, or raise "
                           "max_total_size in %2.",
                           describeSize(m_settings.maxTotalSize), file);
        }
        return {};
    }

    Home m_home;
    RecordSettings m_settings;
    qint64 m_sizeOfOthers = 0;
    std::optional<Milliseconds> m_lookedAt;
};

} // namespace

Archivist::Archivist(Home home) : m_home(std::move(home))
{
    m_readingDelay.setSingleShot(true);
    m_readingDelay.setInterval(2s);
    connect(&m_readingDelay, &QTimer::timeout, this, &Archivist::startReader);
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (m_home.data == m_home.config)
        environment.insert("GLOVEBOX_HOME", m_home.data);
    m_reader.setProcessEnvironment(environment);
    m_reader.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_reader.setStandardInputFile(QProcess::nullDevice());
    m_reader.setStandardOutputFile(QProcess::nullDevice());
    // What an earlier engine left behind.
    SessionStore(m_home).mergeLeftovers();
    if (QFile::exists(m_home.sessions()))
        readScreensSoon();
}

Archivist::~Archivist()
{
    m_reader.kill();
}

Task<Result<std::shared_ptr<SessionLog>>> Archivist::startLog(QString id)
{
    if (!m_key) {
        GB_CO_LET(m_key, co_await m_worker.run([this] { return SigningKey::of(m_home); }));
    }
    co_return co_await SessionLog::create(sessionPath(m_home.sessions(), id), m_key, CapCheck(m_home));
}

Task<> Archivist::conceal(QString id, std::shared_ptr<SessionLog> log, Concealer concealer)
{
    co_await log->conceal(std::move(concealer), Vault::of(m_home));
    co_await m_indexWorker.run([this, &id] { SearchIndex::forgetRevised(m_home, id); });
    readScreensSoon();
}

void Archivist::readScreensSoon()
{
    if (!m_readingDelay.isActive())
        m_readingDelay.start();
}

void Archivist::startReader()
{
    // One that is running may be about to end.
    if (m_reader.state() != QProcess::NotRunning)
        m_readingDelay.start();
    else
        m_reader.start("/proc/self/exe", {"sessions", "index", "--background", "--linger"});
}

} // namespace glovebox
