#include "templates/TemplateCatalog.h"

#include "engine/EngineLink.h"

#include <QJsonArray>

namespace glovebox {

TemplateCatalog &TemplateCatalog::of(EngineLink &engine, const QString &host)
{
    const auto all = engine.findChildren<TemplateCatalog *>();
    const auto found = std::ranges::find(all, host, &TemplateCatalog::m_host);
    return found == all.end() ? *new TemplateCatalog(engine, host) : **found;
}

TemplateCatalog::TemplateCatalog(EngineLink &engine, QString host)
    : QObject(&engine), m_engine(engine), m_host(std::move(host))
{
    connect(&engine, &EngineLink::linksChanged, this, &TemplateCatalog::refresh);
}

TemplateEntry TemplateCatalog::find(const QString &name) const
{
    const auto found = std::ranges::find(m_entries, name, &TemplateEntry::name);
    return found == m_entries.end() ? TemplateEntry() : *found;
}

bool TemplateCatalog::isConnected() const
{
    const HostLink *link = m_engine.link(m_host);
    return link && link->isConnected();
}

std::optional<TemplateCatalog::Build> TemplateCatalog::buildOf(const QString &name) const
{
    return m_builds.contains(name) ? std::optional(m_builds[name]) : std::nullopt;
}

QString TemplateCatalog::noteOn(const TemplateEntry &entry) const
{
    const bool isBuilding = m_builds.contains(entry.name()) && !entry.isBroken();
    return isBuilding || entry.name().isEmpty() ? entry.description() : entry.note();
}

QStringList TemplateCatalog::lossesOnClosing() const
{
    QStringList losses;
    for (const TemplateCatalog *catalog : m_engine.findChildren<TemplateCatalog *>()) {
        for (const QString &name : catalog->m_builds.keys())
            losses += tr("The build of the template %1 stops.").arg(visibleText(name));
    }
    return losses;
}

void TemplateCatalog::refresh()
{
    if (const HostLink *link = m_engine.link(m_host); !link || link->state() != HostLink::State::Connecting) {
        list([] {});
        return;
    }
    m_problem.clear();
    Q_EMIT changed();
}

void TemplateCatalog::list(std::function<void()> then)
{
    m_engine.call("template.list", {{"on_host", m_host}}, this,
                  [this, number = ++m_listings, then = std::move(then)](const Result<Message> &listing) {
                      then();
                      if (listing) {
                          m_problem.clear();
                          const QList<TemplateEntry> before = std::exchange(m_entries, {});
                          for (const auto &entry : listing->json["templates"].toArray())
                              m_entries +=
                                  TemplateEntry(entry.toObject(), !find(entry[u"name"].toString()).name().isEmpty());
                          // A sandbox or a command may have built what failed here.
                          for (const TemplateEntry &old : before) {
                              if (!old.isHidden() && !old.isReady() && find(old.name()).isReady())
                                  m_failures.remove(old.name());
                          }
                          Q_EMIT listed();
                      } else if (number == m_listings) {
                          const HostLink *link = m_engine.link(m_host);
                          m_problem = link && !link->problem().isEmpty() ? link->problem() : listing.error().message;
                      }
                      Q_EMIT changed();
                  });
}

void TemplateCatalog::build(const QString &name, Packages packages)
{
    if (m_builds.contains(name))
        return;
    const Build started{tr("Starting")};
    m_builds[name] = started;
    m_failures.remove(name);
    Q_EMIT changed();

    const auto advance = [self = QPointer(this), name](const Message &update) {
        if (!self || !self->m_builds.contains(name))
            return;
        Build &running = self->m_builds[name];
        running.step = visibleText(update.json["step"].toString());
        running.fraction = std::clamp(update.json["fraction"].toDouble(), 0.0, 1.0);
        Q_EMIT self->changed();
    };
    const auto finish = [this, name](const Result<Message> &built) {
        if (!built && built.error().kind != ErrorKind::Cancelled)
            m_failures[name] = built.error().message;
        // It counts as running until the new state is known, or "Not built" would show in between.
        list([this, name] { m_builds.remove(name); });
    };
    m_engine.call("template.build", {{"name", name}, {"force", packages == Packages::Fresh}, {"on_host", m_host}}, this,
                  finish, {.cancel = started.cancel, .onUpdate = advance});
}

void TemplateCatalog::cancel(const QString &name)
{
    if (const auto running = buildOf(name))
        running->cancel.cancel();
}

} // namespace glovebox
