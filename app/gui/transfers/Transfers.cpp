#include "transfers/Transfers.h"

#include "base/Json.h"
#include "base/Worker.h"
#include "client/FileTransfers.h"
#include "engine/EngineLink.h"
#include "engine/HostIds.h"
#include "widgets/CloseGuard.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QSettings>
#include <QStandardPaths>

namespace glovebox {

namespace {

RpcOptions whileHeld(const std::function<void()> &onHeld, const QByteArray &blob = {})
{
    return {.blob = blob, .onUpdate = [onHeld](const Message &) { onHeld(); }};
}

} // namespace

Transfers::Transfers(Surroundings surroundings, QWidget *window)
    : m_surroundings(std::move(surroundings)), m_window(window)
{
}

/// Says that a transfer has begun, and returns what to call if it is held.
std::function<void()> Transfers::announce(const QString &text)
{
    Q_EMIT reported(text, Tone::Muted);
    return [self = QPointer(this)] {
        if (self)
            Q_EMIT self->reported(tr("The policy holds this transfer until it is approved."), Tone::Muted);
    };
}

void Transfers::conclude(const Result<Report> &report)
{
    if (!report)
        Q_EMIT reported(report.error().message, Tone::Danger);
    else
        Q_EMIT reported((QStringList{report->text} + report->leftOut).join(' '),
                        report->leftOut.isEmpty() ? Tone::Good : Tone::Warning);
}

void Transfers::await(Task<Result<Report>> transfer)
{
    auto *work = new UnfinishedWork(m_window, tr("Files are still being copied, and would not arrive."));
    whenDone(std::move(transfer), this, [this, work](const Result<Report> &report) {
        delete work;
        conclude(report);
    });
}

void Transfers::sendClipboard(const QString &sandbox)
{
    const QByteArray text = QGuiApplication::clipboard()->text().toUtf8();
    if (text.isEmpty()) {
        conclude(failure(tr("Your clipboard holds no text.")));
        return;
    }
    if (text.size() > largestClipboardTransfer) {
        conclude(failure(tr("Your clipboard holds more than %1. Send it as a file."),
                         describeSize(largestClipboardTransfer)));
        return;
    }
    const auto finish = [this, sandbox](const Result<Message> &sent) {
        conclude(sent.map(
            [&](const Message &) { return Report{tr("Your text is now on the clipboard of %1.").arg(sandbox)}; }));
    };
    m_surroundings.engine.call("clipboard.write", {{"id", sandbox}}, this, finish,
                               whileHeld(announce(tr("Sending your clipboard…")), text));
}

void Transfers::fetchClipboard(const QString &sandbox)
{
    const auto finish = [this, sandbox](const Result<Message> &fetched) {
        conclude(fetched.and_then([&](const Message &untrusted) -> Result<Report> {
            if (untrusted.blob.isEmpty())
                return failure(tr("The clipboard of %1 holds no text."), sandbox);
            const QString text = QString::fromUtf8(untrusted.blob);
            QGuiApplication::clipboard()->setText(text);
            return Report{tr("Your clipboard now holds %1.").arg(inQuotes(text))};
        }));
    };
    m_surroundings.engine.call("clipboard.read", {{"id", sandbox}}, this, finish,
                               whileHeld(announce(tr("Fetching the guest's clipboard…"))));
}

void Transfers::sendFiles(const QString &sandbox, const QStringList &paths)
{
    await(upload(m_surroundings, sandbox, paths, announce(tr("Sending files…"))));
}

void Transfers::chooseAndSendFiles(const QString &sandbox)
{
    auto *picker = new QFileDialog(m_window, tr("Send files to %1").arg(sandbox));
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setFileMode(QFileDialog::ExistingFiles);
    connect(picker, &QFileDialog::filesSelected, this,
            [this, sandbox](const QStringList &paths) { sendFiles(sandbox, paths); });
    picker->open();
}

void Transfers::saveDownloads(const QString &sandbox, const std::optional<QString> &guestPath)
{
    const QString usual = QStandardPaths::writableLocation(QStandardPaths::DownloadLocation);
    auto *picker = new QFileDialog(m_window, tr("Save into a folder"),
                                   m_surroundings.settings.value("saveFolder", usual).toString());
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setFileMode(QFileDialog::Directory);
    picker->setOption(QFileDialog::ShowDirsOnly);
    connect(picker, &QFileDialog::fileSelected, this, [this, sandbox, guestPath](const QString &folder) {
        m_surroundings.settings.setValue("saveFolder", folder);
        await(download(&m_surroundings.engine, sandbox, guestPath, folder, announce(tr("Fetching files…"))));
    });
    picker->open();
}

Task<Result<Transfers::Report>> Transfers::upload(Surroundings surroundings, QString sandbox, QStringList paths,
                                                  std::function<void()> onHeld)
{
    GB_CO_LET(const auto connection, co_await surroundings.engine.connectAside(sandbox));
    const FileTransfers transfers{connection, idOnHost(sandbox), {}, [onHeld](const QJsonObject &) { onHeld(); }};
    GB_CO_LET(const QJsonObject result, co_await copyIntoSandbox(transfers, surroundings.home, paths, {}, false));
    co_return Report{
        formatted(tr("Files copied to %1 in %2: %3."), result["folder"].toString(), sandbox, result["files"].toInt()),
        toStringList(result["left_out"])};
}

Task<Result<Transfers::Report>> Transfers::download(EngineLink *engine, QString sandbox,
                                                    std::optional<QString> guestPath, QString folder,
                                                    std::function<void()> onHeld)
{
    GB_CO_LET(const auto connection, co_await engine->connectAside(sandbox));
    const FileTransfers transfers{connection, idOnHost(sandbox), {}, [onHeld](const QJsonObject &) { onHeld(); }};
    GB_CO_LET(const FileTree tree, co_await fetchFromSandbox(transfers, guestPath));
    GB_CO_LET(const QStringList written, co_await runBlocking([&] { return writeHostFiles(tree, folder); }));
    co_return Report{written.size() == 1 ? tr("Saved as %1.").arg(written.first())
                                         : formatted(tr("Files saved in %1: %2."), folder, tree.fileCount()),
                     tree.leftOut};
}

} // namespace glovebox
