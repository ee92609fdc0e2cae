#include "sandbox/transfers/AgentTransfer.h"

namespace glovebox {

std::optional<TransferPayload> payloadOf(const Action &action)
{
    const auto *carry = std::get_if<gesture::Carry>(&action.gestures.front());
    if (!carry)
        return std::nullopt;
    TransferPayload payload{.kind = carry->path ? Transfer::Kind::File : Transfer::Kind::Clipboard,
                            .direction = carry->content ? Direction::ToGuest : Direction::FromGuest};
    const QString path = carry->path ? absoluteGuestPath(carry->path->raw()) : QString();
    payload.guestPath = carry->content ? path.section('/', 0, -2) : path;
    if (carry->content)
        payload.tree.entries = {{.path = path.section('/', -1), .content = *carry->content}};
    return payload;
}

Task<Outcome> deliverForAgent(SandboxContext *context, TransferPayload payload, CancelToken cancel)
{
    if (const auto delivered = co_await deliverPayload(context, payload, cancel); !delivered)
        co_return Outcome::of(delivered.error());
    if (payload.goesIn())
        co_return {.text = "Done."};
    if (payload.tree.entries.size() != 1 || payload.tree.fileCount() != 1)
        co_return {Outcome::Status::BadInput, "Only one plain file can be fetched at a time."};
    const QByteArray &content = payload.tree.entries.front().content;
    if (payload.isClipboard())
        co_return {.text = content.isEmpty() ? "(The clipboard is empty.)" : QString::fromUtf8(content)};
    co_return {.text = content.isEmpty() ? "(The file is empty.)" : QString(content.toBase64())};
}

} // namespace glovebox
