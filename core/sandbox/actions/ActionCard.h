#pragma once

#include "action/Call.h"
#include "sandbox/observe/ScreenObserver.h"
#include "sandbox/transfers/TransferPayload.h"

namespace glovebox {

/// An action on its way along the pipeline.
struct Step {
    Action action;
    /// The call ends with it.
    bool isLast = false;
    std::optional<TransferPayload> payload;
    Observation seen;
    ActionCircumstances circumstances;
    ActionEvaluation evaluation;
    /// Its event in the log.
    qint64 seq = 0;
    /// The yes that it has spent.
    std::shared_ptr<const Approval> approval;
};

/// What a person is shown of a held action, but for the picture.
ApprovalRequest actionCard(const Call &call, const Step &step, QPoint pointer);

/// What the requests that follow it are told of it. Empty if it causes none by itself, as moving the pointer does not.
std::optional<InputTrail::Cause> causeOf(const Step &step, QPoint pointer);

/// The action and what the rules saw of it, for the log.
Event actionEvent(const Call &call, const Step &step, QPoint pointer);

/// What the external reviewer is told of a step that has been evaluated.
QJsonObject actionForReviewer(const Call &call, const Step &step, QPoint pointer, const QString &task);

/// The frame as a PNG; without one, the screen now.
Task<Result<QByteArray>> pictureOf(std::shared_ptr<Desktop> desktop, QImage frame);

} // namespace glovebox
