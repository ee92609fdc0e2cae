#include "policy/ApplyMenu.h"

#include "engine/Subscription.h"
#include "sandboxes/SandboxInfo.h"
#include "widgets/MessageBox.h"

namespace glovebox {

ApplyMenu::ApplyMenu(EngineLink &engine, QWidget *parent) : QMenu(tr("A&pply to a sandbox"), parent), m_engine(engine)
{
    setObjectName("applyMenu");
    const auto onListing = [this](const Message &update, bool) { m_sandboxes = update.json["sandboxes"].toArray(); };
    new Subscription(engine, "sandbox.watch", {}, onListing, this);
    connect(this, &QMenu::aboutToShow, this, &ApplyMenu::list);
    setPolicy({});
    list();
}

void ApplyMenu::setPolicy(std::optional<PolicySource> policy)
{
    m_policy = std::move(policy);
    menuAction()->setEnabled(m_policy.has_value());
}

void ApplyMenu::list()
{
    constexpr qsizetype maxTitleLength = 50;
    clear();
    for (const auto &entry : m_engine.isConnected() ? m_sandboxes : QJsonArray()) {
        const SandboxInfo sandbox(entry.toObject());
        if (!sandbox.isRunning())
            continue;
        const QString title = formatted("%1 (%2)", elided(sandbox.title(), maxTitleLength), visibleText(sandbox.id()));
        connect(addAction(QString(title).replace('&', "&&")), &QAction::triggered, this,
                [this, id = sandbox.id(), title] { confirm(id, title); });
    }
    if (isEmpty())
        addAction(tr("No sandbox is running"))->setEnabled(false);
}

void ApplyMenu::confirm(const QString &id, const QString &title)
{
    if (!m_policy)
        return;
    auto *question = new MessageBox(parentWidget(), tr("Apply this policy?"),
                                    tr("It replaces the policy of %1, with its limits, and judges the connections that "
                                       "are open. Memory and processors stay as they are.")
                                        .arg(title),
                                    tr("Apply"));
    question->ask(this, [this, id, title, policy = m_policy->toJson()] {
        m_engine.call("policy.reload", {{"id", id}, {"policy", policy}}, this,
                      [this, title](const Result<Message> &applied) {
                          Q_EMIT reported(applied ? tr("%1 now has this policy.").arg(title) : applied.error().message,
                                          applied ? Tone::Good : Tone::Danger);
                      });
    });
}

} // namespace glovebox
