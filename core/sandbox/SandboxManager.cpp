#include "sandbox/SandboxManager.h"

#include "base/Ids.h"
#include "network/Secrets.h"

namespace glovebox {

SandboxManager::SandboxManager(const Home &home)
    : m_archivist(home), m_images(home), m_network(home), m_launcher(home, &m_network)
{
    connect(&m_approvals, &ApprovalQueue::changed, this, &SandboxManager::changed);
    connect(&m_usageTimer, &QTimer::timeout, this, &SandboxManager::sampleUsage);
    // A file with values in plain text is encrypted at once, and not only when a sandbox starts.
    if (const auto secrets = m_network.secrets())
        detach((*secrets)->givenOnly({})->unlockGiven());
}

Result<std::shared_ptr<Sandbox>> SandboxManager::reserve(SandboxOptions options)
{
    if (m_shuttingDown)
        return failure("The engine is stopping.");
    GB_TRY(m_images.checkName(options.templateName));
    GB_LET(const auto secrets, m_network.secrets());
    GB_TRY(secrets->checkNames(options.secrets));
    // Deleted later, since its last owner may let go of it inside one of its own tasks or signals.
    std::shared_ptr<Sandbox> sandbox(new Sandbox(std::move(options), {&m_archivist, &m_images, &m_launcher,
                                                                      &m_approvals, &m_network, &m_grants, &m_reader}),
                                     [](Sandbox *ended) { ended->deleteLater(); });
    sandbox->context()->control->setHalted(isHalted(), m_haltedBy.value_or(QString()));
    m_reader.warmUp();
    m_sandboxes.push_back(sandbox);
    if (!m_usageTimer.isActive())
        m_usageTimer.start(Usage::interval);
    connect(sandbox.get(), &Sandbox::changed, this, [this] {
        forgetEnded();
        Q_EMIT changed();
    });
    return sandbox;
}

Result<std::shared_ptr<Sandbox>> SandboxManager::find(const QString &id) const
{
    if (const auto found = std::ranges::find(m_sandboxes, id, &Sandbox::id); found != m_sandboxes.end())
        return *found;
    for (const auto &[endedId, ending] : m_ended) {
        if (endedId == id)
            return failure(ErrorKind::NotFound, "Sandbox %1 has ended. %2", id, ending.message);
    }
    return failure(ErrorKind::NotFound, "There is no sandbox %1. `glovebox list` shows them.", inQuotes(id));
}

std::shared_ptr<Sandbox> SandboxManager::findByToken(const QByteArray &untrusted) const
{
    // Comparing hashes keeps the time taken from telling how much of a guess was right.
    const QByteArray hash = sha256(untrusted);
    const auto found =
        std::ranges::find_if(m_sandboxes, [&](const auto &sandbox) { return sha256(sandbox->token()) == hash; });
    return found == m_sandboxes.end() ? nullptr : *found;
}

QJsonObject SandboxManager::toJson() const
{
    QJsonArray sandboxes;
    for (const auto &sandbox : m_sandboxes) {
        if (sandbox->hasStarted())
            sandboxes.append(sandbox->toJson());
    }
    QJsonArray ended;
    for (const auto &[id, ending] : m_ended)
        ended.append(QJsonObject{{"id", id}, {"reason", ending.reason}, {"message", ending.message}});
    return {{"sandboxes", sandboxes}, {"ended", ended}, {"halted", isHalted()}};
}

void SandboxManager::setHalted(bool halted, const QString &by)
{
    m_haltedBy = halted ? std::optional(by) : std::nullopt;
    for (const auto &sandbox : std::vector(m_sandboxes))
        sandbox->context()->control->setHalted(halted, by);
    Q_EMIT changed();
}

Task<> SandboxManager::shutDown()
{
    m_shuttingDown = true;
    std::vector<Task<>> endings;
    endings.push_back(m_launcher.spares().drop({}));
    for (const auto &sandbox : std::vector(m_sandboxes))
        endings.push_back(sandbox->end({"engine_stopped", "The engine was stopped."}));
    for (Task<> &ending : endings)
        co_await ending;
}

void SandboxManager::sampleUsage()
{
    for (const auto &sandbox : m_sandboxes)
        sandbox->sampleUsage();
    if (m_sandboxes.empty())
        m_usageTimer.stop();
    else
        Q_EMIT changed();
}

void SandboxManager::forgetEnded()
{
    constexpr size_t mostEndings = 100;
    const auto ended = std::ranges::find(m_sandboxes, Sandbox::State::Ended, &Sandbox::state);
    if (ended == m_sandboxes.end())
        return;
    if ((*ended)->hasStarted())
        m_ended.emplace_back((*ended)->id(), (*ended)->ending());
    if (m_ended.size() > mostEndings)
        m_ended.pop_front();
    m_sandboxes.erase(ended);
}

} // namespace glovebox
