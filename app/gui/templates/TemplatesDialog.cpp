#include "templates/TemplatesDialog.h"

#include "Surroundings.h"
#include "engine/EngineLink.h"
#include "templates/BuildBar.h"
#include "templates/TemplateCatalog.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/MessageBox.h"
#include "widgets/Parts.h"

#include <QEvent>

namespace glovebox {

RowsModel<TemplateEntry> *TemplatesDialog::makeModel(const TemplateCatalog &catalog)
{
    const auto name = [](const TemplateEntry &entry) { return Cell{visibleText(entry.name())}; };
    const auto state = [&catalog](const TemplateEntry &entry) {
        if (const auto build = catalog.buildOf(entry.name()); build && !entry.isHidden())
            return Cell{tr("Building, %1%").arg(qRound(100 * build->fraction)), Tone::Accent, true};
        if (!catalog.failureOf(entry.name()).isEmpty() && !entry.isHidden() && !entry.isReady())
            return Cell{tr("Build failed"), Tone::Danger, true};
        return Cell{entry.state(), entry.tone(), true};
    };
    const auto muted = [](QString (TemplateEntry::*text)() const) {
        return [text](const TemplateEntry &entry) { return Cell{(entry.*text)(), Tone::Muted}; };
    };
    auto *model = new RowsModel<TemplateEntry>({{tr("Name"), {}, name},
                                                {tr("State"), "Building, 100%  ", state},
                                                {tr("Kind"), "Your own ", muted(&TemplateEntry::kind)},
                                                {tr("Size"), "1000.0 MiB", muted(&TemplateEntry::size)},
                                                {tr("Packages' age"), "Packages' age", muted(&TemplateEntry::age)}});
    connect(&catalog, &TemplateCatalog::changed, model, [model] {
        if (model->rowCount() > 0)
            Q_EMIT model->dataChanged(model->index(0, 1), model->index(model->rowCount() - 1, 1));
    });
    return model;
}

TemplatesDialog::TemplatesDialog(const Surroundings &surroundings, QWidget *parent)
    : QDialog(parent),
      m_engine(surroundings.engine),
      m_catalog(TemplateCatalog::of(m_engine)),
      m_rows(makeModel(m_catalog)),
      m_table(m_rows->makeTable("templates", tr("Templates"))),
      m_note(named(new Label, "templateDetails")),
      m_bar(new BuildBar(m_catalog)),
      m_outcome(new Banner("templatesOutcome", Banner::Shape::Strip)),
      m_use(pushButton("useTemplateButton", tr("&New sandbox…"), ButtonKind::Primary)),
      m_build(pushButton("buildButton", {})),
      m_remove(pushButton("removeTemplateButton", tr("&Remove…"), ButtonKind::Danger))
{
    setObjectName("templatesDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Templates"));
    m_table->setFollowsEnd(false);
    m_table->setExpendableColumns({2, 4});
    layOut(surroundings.home.templates());

    connect(&m_catalog, &TemplateCatalog::listed, this, &TemplatesDialog::takeListing);
    connect(&m_catalog, &TemplateCatalog::changed, this, &TemplatesDialog::refresh);
    connect(m_table, &Table::selectedRowChanged, this, &TemplatesDialog::refresh);
    connect(m_build, &QPushButton::clicked, this, &TemplatesDialog::build);
    connect(m_remove, &QPushButton::clicked, this, &TemplatesDialog::confirmRemoval);
    connect(m_use, &QPushButton::clicked, this, [this] {
        const QString name = selected().name();
        accept();
        Q_EMIT sandboxWanted(name);
    });
    // The table would keep Escape for itself.
    connect(keyAction(this, "closeTemplates", tr("Close"), Qt::Key_Escape), &QAction::triggered, this,
            &QDialog::reject);
    takeListing();
    m_catalog.refresh();
    m_table->setFocus();
}

