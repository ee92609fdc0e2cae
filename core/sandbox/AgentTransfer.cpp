#include "sandbox/AgentTransfer.h"

namespace glovebox {

std::optional<Cargo> cargoOf(const Action &action)
{
    const auto *carry = std::get_if<gesture::Carry>(&action.gestures.front());
    if (!carry)
        return std::nullopt;
    Cargo cargo{.kind = carry->path ? Transfer::Kind::File : Transfer::Kind::Clipboard,
                .direction = carry->content ? Direction::ToGuest : Direction::FromGuest};
    const QString path = carry->path ? absoluteGuestPath(carry->path->raw()) : QString();
    cargo.guestPath = carry->content ? path.section('/', 0, -2) : path;
    if (carry->content)
        cargo.tree.entries = {{.path = path.section('/', -1), .content = *carry->content}};
    return cargo;
}

Task<Outcome> deliverForAgent(SandboxContext *context, Cargo cargo, CancelToken cancel)
{
    if (const auto delivered = co_await deliverCargo(context, cargo, cancel); !delivered)
        co_return Outcome::of(delivered.error());
    if (cargo.goesIn())
        co_return {.text = "Done."};
    if (cargo.tree.entries.size() != 1 || cargo.tree.fileCount() != 1)
        co_return {Outcome::Status::BadInput, "Only one plain file can be fetched at a time."};
    const QByteArray &content = cargo.tree.entries.front().content;
    if (cargo.isClipboard())
        co_return {.text = content.isEmpty() ? "(The clipboard is empty.)" : QString::fromUtf8(content)};
    co_return {.text = content.isEmpty() ? "(The file is empty.)" : QString(content.toBase64())};
}

} // namespace glovebox
