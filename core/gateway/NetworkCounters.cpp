#include "gateway/NetworkCounters.h"

#include "base/Ids.h"

#include <QtEndian>

#include <array>
#include <atomic>

#include <sys/mman.h>
#include <unistd.h>

namespace glovebox {

namespace {

using SharedKey = std::atomic<quint64>;

/// Never 0, which marks a free slot.
quint64 sharedKeyOf(const QByteArray &text)
{
    return qFromBigEndian<quint64>(sha256(text).constData()) | 1U;
}

bool claimSlot(SharedKey &slot, quint64 key)
{
    quint64 found = 0;
    return slot.compare_exchange_strong(found, key) || found == key;
}

} // namespace

/// All zero at first. It has no lock, which a process could die or stall with.
struct NetworkCounters::Shared {
    SharedKey salt;
    std::atomic<qint64> bytes;
    std::atomic<int> unansweredCount;
    std::array<SharedKey, 4096> rules;
    std::array<std::atomic<qint64>, 4096> calls;
    std::array<SharedKey, 4096> unanswered;

    /// Rules beyond the room share the last count, which errs towards refusing.
    std::atomic<qint64> &callsOf(const QString &rule)
    {
        const quint64 key = sharedKeyOf(rule.toUtf8());
        const auto *slot =
            std::find_if(rules.begin(), rules.end() - 1, [key](SharedKey &one) { return claimSlot(one, key); });
        return calls.at(slot - rules.begin());
    }
};

Result<std::shared_ptr<NetworkCounters>> NetworkCounters::map(const Descriptor &memory)
{
    void *place = memory.isOpen() && ftruncate(memory.number(), sizeof(Shared)) != 0
                      ? MAP_FAILED
                      : mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                             MAP_SHARED | (memory.isOpen() ? 0 : MAP_ANONYMOUS), memory.number(), 0);
    if (place == MAP_FAILED)
        return systemFailure("Cannot set up the network's counters");
    auto counters = std::make_shared<NetworkCounters>();
    counters->m_shared.reset(static_cast<Shared *>(place), [](Shared *shared) { munmap(shared, sizeof *shared); });
    claimSlot(counters->m_shared->salt, sharedKeyOf(randomBytes(16)));
    return counters;
}

qint64 NetworkCounters::bytes() const
{
    return m_shared->bytes;
}

void NetworkCounters::addBytes(qint64 more)
{
    m_shared->bytes += more;
}

CallCounts NetworkCounters::calls(const Policy &policy) const
{
    CallCounts counts;
    for (const Rule &rule : policy.settings().rules) {
        if (rule.maxCalls)
            counts[rule.name] = m_shared->callsOf(rule.name);
    }
    return counts;
}

bool NetworkCounters::countCall(const QStringList &rules, const CallCounts &seen)
{
    CallCounts counted;
    for (const QString &rule : rules) {
        if (qint64 expected = seen.value(rule) + counted.value(rule);
            !m_shared->callsOf(rule).compare_exchange_strong(expected, expected + 1)) {
            for (const auto &[name, count] : counted.asKeyValueRange())
                m_shared->callsOf(name) -= count;
            return false;
        }
        ++counted[rule];
    }
    return true;
}

QByteArray NetworkCounters::salt() const
{
    return QByteArray::number(m_shared->salt.load());
}

bool NetworkCounters::hasUnanswered() const
{
    return m_shared->unansweredCount > 0;
}

bool NetworkCounters::isUnanswered(const QByteArray &fingerprint) const
{
    return std::ranges::count(m_shared->unanswered, sharedKeyOf(fingerprint),
                              [](const SharedKey &one) { return one.load(); }) > 0;
}

void NetworkCounters::setUnanswered(const QByteArray &fingerprint, bool isSo)
{
    const quint64 key = sharedKeyOf(fingerprint);
    for (SharedKey &slot : m_shared->unanswered) {
        if (quint64 found = isSo ? 0 : key; slot.compare_exchange_strong(found, isSo ? key : 0)) {
            m_shared->unansweredCount += isSo ? 1 : -1;
            if (isSo)
                return;
        }
    }
}

} // namespace glovebox
