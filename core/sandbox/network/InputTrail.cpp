#include "sandbox/network/InputTrail.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

constexpr Milliseconds recentInput = 30s;
constexpr Milliseconds submitsWithin = 10s;
constexpr Milliseconds effectWithin = 60s;
/// A risky step, and the one that confirms it.
constexpr size_t freshSteps = 2;

void remember(QStringList &pieces, const QString &piece)
{
    constexpr qsizetype maxPieces = 64;
    // Text that is typed over several calls comes as a line that grows.
    pieces.removeIf([&piece](const QString &earlier) { return piece.startsWith(earlier); });
    pieces += piece;
    if (pieces.size() > maxPieces)
        pieces.removeFirst();
}

} // namespace

void InputTrail::begin(Cause cause)
{
    constexpr qsizetype maxPieceLength = 1000;
    static const QRegularExpression separator("[\n\t]");
    // Every page and its trackers repeat what was typed into the address bar.
    static const QRegularExpression address(R"(\A(https?://\S+|[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?/\S*)\z)");
    for (const QString &text : std::exchange(cause.typed, {})) {
        const QStringList lines = text.split(separator, Qt::SkipEmptyParts);
        for (const QString &line : lines.mid(std::max<qsizetype>(lines.size() - 64, 0))) {
            const QString piece = line.trimmed().left(maxPieceLength);
            if (piece.isEmpty() || piece.contains(address))
                continue;
            remember(m_typed, piece);
            remember(m_unsent, piece);
            m_typingStep = cause.seq;
        }
    }
    for (const Decision &decision : std::as_const(cause.deferred)) {
        m_deferred.removeOne(decision);
        m_deferred += decision;
        m_deferredStep = cause.seq;
        m_refusedShapes.clear();
    }
    ++m_running;
    m_answersSinceStep = 0;
    m_causes.push_back(std::move(cause));
    if (m_causes.size() > freshSteps)
        m_causes.pop_front();
}

void InputTrail::end()
{
    --m_running;
    m_lastInput = m_lastEnd = m_clock();
}

void InputTrail::noteAnswer()
{
    constexpr int maxChainLength = 3;
    if (++m_answersSinceStep <= maxChainLength)
        touch();
}

void InputTrail::startOver()
{
    m_causes.clear();
    touch();
}

Provenance InputTrail::provenance() const
{
    const Milliseconds now = m_clock();
    const bool isUnderWay = m_running > 0;
    const bool followsInput = isUnderWay || (m_lastInput && now - *m_lastInput < recentInput);
    const Cause *latest = m_causes.empty() ? nullptr : &m_causes.back();
    return {.step = followsInput && latest ? latest->seq
                    : m_unsent.isEmpty()   ? 0
                                           : m_typingStep,
            .followsInput = followsInput,
            .isSubmitted =
                latest && latest->submits && (latest->isCommand || isUnderWay || now - m_lastEnd < submitsWithin),
            .typed = m_typed,
            .unsent = m_unsent,
            .deferred = m_deferred,
            .isDeferredFresh = isFresh(m_deferredStep),
            .refusedShapes = m_refusedShapes,
            .deferredStep = m_deferredStep,
            .isDuringCommand = isUnderWay && latest && latest->isCommand};
}

const InputTrail::Cause *InputTrail::find(qint64 seq) const
{
    const auto found = std::ranges::find(m_causes, seq, &Cause::seq);
    return found == m_causes.end() ? nullptr : &*found;
}

bool InputTrail::isFresh(qint64 seq) const
{
    return find(seq) && (m_running > 0 || m_clock() - m_lastEnd < effectWithin);
}

const InputTrail::Cause *InputTrail::allowedCauseAt(const QString &host) const
{
    if (m_causes.empty() || !isFresh(m_causes.back().seq))
        return nullptr;
    const Cause &latest = m_causes.back();
    const bool wasAllowed = latest.approval || latest.cover != Circumstances::Cover::None;
    return wasAllowed && (latest.site.isEmpty() || siteOf(latest.site) == siteOf(host)) ? &latest : nullptr;
}

void InputTrail::spend(const Cause *allowed)
{
    Cause &cause = *std::ranges::find(m_causes, allowed->seq, &Cause::seq);
    cause.approval.reset();
    cause.cover = Circumstances::Cover::None;
}

bool InputTrail::takeClockStop(qint64 seq)
{
    const Cause *cause = find(seq);
    return cause && !cause->isCommand && std::exchange(m_clockStoppedFor, seq) != seq;
}

void InputTrail::noteSent(const QList<Field> &fields)
{
    for (const Field &field : fields) {
        if (field.isTyped)
            m_unsent.removeIf([&field](const QString &piece) { return carriesText(field, piece); });
    }
}

void InputTrail::noteDeferredAllowed(qint64 seq)
{
    if (seq == m_deferredStep)
        m_deferred.clear();
}

void InputTrail::noteDeferredRefused(qint64 seq, const QString &shape)
{
    constexpr qsizetype maxShapes = 100;
    if (seq == m_deferredStep && !m_deferred.isEmpty() && !m_refusedShapes.contains(shape) &&
        m_refusedShapes.size() < maxShapes)
        m_refusedShapes += shape;
}

} // namespace glovebox
