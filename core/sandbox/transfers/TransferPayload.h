#pragma once

#include "action/Call.h"
#include "desktop/GuestFiles.h"
#include "sandbox/SandboxContext.h"

namespace glovebox {

/// Clipboard text or files on their way in or out, for the operator or for the agent.
struct TransferPayload {
    Transfer::Kind kind = Transfer::Kind::Clipboard;
    Direction direction = Direction::ToGuest;
    /// For files: what to read in the guest, or the folder to write into.
    QString guestPath;
    FolderPart part = FolderPart::Whole;
    bool readOnly = false;
    /// One file that is denied denies them all.
    bool isIndivisible = false;
    /// If set, the one top entry gets this name in the guest. Rules see the name that it came with.
    QString topName;
    /// The clipboard's text is one entry without a path.
    FileTree tree;

    bool isClipboard() const { return kind == Transfer::Kind::Clipboard; }
    bool goesIn() const { return direction == Direction::ToGuest; }

    /// One line, safe to show, without any content.
    QString summary() const;
    /// For a person who decides: the text, or the files' names and sizes.
    UntrustedText preview() const;
    /// Names, sizes and hashes of the files. A clipboard has none: a hash would confirm a guess at a password.
    QString manifest() const;
};

/// Of several files, those that are denied are left out, and the decision is on the rest, if any.
Task<Decision> judgePayload(SandboxContext *context, TransferPayload *payload);

/// Fetches what is to leave the guest, unless the policy closes that way, and judges it. Refuses more than `limit`
/// bytes.
Task<Result<Decision>> inspectPayload(SandboxContext *context, TransferPayload *payload, qint64 limit,
                                      CancelToken cancel);

/// Puts cargo that goes in into the guest. `event` is the transfer's in the log.
Task<Result<>> deliverPayload(SandboxContext *context, TransferPayload payload, qint64 event, CancelToken cancel);

/// What an agent's clipboard or file tool carries; empty for any other action.
std::optional<TransferPayload> payloadOf(const Action &action);

/// Delivers the cargo, and words the result for the agent.
Task<Outcome> deliverForAgent(SandboxContext *context, TransferPayload payload, qint64 event, CancelToken cancel);

} // namespace glovebox