void TemplatesDialog::layOut(const QString &ownFolder)
{
    QPushButton *close = pushButton("closeTemplatesButton", tr("Close"));
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    auto *hint = new Label(tr("To add one, choose Sandbox > Save as a template, or put a folder with a template.toml "
                              "in %1.")
                               .arg(visibleText(ownFolder)),
                           TextStyle::Small, Tone::Muted);
    m_note->setAlignment(Qt::AlignTop);
    m_note->setMinimumHeight(2 * fontMetrics().height() + 2);

    m_outcome->addCloseButton();
    setLayout(column({{m_table, 1},
                      panel("footer", column({m_note, m_bar, hint}, 10, {12, 12, 12, 12})),
                      m_outcome,
                      footer({m_use, m_build, m_remove, Part::spring(), close})},
                     0));
    setMinimumSize(72 * fontMetrics().averageCharWidth(), 24 * fontMetrics().height());
    resize(90 * fontMetrics().averageCharWidth(), 28 * fontMetrics().height());
}

void TemplatesDialog::changeEvent(QEvent *event)
{
    // The person may be back from editing a template's files.
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_catalog.refresh();
    QDialog::changeEvent(event);
}

TemplateEntry TemplatesDialog::selected() const
{
    return m_rows->rows().value(m_table->selectedRow());
}

void TemplatesDialog::takeListing()
{
    const TemplateEntry before = m_table->selectedRow() < 0 ? m_catalog.find(TemplateCatalog::usualName) : selected();
    m_rows->reset(m_catalog.entries());
    const auto isSame = [&before](const TemplateEntry &entry) {
        return entry.name() == before.name() && entry.isHidden() == before.isHidden();
    };
    m_table->selectRow(std::max(0, m_rows->find(isSame)));
    refresh();
}

void TemplatesDialog::refresh()
{
    const TemplateEntry entry = selected();
    const QString problem = visibleText(m_catalog.problem(), LineBreaks::Keep);
    const bool isIdle = m_catalog.isConnected() && !m_catalog.buildOf(entry.name());
    m_table->setEmptyText(problem.isEmpty() ? tr("Waiting for the engine…") : tr("The templates cannot be listed."));
    m_note->setText(!problem.isEmpty() ? problem : m_catalog.noteOn(entry));
    m_note->setTone(!problem.isEmpty()                ? Tone::Danger
                    : entry.noteTone() == Tone::Muted ? Tone::Plain
                                                      : entry.noteTone());
    m_bar->follow(entry.isHidden() ? QString() : entry.name());
    m_use->setEnabled(m_catalog.isConnected() && !entry.name().isEmpty() && !entry.isBroken());
    m_build->setText(entry.isReady() ? tr("Re&build") : tr("&Build"));
    m_build->setToolTip(entry.isReady() ? tr("Build it afresh, with Debian's current packages") : QString());
    m_build->setEnabled(isIdle && entry.canBeBuilt());
    m_remove->setEnabled(isIdle && entry.canBeRemoved());
}

void TemplatesDialog::build()
{
    using enum TemplateCatalog::Packages;
    const TemplateEntry entry = selected();
    m_outcome->hide();
    m_table->setFocus();
    m_catalog.build(entry.name(), entry.isReady() || entry.isStale() ? Fresh : Cached);
}

void TemplatesDialog::confirmRemoval()
{
    const TemplateEntry entry = selected();
    const QString shown = visibleText(entry.name());
    auto *question =
        entry.isSaved()
            ? new MessageBox(this, tr("Delete %1 for good?").arg(shown),
                             tr("It was saved from a sandbox, and cannot be built again. Every file in it is lost."),
                             tr("Delete"))
            : new MessageBox(
                  this, tr("Remove the image of %1?").arg(shown),
                  tr("This frees up to %1. The template stays, and its next use builds it again.").arg(entry.size()),
                  tr("Remove"));
    const QString done = entry.isSaved() ? tr("%1 was deleted.") : tr("The image of %1 was removed.");
    question->ask(this, [this, name = entry.name(), success = done.arg(shown)] {
        m_engine.call("template.remove", {{"name", name}}, this, [this, success](const Result<Message> &removed) {
            m_outcome->report(removed, success);
            m_table->setFocus();
            m_catalog.refresh();
        });
    });
}

} // namespace glovebox
