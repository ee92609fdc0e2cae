#pragma once

#include "action/Action.h"
#include "base/Task.h"

#include <functional>

namespace glovebox {

struct Outcome;

/// What the caller's client takes.
enum class ScreenshotFormat { PngOrJpeg, Png };

/// One tool call: actions that run in order until one is refused or fails.
struct Call {
    /// anthropic, openai, gemini, mcp, rest or cdp.
    QString dialect;
    /// The vendor's id for the call, if it has one. The same call under the same id runs once.
    UntrustedText id;
    std::vector<Action> actions;
    /// Why the call could not be read. Nothing of such a call runs.
    std::optional<Error> problem;

    enum class Picture { Never, OnSuccess, Always };
    Picture picture = Picture::Never;

    /// The model's own demand that a person confirm the call.
    std::optional<UntrustedText> safetyFlag;
    /// The model's own reason for the call.
    UntrustedText reason;
    ScreenshotFormat format = ScreenshotFormat::PngOrJpeg;
    /// If set, it starts the call's one action in place of the desktop. The call is then done, and this outcome is
    /// recorded when it comes, which may take later calls. Such a call is never taken for a retry.
    std::function<Task<Outcome>()> perform;
    /// The outcome's details get the browser's "url", if the guest tells it.
    bool wantsAddress = false;

    bool isPassive() const;
    /// Equal for two calls that would do the same.
    QByteArray fingerprint() const;

    /// Sets `actions` or `problem`.
    void take(Result<Action> action);
};

struct Outcome {
    enum class Status {
        Done,
        BadInput,
        Failed,
        Refused,
        Cancelled,
        /// An earlier call of the same turn did not succeed.
        Skipped,
        /// The caller stopped waiting before the call began, or while it was held.
        Pending,
        /// The caller stopped waiting while the call was being performed.
        Running,
    };

    Status status = Status::Done;
    /// What the agent reads. It may quote the guest.
    QString text;
    QByteArray png;
    /// Whether the screen had stopped changing when `png` was taken.
    bool settled = true;
    /// Whether a person approved the model's safety flag.
    bool safetyApproved = false;
    /// The result of a shell command or of code, field by field.
    QJsonObject details;
    /// Resumes a pending or running call.
    QString handle;
    /// What a model gets in place of a `png` that is too large for its client. It counts only while there is a `png`.
    QByteArray compact;

    static Outcome of(const Error &error);

    bool isDone() const { return status == Status::Done; }
    bool isUnfinished() const { return status == Status::Pending || status == Status::Running; }
    QString statusName() const;
    /// Of the picture for a model.
    QString pictureType() const { return compact.startsWith("\xff\xd8") ? "image/jpeg" : "image/png"; }
    QString pictureInBase64() const { return (compact.isEmpty() || png.isEmpty() ? png : compact).toBase64(); }
    /// `text`, and a warning if the picture shows a screen that was still changing.
    QString textWithWarning() const;
};

} // namespace glovebox
