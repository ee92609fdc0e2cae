#include "service/operator/SafetyCopies.h"

#include "base/Clock.h"
#include "rpc/OperatorProtocol.h"

namespace glovebox {

namespace {

/// Changes when a download comes, goes or grows.
Task<Result<QStringList>> namesAndSizesOfDownloads(GuestHelper *helper)
{
    GB_CO_LET(const auto files, co_await listGuestFiles(helper, guestDownloads, true));
    QStringList lines;
    for (const GuestFile &file : files) {
        if (file.type == "file")
            lines += formatted("%1 %2", file.size, file.path.raw());
    }
    co_return lines;
}

} // namespace

TransferPayload downloadsPayload()
{
    return {Transfer::Kind::File, Direction::FromGuest, guestDownloads, FolderPart::Contents};
}

Task<> sendTree(OperatorRequest request, FileTree tree, QJsonObject fields, std::function<bool()> isWanted)
{
    const QByteArray packed = tree.pack();
    for (qsizetype offset = 0; offset < packed.size() && co_await request.drained() && (!isWanted || isWanted());
         offset += largestFilePart) {
        fields["first"] = offset == 0;
        fields["remaining"] = std::max<qsizetype>(packed.size() - offset - largestFilePart, 0);
        request.update(fields, packed.mid(offset, largestFilePart));
    }
}

Task<> SafetyCopies::watch()
{
    constexpr Milliseconds interval = 1s;
    // For a file that never stops growing, or changes at the same size.
    constexpr Milliseconds oldestCopy = 30s;
    // So that a guest cannot keep the engine busy with copying.
    constexpr int restPerWork = 5;
    const auto self = shared_from_this();
    QStringList copied;
    QStringList seen;
    std::shared_ptr<const Policy> judgedBy;
    Milliseconds copiedAt = uptime();
    for (Milliseconds rest = interval; co_await sleepFor(std::exchange(rest, interval), m_stopped);) {
        if (m_request.sandbox->state() != Sandbox::State::Running || m_context->control->isPrivate())
            continue;
        const auto now = co_await namesAndSizesOfDownloads(&m_context->desktop->helper());
        if (!now || (now->isEmpty() && copied.isEmpty()))
            continue;
        const bool isAtRest = std::exchange(seen, *now) == *now;
        const Milliseconds start = uptime();
        if ((isAtRest && seen != copied) || (judgedBy && judgedBy != m_context->options.policy) ||
            start - copiedAt > oldestCopy) {
            judgedBy = m_context->options.policy;
            co_await send(m_stopped);
            copied = seen;
            copiedAt = uptime();
            rest = std::max(interval, restPerWork * (copiedAt - start));
        }
    }
}

Task<> SafetyCopies::finish()
{
    const auto self = shared_from_this();
    stop();
    if (m_verdict == Verdict::Ask || m_context->policy().settings().files.fromGuest == Verdict::Ask)
        co_await send(m_request.cancel);
}

void SafetyCopies::withdraw() const
{
    m_request.update({{"safety_copy", "withdrawn"}});
}

Task<> SafetyCopies::send(CancelToken cancel)
{
    TransferPayload payload = downloadsPayload();
    const auto decision = co_await inspectPayload(m_context, &payload, largestFileTransfer, cancel);
    if (!decision)
        co_return;
    // Only the client holds a copy back, and approvers do not rely on that.
    const bool needsSigners = !m_context->policy().settings().demand.joinedWith(decision->demand).isEmpty();
    if (decision->verdict == Verdict::Deny || (decision->verdict == Verdict::Ask && needsSigners))
        payload.tree = {};
    const QString manifest = co_await runBlocking([&payload] { return payload.manifest(); });
    if (cancel.isCancelled() || (manifest == m_manifest && (manifest.isEmpty() || decision->verdict == m_verdict)))
        co_return;
    if (manifest.isEmpty()) {
        withdraw();
    } else {
        const bool isAllowed = decision->verdict == Verdict::Allow;
        const Event event{.kind = EventKind::DownloadsCopied,
                          .facts = {{"bytes", payload.tree.bytes()}, {"allowed", isAllowed}},
                          .texts = {{"summary", formatted("Keep a safety copy of the downloads (%1)",
                                                          describeSize(payload.tree.bytes()))},
                                    {"files", manifest}}};
        if (!co_await m_context->log->append(event))
            co_return;
        const QJsonObject fields{{"safety_copy", isAllowed ? "allowed" : "held"}};
        co_await sendTree(m_request, payload.tree, fields, [cancel] { return !cancel.isCancelled(); });
    }
    if (!cancel.isCancelled()) {
        m_manifest = manifest;
        m_verdict = decision->verdict;
    }
}

} // namespace glovebox
