#include "writes/BackgroundWrites.h"

#include "approval/GuardedButton.h"
#include "base/Json.h"
#include "engine/EngineLink.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QScrollArea>

namespace glovebox {

BackgroundWrites::BackgroundWrites(EngineLink &engine, QString sandboxId)
    : m_engine(engine),
      m_sandboxId(std::move(sandboxId)),
      m_list(column({}, 10)),
      m_outcome(new Banner("backgroundOutcome", Banner::Shape::Strip))
{
    setObjectName("backgroundWrites");
    m_outcome->addCloseButton();
    auto *why =
        new Label(tr("Pages sent these by themselves, so they were refused. Allow one only if a page needs it."),
                  TextStyle::Small, Tone::Muted);
    setLayout(column({{scrolling(column({why, m_list, Part::spring()}, 10, {14, 10, 14, 10})), 1}, m_outcome}, 0));
}

void BackgroundWrites::setRefused(const QJsonArray &writes)
{
    constexpr qsizetype maxRows = 100;
    QHash<QByteArray, QWidget *> gone = std::exchange(m_rows, {});
    // Rows keep their places, where the engine's order changes with every attempt.
    for (qsizetype index = std::min(writes.size(), maxRows) - 1; index >= 0; --index) {
        const QJsonObject write = writes[index].toObject();
        const QByteArray key = toJson(QJsonArray{write["id"], write["host"], write["shape"], write["offer"]});
        QWidget *&shown = m_rows[key];
        if (!shown)
            shown = gone.take(key);
        if (!shown)
            m_list->addWidget(shown = makeRow(write));
        const QString headline = visibleText(elided(write["headline"].toString(), 300));
        const qint64 count = write["count"].toInteger();
        shown->findChild<Label *>("backgroundHeadline")
            ->setText(count > 1 ? formatted(tr("%1 (%2 times)"), headline, count) : headline);
    }
    for (QWidget *old : std::as_const(gone)) {
        old->hide();
        old->deleteLater();
    }
}

QWidget *BackgroundWrites::makeRow(const QJsonObject &write)
{
    const QString host = visibleText(elided(write["host"].toString(), 300));
    const QString shape = visibleText(elided(write["shape"].toString(), 300));
    const bool trusts = write["offer"] == "trust";
    const QString scope =
        trusts ? tr("It names no action, so allowing it means trusting %1: only risky changes would ask.").arg(host)
               : formatted(tr("%1 on %2"), shape, host);
    auto *allow = new GuardedButton("allowWriteButton", trusts ? tr("Trust the site") : tr("Allow"));
    allow->setAccessibleDescription(scope);
    const QString done =
        trusts ? tr("%1 is now trusted in this sandbox.").arg(host) : tr("Now allowed in this sandbox: %1").arg(scope);
    connect(allow, &QPushButton::clicked, this, [this, done, id = write["id"]] {
        m_engine.call("network.allow_write", {{"id", m_sandboxId}, {"write", id}}, this,
                      [this, done](const Result<Message> &allowed) { m_outcome->report(allowed, done); });
    });
    return panel({}, row({{column({named(new Label, "backgroundHeadline")->singleLine(),
                                   new Label(scope, TextStyle::Small, Tone::Muted)},
                                  2),
                           1},
                          allow},
                         12));
}

} // namespace glovebox
