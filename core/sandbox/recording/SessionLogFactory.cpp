#include "sandbox/recording/SessionLogFactory.h"

#include "base/Clock.h"
#include "record/RecordSettings.h"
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

Task<Result<std::shared_ptr<SessionLog>>> startSessionLog(EngineClient *engine, QString id)
{
    KeyClient *keys = &engine->keys();
    GB_CO_LET(const QByteArray signer, co_await runBlocking([keys] { return keys->signer(); }));
    const auto sign = [keys](const QByteArray &message) { return Result<QString>(keys->sign(message)); };
    co_return co_await SessionLog::create(sessionPath(engine->home().sessions(), id),
                                          SigningKey::heldElsewhere(signer, sign), CapCheck(engine->home()));
}

} // namespace glovebox
