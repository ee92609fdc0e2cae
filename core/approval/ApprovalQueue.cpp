#include "approval/ApprovalQueue.h"

#include "base/Ids.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QJsonArray>

#include <algorithm>

namespace glovebox {

Failure notPending(const QString &id, const QList<QJsonObject> &closed)
{
    const auto found = std::ranges::find_if(closed, [&id](const QJsonObject &one) { return one["id"] == id; });
    if (found == closed.end())
        return failure(ErrorKind::NotFound, "There is no request %1. `glovebox approvals` lists them.", inQuotes(id));
    return failure(ErrorKind::NotFound, "Request %1 is no longer pending; it is %2.", id,
                   found->value("state").toString());
}

void rememberEnding(QList<QJsonObject> &latest, const QJsonObject &ending)
{
    constexpr qsizetype maxListed = 100;
    latest.removeIf([&ending](const QJsonObject &earlier) { return earlier["id"] == ending["id"]; });
    latest += ending;
    if (latest.size() > maxListed)
        latest.removeFirst();
}

ApprovalQueue::ApprovalQueue(Clock clock) : m_clock(std::move(clock))
{
    // Qt's timers stand still while the machine sleeps, so deadlines are checked, not scheduled.
    m_expiryCheck.setInterval(250ms);
    connect(&m_expiryCheck, &QTimer::timeout, this, &ApprovalQueue::expireOverdue);
}

Result<std::shared_ptr<const Approval>> ApprovalQueue::raise(ApprovalRequest request, Milliseconds expiry)
{
    constexpr qint64 room = 4 * MiB;
    const qint64 size = glovebox::toJson(request.toJson()).size();
    qint64 total = size;
    for (const auto &open : m_open)
        total += open->size;
    if (total > room)
        return failure(ErrorKind::Refused,
                       "Not performed: with this, more text would wait for a person than the limit of %1.",
                       describeSize(room));

    auto approval = std::make_shared<Approval>(Approval{.id = "r-" + randomId(6),
                                                        .request = std::move(request),
                                                        .size = size,
                                                        .salt = randomBytes(16),
                                                        .created = timestampNow(),
                                                        .raised = m_clock(),
                                                        .deadline = m_clock() + expiry});
    approval->fingerprint = approval->request.fingerprint().toHex();
    m_open.push_back(approval);
    if (!m_expiryCheck.isActive())
        m_expiryCheck.start();
    Q_EMIT changed();
    return approval;
}

Result<> ApprovalQueue::decide(const QString &id, bool approve, const QString &note, const Principal &by,
                               const QString &scope, SiteAccess access, const DecisionProof &proof)
{
    GB_TRY(checkNote(note));
    expireOverdue();
    GB_TRY(findPending(id));
    const auto approval = findOpen(id);
    if (const Demand &demand = approval->request.demand; approve && !demand.isEmpty()) {
        return failure(
            ErrorKind::Refused,
            "Request %1 needs the signed approval of %2, on the approvers' page. Here it can only be denied.", id,
            demand.describe());
    }
    approval->note = note;
    approval->decidedBy = by;
    approval->proof = proof;
    approval->scope = scope;
    approval->access = access;
    moveTo(approval, approve ? ApprovalState::Approved : ApprovalState::Denied);
    return {};
}

Result<> ApprovalQueue::endorse(const QString &id, const Endorsement &yes, const Roster &roster)
{
    GB_TRY(checkNote(yes.note));
    expireOverdue();
    GB_TRY(findPending(id));
    const auto approval = findOpen(id);
    Result<> added = approval->signers.add(yes, approval->request.demand, roster);
    if (added && approval->signers.meet(approval->request.demand)) {
        approval->note = yes.note;
        approval->decidedBy = {approval->signers.names().join(" and "), Principal::passkey};
        approval->proof = yes.proof;
        moveTo(approval, ApprovalState::Approved);
        return {};
    }
    // Even one that was refused may have shown that an earlier yes no longer counts.
    approval->changed.notify();
    Q_EMIT changed();
    return added;
}

bool ApprovalQueue::use(const QString &id)
{
    expireOverdue();
    const auto approval = findOpen(id);
    if (!approval || approval->state != ApprovalState::Approved)
        return false;
    moveTo(approval, ApprovalState::Used);
    return true;
}

void ApprovalQueue::cancel(const QString &id, const QString &why)
{
    if (const auto approval = findOpen(id)) {
        approval->note = why;
        approval->decidedBy = {};
        moveTo(approval, ApprovalState::Cancelled);
    }
}

void ApprovalQueue::cancelAll(const QString &why)
{
    for (const auto &approval : std::vector(m_open))
        cancel(approval->id, why);
}

void ApprovalQueue::setAgentWaiting(const QString &id, bool waiting)
{
    if (const auto approval = findOpen(id); approval && std::exchange(approval->agentWaiting, waiting) != waiting)
        Q_EMIT changed();
}

qsizetype ApprovalQueue::pendingCount() const
{
    return std::ranges::count_if(m_open, &Approval::isPending);
}

bool ApprovalQueue::stopsClock() const
{
    return std::ranges::any_of(m_open, [](const auto &one) { return one->isPending() && one->request.stopsClock; });
}

Result<std::shared_ptr<const Approval>> ApprovalQueue::findPending(const QString &id) const
{
    if (auto approval = findOpen(id); approval && approval->isPending())
        return approval;
    return notPending(id, m_latestEndings);
}

QJsonObject ApprovalQueue::toJson() const
{
    QJsonArray pending;
    for (const auto &approval : m_open) {
        if (!approval->isPending())
            continue;
        QJsonObject json = approval->request.toJson();
        json["id"] = approval->id;
        json["fingerprint"] = QString(approval->fingerprint);
        json["created"] = approval->created;
        json["expires_in_ms"] = qint64(std::max(approval->deadline - m_clock(), 0ms).count());
        json["agent_waiting"] = approval->agentWaiting;
        if (!approval->request.demand.isEmpty())
            json["approved_by"] = QJsonArray::fromStringList(approval->signers.names());
        pending.append(json);
    }
    QJsonArray closed;
    for (const QJsonObject &ending : m_latestEndings)
        closed += ending;
    return {{"approvals", pending}, {"closed", closed}};
}

std::shared_ptr<Approval> ApprovalQueue::findOpen(const QString &id) const
{
    const auto found = std::ranges::find(m_open, id, &Approval::id);
    return found == m_open.end() ? nullptr : *found;
}

void ApprovalQueue::moveTo(const std::shared_ptr<Approval> &approval, ApprovalState state)
{
    approval->state = state;
    if (state != ApprovalState::Used)
        noteEnding(*approval);
    if (!approval->isOpen())
        std::erase(m_open, approval);
    approval->changed.notify();
    Q_EMIT changed();
}

void ApprovalQueue::noteEnding(const Approval &approval)
{
    constexpr qsizetype maxHeadlineLength = 300;
    rememberEnding(m_latestEndings,
                   {{"id", approval.id},
                    {"sandbox", approval.request.sandbox},
                    {"headline", elided(approval.request.toJson().value("headline").toString(), maxHeadlineLength)},
                    {"state", approvalStateName(approval.state)},
                    {"by", approval.decidedBy.name()},
                    {"time", timestampNow()}});
}

void ApprovalQueue::expireOverdue()
{
    for (const auto &approval : std::vector(m_open)) {
        if (approval->isOpen() && m_clock() >= approval->deadline) {
            approval->note.clear();
            approval->decidedBy = {};
            moveTo(approval, ApprovalState::Expired);
        }
    }
    if (m_open.empty())
        m_expiryCheck.stop();
}

} // namespace glovebox
