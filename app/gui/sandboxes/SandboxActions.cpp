#include "sandboxes/SandboxActions.h"

#include "Commands.h"
#include "engine/EngineLink.h"
#include "engine/HostIds.h"
#include "hosts/HostSessions.h"
#include "widgets/MessageBox.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>

namespace glovebox {

SandboxActions::SandboxActions(const Surroundings &surroundings, const Commands &commands, QWidget *window)
    : m_surroundings(surroundings),
      m_commands(commands),
      m_window(window),
      m_transfers(surroundings, window),
      m_checkpoints(surroundings.engine, window)
{
    const auto on = [this](QAction *command, const std::function<void(const QString &id)> &deed) {
        connect(command, &QAction::triggered, this, [this, deed] { deed(m_sandbox.id()); });
    };
    on(commands.copyId, [](const QString &id) { QGuiApplication::clipboard()->setText(idOnHost(id)); });
    on(commands.replay, [this](const QString &id) {
        const QString host = hostOfId(id);
        if (!host.isEmpty())
            Q_EMIT reported(tr("Fetching the session from %1. The replay shows what has happened until now.").arg(host),
                            Tone::Muted);
        whenDone(replaySandbox(m_surroundings, id), this, [this](const Result<> &opened) {
            if (!opened)
                Q_EMIT reported(opened.error().message, Tone::Danger);
        });
    });
    on(commands.sendClipboard, [this](const QString &id) { m_transfers.sendClipboard(id); });
    on(commands.fetchClipboard, [this](const QString &id) { m_transfers.fetchClipboard(id); });
    on(commands.sendFiles, [this](const QString &id) { m_transfers.chooseAndSendFiles(id); });
    on(commands.checkpoint, [this](const QString &id) { m_checkpoints.take(id); });
    on(commands.fork, [this](const QString &id) { m_checkpoints.fork(id); });
    on(commands.reset, [this](const QString &id) { m_checkpoints.reset(id); });
    on(commands.keep, [this](const QString &id) { m_checkpoints.keep(id, m_commands.keep->isChecked()); });
    on(commands.saveTemplate, [this](const QString &id) { m_checkpoints.saveAsTemplate(id); });
    connect(commands.destroy, &QAction::triggered, this, &SandboxActions::confirmDestroy);
    connect(&m_transfers, &Transfers::reported, this, &SandboxActions::reported);
    connect(&m_checkpoints, &CheckpointActions::reported, this, &SandboxActions::reported);
}

void SandboxActions::setSandbox(const SandboxInfo &sandbox)
{
    m_sandbox = sandbox;
    m_commands.offerFor(sandbox);
}

void SandboxActions::confirmDestroy()
{
    const QString id = m_sandbox.id();
    const bool collects = m_sandbox.collectsDownloads();
    const QString loss = m_sandbox.keepsDisk()
                             ? tr("Its VM and its checkpoints are deleted. Its disk and its log are kept.")
                             : tr("Its VM and every file in it are deleted. Its log is kept.");
    auto *question = new MessageBox(m_window, tr("Destroy sandbox %1?").arg(visibleText(id)),
                                    m_sandbox.title() + "\n\n" + loss +
                                        (collects ? ' ' + tr("Its downloads are collected first.") : QString()),
                                    tr("Destroy"));
    const auto conclude = [this, id, collects](const Result<Message> &answer) {
        if (!answer) {
            Q_EMIT reported(answer.error().message, Tone::Danger);
            return;
        }
        Q_EMIT removed(id);
        if (collects)
            Q_EMIT reported(answer->json["message"].toString(), Tone::Muted);
    };
    question->ask(this,
                  [this, id, conclude] { m_surroundings.engine.call("sandbox.remove", {{"id", id}}, this, conclude); });
}

} // namespace glovebox
