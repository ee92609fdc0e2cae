#include "sandbox/transfers/TransferPayload.h"

#include "base/Ids.h"

#include <QSet>

#include <algorithm>

namespace glovebox {

namespace {

/// A secret's value never enters a guest, and a canary never leaves one.
std::optional<Decision> secretIn(const Transfer &transfer, const QList<Secret> &secrets)
{
    for (const Secret &secret : secrets) {
        const bool isCanary = secret.hosts.isEmpty();
        if (transfer.direction == Direction::FromGuest && isCanary && transfer.content.contains(secret.placeholder))
            return Decision{Verdict::Deny, DecidedBy::SecretMisdirected,
                            formatted("It holds the canary %1.", secret.name)};
        if (transfer.direction == Direction::ToGuest && secret.isIn(transfer.content))
            return Decision{Verdict::Deny, DecidedBy::SecretValue,
                            formatted("It holds the secret %1. Use its placeholder.", secret.name)};
    }
    return std::nullopt;
}

Decision judgeContent(const Policy &policy, const QList<Secret> &secrets, TransferPayload &payload)
{
    std::optional<Decision> strictest;
    std::optional<Decision> denial;
    std::vector<FileEntry> kept;
    QSet<QString> keptFolders{""};
    for (const FileEntry &entry : payload.tree.entries) {
        // Rules see a folder as an empty file of its name.
        const Transfer transfer{payload.kind, payload.direction, entry.content, entry.path};
        const Decision decision = secretIn(transfer, secrets).value_or(policy.decideTransfer(transfer));
        if (decision.source == DecidedBy::SecretMisdirected)
            return decision;
        if (!keptFolders.contains(entry.path.section('/', 0, -2)))
            continue;
        if (decision.verdict == Verdict::Deny) {
            denial = decision;
            payload.tree.leftOut +=
                formatted("%1 was refused by policy (rule \"%2\").", inQuotes(entry.path), decision.rule);
            continue;
        }
        kept.push_back(entry);
        if (entry.isFolder)
            keptFolders += entry.path;
        strictest = strictest ? stricterOf(*strictest, decision) : decision;
    }
    if (denial && (payload.isIndivisible || std::ranges::all_of(kept, &FileEntry::isFolder)))
        return *denial;
    payload.tree.entries = kept;
    return strictest.value_or(policy.decideTransfer({payload.kind, payload.direction}));
}

Task<> followFiles(SandboxContext *context, const FileTree *tree, qint64 event)
{
    // More would only push the earlier files out of the memory.
    qint64 room = 8 * MiB;
    for (const FileEntry &entry : tree->entries) {
        if (entry.isFolder || room <= 0 || entry.content.left(4 * KiB).contains('\0'))
            continue;
        room -= std::min<qint64>(entry.content.size(), 4 * MiB);
        const TextSource source{.name = elided(entry.path, 300), .session = context->id, .event = event};
        co_await context->origins->readFile(source, entry.content);
    }
}

} // namespace

QString TransferPayload::summary() const
{
    const QString size = describeSize(tree.bytes());
    if (isClipboard())
        return formatted(goesIn() ? "Put %1 of text on the sandbox's clipboard"
                                  : "Take %1 of text from the sandbox's clipboard",
                         size);
    if (tree.entries.empty())
        return formatted("Copy %1 %2 the sandbox", inQuotes(guestPath), goesIn() ? "into" : "out of");
    const QString what =
        tree.entries.size() == 1 ? inQuotes(tree.entries.front().path) : formatted("%1 files", tree.fileCount());
    return formatted("Copy %1 (%2) %3 the sandbox", what, size, goesIn() ? "into" : "out of");
}

UntrustedText TransferPayload::preview() const
{
    QStringList lines;
    for (const FileEntry &entry : tree.entries) {
        if (entry.isFolder)
            lines += entry.path + '/';
        else
            lines += isClipboard() ? QString::fromUtf8(entry.content)
                                   : formatted("%1 (%2)", entry.path, describeSize(entry.content.size()));
    }
    return UntrustedText(lines.join('\n'));
}

QString TransferPayload::manifest() const
{
    QStringList lines;
    for (const FileEntry &entry : tree.entries) {
        if (!entry.isFolder && !isClipboard())
            lines += formatted("%1 %2 %3", sha256(entry.content).toHex(), entry.content.size(), entry.path);
    }
    return lines.join('\n');
}

Task<Decision> judgePayload(SandboxContext *context, TransferPayload *payload)
{
    co_return co_await runBlocking([payload, policy = context->options.policy, secrets = context->secrets()] {
        return judgeContent(*policy, secrets, *payload);
    });
}

Task<Result<Decision>> inspectPayload(SandboxContext *context, TransferPayload *payload, qint64 limit,
                                      CancelToken cancel)
{
    const auto policy = context->options.policy;
    const TransferSettings &settings = payload->isClipboard() ? policy->settings().clipboard : policy->settings().files;
    if ((payload->goesIn() ? settings.toGuest : settings.fromGuest) == Verdict::Deny)
        co_return policy->decideTransfer({payload->kind, payload->direction});

    limit =
        std::min({limit, settings.maxSize, payload->isClipboard() ? largestClipboardTransfer : largestFileTransfer});
    const Decision tooLarge{Verdict::Deny, payload->isClipboard() ? "clipboard.max_size" : "files.max_size",
                            formatted("It is larger than %1.", describeSize(limit))};
    GuestHelper *helper = &context->desktop->helper();
    if (!payload->goesIn() && payload->isClipboard()) {
        GB_CO_LET(const QByteArray text, co_await readGuestClipboard(helper));
        payload->tree.entries = {{.content = text}};
    } else if (!payload->goesIn()) {
        const auto tree = co_await readGuestFiles(helper, payload->guestPath, payload->part, limit, cancel);
        if (!tree && tree.error().kind == ErrorKind::Refused)
            co_return tooLarge;
        GB_CO_LET(payload->tree, Result<FileTree>(tree));
    }
    if (payload->tree.bytes() > limit)
        co_return tooLarge;
    co_return co_await judgePayload(context, payload);
}

Task<Result<>> deliverPayload(SandboxContext *context, TransferPayload payload, qint64 event, CancelToken cancel)
{
    GuestHelper *helper = &context->desktop->helper();
    if (!payload.goesIn())
        co_return {};
    if (payload.isClipboard())
        co_return co_await writeGuestClipboard(helper, payload.tree.entries.front().content);
    if (!payload.topName.isEmpty())
        payload.tree.renameTop(payload.topName);
    if (context->policy().network().carriedText)
        co_await followFiles(context, &payload.tree, event);
    co_return co_await writeGuestFiles(helper, payload.tree, payload.guestPath, payload.readOnly, cancel);
}

std::optional<TransferPayload> payloadOf(const Action &action)
{
    const auto *carry = std::get_if<gesture::Carry>(&action.gestures.front());
    if (!carry)
        return std::nullopt;
    TransferPayload payload{.kind = carry->path ? Transfer::Kind::File : Transfer::Kind::Clipboard,
                            .direction = carry->content ? Direction::ToGuest : Direction::FromGuest,
                            .isIndivisible = true};
    const QString path = carry->path ? absoluteGuestPath(carry->path->raw()) : QString();
    payload.guestPath = carry->content ? path.section('/', 0, -2) : path;
    // A browser agent uploads several files in one command.
    for (const Gesture &one : action.gestures) {
        if (const auto *file = std::get_if<gesture::Carry>(&one); file && file->content) {
            const QString name = file->path ? absoluteGuestPath(file->path->raw()).section('/', -1) : QString();
            payload.tree.entries.push_back({.path = name, .content = *file->content});
        }
    }
    return payload;
}

Task<Outcome> deliverForAgent(SandboxContext *context, TransferPayload payload, qint64 event, CancelToken cancel)
{
    if (const auto delivered = co_await deliverPayload(context, payload, event, cancel); !delivered)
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
