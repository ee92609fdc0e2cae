#pragma once

#include "base/Async.h"
#include "templates/TemplateEntry.h"

#include <QMap>

namespace glovebox {

class EngineLink;

/// An engine's templates, and the builds that this window has asked for. It belongs to the link, so that every view
/// shows the same build, and closing the dialog that started one does not end it.
class TemplateCatalog : public QObject {
    Q_OBJECT

public:
    struct Build {
        QString step;
        double fraction = 0;
        CancelToken cancel;
    };
    enum class Packages { Cached, Fresh };

    /// What a sandbox, and the demo, get unless another is named.
    static constexpr auto usualName = "desktop";

    /// An empty `host` is this machine.
    static TemplateCatalog &of(EngineLink &engine, const QString &host = {});

    const QList<TemplateEntry> &entries() const { return m_entries; }
    /// Without a name if there is none.
    TemplateEntry find(const QString &name) const;
    bool isConnected() const;
    /// Why the latest listing failed.
    QString problem() const { return m_problem; }
    std::optional<Build> buildOf(const QString &name) const;
    /// The entry's note, without the advice to build it while that is under way.
    QString noteOn(const TemplateEntry &entry) const;
    /// A sentence for each build, on any machine, that closing the window would stop.
    QStringList lossesOnClosing() const;
    /// Why its latest build failed.
    QString failureOf(const QString &name) const { return m_failures.value(name); }

    void refresh();
    void build(const QString &name, Packages packages);
    void cancel(const QString &name);

Q_SIGNALS:
    void listed();
    /// After a listing, and whenever a build starts, advances or ends.
    void changed();

private:
    TemplateCatalog(EngineLink &engine, QString host);

    void list(std::function<void()> then);

    EngineLink &m_engine;
    QString m_host;
    QList<TemplateEntry> m_entries;
    QString m_problem;
    qint64 m_listings = 0;
    QMap<QString, Build> m_builds;
    QMap<QString, QString> m_failures;
};

} // namespace glovebox
