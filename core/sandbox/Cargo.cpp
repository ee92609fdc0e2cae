#include "sandbox/Cargo.h"

#include "base/Ids.h"
#include "network/SecretGuard.h"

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
            return Decision{Verdict::Deny, secretAlarmRule, formatted("It holds the canary %1.", secret.name)};
        if (transfer.direction == Direction::ToGuest && secret.isDistinctive() &&
            transfer.content.contains(secret.value))
            return Decision{Verdict::Deny, "secret.value",
                            formatted("It holds the secret %1. Use its placeholder.", secret.name)};
    }
    return std::nullopt;
}

Decision judgeContent(const Policy &policy, const QList<Secret> &secrets, Cargo &cargo)
{
    std::optional<Decision> strictest;
    std::optional<Decision> denial;
    std::vector<FileEntry> kept;
    QSet<QString> keptFolders{""};
    for (const FileEntry &entry : cargo.tree.entries) {
        // Rules see a folder as an empty file of its name.
        const Transfer transfer{cargo.kind, cargo.direction, entry.content, entry.path};
        const Decision decision = secretIn(transfer, secrets).value_or(policy.decideTransfer(transfer));
        if (decision.rule == secretAlarmRule)
            return decision;
        if (!keptFolders.contains(entry.path.section('/', 0, -2)))
            continue;
        if (decision.verdict == Verdict::Deny) {
            denial = decision;
            cargo.tree.leftOut +=
                formatted("%1 was refused by policy (rule \"%2\").", inQuotes(entry.path), decision.rule);
            continue;
        }
        kept.push_back(entry);
        if (entry.isFolder)
            keptFolders += entry.path;
        if (!strictest || decision.verdict > strictest->verdict)
            strictest = decision;
    }
    if (denial && std::ranges::all_of(kept, &FileEntry::isFolder))
        return *denial;
    cargo.tree.entries = kept;
    return strictest.value_or(policy.decideTransfer({cargo.kind, cargo.direction}));
}

} // namespace

QString Cargo::summary() const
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

UntrustedText Cargo::preview() const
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

QString Cargo::manifest() const
{
    QStringList lines;
    for (const FileEntry &entry : tree.entries) {
        if (!entry.isFolder && !isClipboard())
            lines += formatted("%1 %2 %3", sha256(entry.content).toHex(), entry.content.size(), entry.path);
    }
    return lines.join('\n');
}

Task<Decision> judgeCargo(SandboxContext *context, Cargo *cargo)
{
    Worker scanner;
    co_return co_await scanner.run([cargo, policy = context->options.policy, secrets = context->secrets->all()] {
        return judgeContent(*policy, secrets, *cargo);
    });
}

Task<Result<Decision>> inspectCargo(SandboxContext *context, Cargo *cargo, qint64 limit, CancelToken cancel)
{
    const auto policy = context->options.policy;
    const TransferSettings &settings = cargo->isClipboard() ? policy->settings().clipboard : policy->settings().files;
    if ((cargo->goesIn() ? settings.toGuest : settings.fromGuest) == Verdict::Deny)
        co_return policy->decideTransfer({cargo->kind, cargo->direction});

    limit = std::min({limit, settings.maxSize, cargo->isClipboard() ? largestClipboardTransfer : largestFileTransfer});
    const Decision tooLarge{Verdict::Deny, cargo->isClipboard() ? "clipboard.max_size" : "files.max_size",
                            formatted("It is larger than %1.", describeSize(limit))};
    GuestHelper *helper = &context->desktop->helper();
    if (!cargo->goesIn() && cargo->isClipboard()) {
        GB_CO_LET(const QByteArray text, co_await readGuestClipboard(helper));
        cargo->tree.entries = {{.content = text}};
    } else if (!cargo->goesIn()) {
        const auto tree = co_await readGuestFiles(helper, cargo->guestPath, cargo->part, limit, cancel);
        if (!tree && tree.error().kind == ErrorKind::Refused)
            co_return tooLarge;
        GB_CO_LET(cargo->tree, Result<FileTree>(tree));
    }
    if (cargo->tree.bytes() > limit)
        co_return tooLarge;
    co_return co_await judgeCargo(context, cargo);
}

Task<Result<>> deliverCargo(SandboxContext *context, Cargo cargo, CancelToken cancel)
{
    GuestHelper *helper = &context->desktop->helper();
    if (!cargo.goesIn())
        co_return {};
    if (cargo.isClipboard())
        co_return co_await writeGuestClipboard(helper, cargo.tree.entries.front().content);
    if (!cargo.topName.isEmpty())
        cargo.tree.renameTop(cargo.topName);
    co_return co_await writeGuestFiles(helper, cargo.tree, cargo.guestPath, cargo.readOnly, cancel);
}

} // namespace glovebox
