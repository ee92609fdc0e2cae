#include "settle/LoadTracker.h"

#include <QRegularExpression>

namespace glovebox {

using namespace std::chrono_literals;

namespace {

constexpr qsizetype maxRemembered = 1024;
/// After this, nobody is told any more that it is still loading.
constexpr auto maxLoadTime = 60s;

std::chrono::milliseconds patienceFor(LoadTracker::Kind kind)
{
    return kind == LoadTracker::Kind::Page ? 30s : kind == LoadTracker::Kind::Handshake ? 2s : 5s;
}

bool isNamedAsPoll(const LoadTracker::Load &load)
{
    static const QRegularExpression words(
        R"(long[-_]?poll|transport=polling|/(poll|polling|cometd?|xhr_streaming)\b|/message-bus/|/_matrix/.*/sync\b)",
        QRegularExpression::CaseInsensitiveOption);
    return QString::fromLatin1(load.place + load.details).contains(words);
}

/// The same for two requests that differ only in a time or another long number.
size_t identityOf(const LoadTracker::Load &load)
{
    static const QRegularExpression stamp(R"([0-9.]{9,})");
    return qHashMulti(0, load.place, QString::fromLatin1(load.details).remove(stamp));
}

void makeRoom(auto &memory)
{
    if (memory.size() >= maxRemembered)
        memory.clear();
}

} // namespace

LoadTracker::Ticket LoadTracker::begin(Load load)
{
    load.start = m_clock();
    const bool isAside = load.kind == Kind::Aside || (load.kind == Kind::Script && isPoll(load));
    load.isAwaited = !isAside && (load.kind == Kind::Page || m_isInputUnderWay);
    m_version += load.isAwaited ? 1 : 0;
    const auto place = m_loads.insert(m_loads.end(), std::move(load));
    return {&*place, [self = shared_from_this(), place](const Load *) { self->end(place); }};
}

void LoadTracker::setHeld(const Ticket &ticket, bool isHeld)
{
    ticket->isHeld = isHeld;
    ticket->start = m_clock();
}

void LoadTracker::beginInput()
{
    m_isInputUnderWay = true;
    m_askedSinceInput.clear();
    // What an earlier input has left unanswered has had its time, unless it is the page itself.
    for (Load &load : m_loads)
        load.isAwaited = load.kind == Kind::Page;
}

LoadTracker::State LoadTracker::state() const
{
    State state = State::Quiet;
    for (const Load &load : m_loads) {
        const auto age = m_clock() - load.start;
        if (!load.isAwaited || load.isHeld || age >= maxLoadTime)
            continue;
        if (age < patienceFor(load.kind))
            return State::Loading;
        if (load.kind != Kind::Handshake)
            state = State::Overdue;
    }
    return state;
}

bool LoadTracker::isPoll(const Load &load)
{
    constexpr auto maxGapInLongPoll = 500ms;
    const size_t identity = identityOf(load);
    makeRoom(m_polls);
    makeRoom(m_askedSinceInput);
    // Asked again, with no input between. While an input's effects last, that may also be a retry or a refresh, which a
    // later input is right to wait for.
    const bool isRepeat = m_askedSinceInput.contains(identity);
    m_askedSinceInput += identity;
    if (isRepeat && !m_isInputUnderWay)
        m_polls += identity;
    const auto lastEnd = m_longPollEnds.constFind(qHash(load.place));
    return isRepeat || m_polls.contains(identity) || isNamedAsPoll(load) ||
           (lastEnd != m_longPollEnds.cend() && m_clock() - *lastEnd < maxGapInLongPoll);
}

void LoadTracker::end(std::list<Load>::iterator load)
{
    constexpr auto shortestLongPoll = 1s;
    m_version += load->isAwaited && !load->isHeld ? 1 : 0;
    if (load->kind == Kind::Script && !load->isAwaited && m_clock() - load->start >= shortestLongPoll) {
        makeRoom(m_longPollEnds);
        m_longPollEnds[qHash(load->place)] = m_clock();
    }
    m_loads.erase(load);
}

} // namespace glovebox
