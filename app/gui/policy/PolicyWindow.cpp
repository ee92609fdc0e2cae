#include "policy/PolicyWindow.h"

#include "policy/ApplyMenu.h"
#include "policy/PolicyFiles.h"
#include "policy/PolicyView.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/MessageBox.h"
#include "widgets/Parts.h"

#include <QCloseEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QScreen>
#include <QSettings>

namespace glovebox {

namespace {

constexpr auto policyGeometryKey = "layout/policyWindow";

QAction *addEditorCommand(QMenu *menu, const QString &objectName, const QString &text, const QKeySequence &keys,
                          const std::function<void()> &perform)
{
    QAction *action = menu->addAction(text, keys, menu, perform);
    action->setObjectName(objectName);
    return action;
}

} // namespace

PolicyWindow::PolicyWindow(const Surroundings &surroundings)
    : m_surroundings(surroundings),
      m_view(new PolicyView(surroundings.settings)),
      m_path(named((new Label({}, TextStyle::Body, Tone::Muted))->singleLine(), "policyPath")),
      m_notice(new Banner("policyNotice", Banner::Shape::Strip))
{
    setObjectName("policyWindow");
    setAttribute(Qt::WA_DeleteOnClose);
    addFileMenu();
    addPolicyMenu();
    layOut();
    if (!restoreGeometry(surroundings.settings.value(policyGeometryKey).toByteArray()))
        resize(QSize(1000, 680).boundedTo(screen()->availableSize()));
    connect(m_view, &PolicyView::edited, this, [this] { adopt(m_document); });
    startFrom("standard");
    m_view->setFocus();
}

void PolicyWindow::addFileMenu()
{
    QMenu *file = menuBar()->addMenu(tr("&File"));
    QMenu *fresh = file->addMenu(tr("&New, extending"));
    for (const QString &name : builtInPolicyNames()) {
        addEditorCommand(fresh, "newPolicy_" + name, name, name == "standard" ? QKeySequence::New : QKeySequence(),
                         [this, name] { onceNothingIsLost([this, name] { startFrom(name); }); });
    }
    m_open = addEditorCommand(file, "openPolicy", tr("&Open…"), QKeySequence::Open, [this] {
        pickPolicyToOpen(this, m_surroundings.settings,
                         [this](const QString &path) { onceNothingIsLost([this, path] { open(path); }); });
    });
    QMenu *recent = file->addMenu(tr("Open &recent"));
    connect(file, &QMenu::aboutToShow, this, [this, recent] { fillRecent(recent); });
    file->addSeparator();
    m_save = addEditorCommand(file, "savePolicy", tr("&Save"), QKeySequence::Save, [this] { save({}); });
    addEditorCommand(file, "savePolicyAs", tr("Save &as…"), tr("Ctrl+Shift+S"), [this] { saveAs({}); });
    m_revert = addEditorCommand(file, "revertPolicy", tr("Read again from &disk"), QKeySequence::Refresh,
                                [this] { onceNothingIsLost([this] { open(m_document.path()); }); });
    file->addSeparator();
    addEditorCommand(file, "closePolicy", tr("&Close"), tr("Ctrl+W"), [this] { close(); });
}

void PolicyWindow::addPolicyMenu()
{
    QMenu *menu = menuBar()->addMenu(tr("&Policy"));
    addEditorCommand(menu, "nextProblem", tr("Go to the &next problem"), Qt::Key_F8,
                     [this] { m_view->goToNextProblem(); });
    addEditorCommand(menu, "tryPolicy", tr("&Try it"), tr("Ctrl+T"), [this] { m_view->focusTryBox(); });
    auto *apply = new ApplyMenu(m_surroundings.engine, this);
    menu->addMenu(apply);
    connect(m_view, &PolicyView::policyChanged, apply, &ApplyMenu::setPolicy);
    connect(apply, &ApplyMenu::reported, m_notice, &Banner::tell);
}

void PolicyWindow::fillRecent(QMenu *menu)
{
    menu->clear();
    for (const QString &path : recentPolicies(m_surroundings.settings)) {
        addEditorCommand(menu, {}, visibleText(path).replace('&', "&&"), {},
                         [this, path] { onceNothingIsLost([this, path] { open(path); }); });
    }
    menu->setEnabled(!menu->isEmpty());
}

void PolicyWindow::layOut()
{
    m_notice->addCloseButton();
    m_path->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QWidget *header =
        panel("pageHeader",
              row({{m_path, 1}, pushButton(m_open, tr("Open…")), pushButton(m_save, tr("Save"), ButtonKind::Primary)},
                  8, {18, 8, 14, 9}));
    setCentralWidget(panel({}, column({header, m_notice, {m_view, 1}}, 0)));
    setMinimumHeight(24 * fontMetrics().height());
}

void PolicyWindow::startFrom(const QString &builtInPolicy)
{
    load(PolicyDocument::extending(builtInPolicy));
}

void PolicyWindow::open(const QString &path)
{
    whenDone(m_disk.run([path] { return PolicyDocument::open(path); }), this,
             [this, before = m_view->text()](const Result<PolicyDocument> &document) {
                 if (!document) {
                     m_notice->say(document.error().message, Tone::Danger);
                     return;
                 }
                 notePolicyUsed(m_surroundings.settings, document->path());
                 // A slow disk leaves time to type.
                 if (m_view->text() == before)
                     load(*document);
                 else
                     onceNothingIsLost([this, read = *document] { load(read); });
             });
}

void PolicyWindow::load(const PolicyDocument &document)
{
    ++m_generation;
    m_nextWrite = {};
    m_notice->hide();
    m_view->setPath(document.origin());
    m_view->setText(document.text());
    adopt(document);
}

void PolicyWindow::adopt(const PolicyDocument &document)
{
    m_document = document;
    const bool hasFile = !document.path().isEmpty();
    const bool isModified = m_view->text() != document.text();
    const QString name = hasFile ? visibleText(QFileInfo(document.path()).fileName()) : tr("New policy");
    // Qt takes "[*]" for the place of its mark, and a pair of them for the text.
    setWindowTitle(tr("%1[*] - Policy editor").arg(QString(name).replace("[*]", "[*][*]")));
    setWindowModified(isModified);
    const QString place = hasFile ? visibleText(document.path()) : name;
    m_path->setText(isModified ? tr("Not saved: %1").arg(place) : place);
    m_revert->setEnabled(hasFile);
}

void PolicyWindow::onceNothingIsLost(const Continuation &then)
{
    if (!isWindowModified()) {
        then();
        return;
    }
    auto *question = new MessageBox(this, tr("Save the policy first?"), tr("It has changes that are not saved."),
                                    tr("Discard them"));
    connect(question->offer("saveFirstButton", tr("Save")), &QPushButton::clicked, this, [this, then] { save(then); });
    question->ask(this, then);
}

void PolicyWindow::save(const Continuation &then)
{
    if (m_document.path().isEmpty())
        saveAs(then);
    else
        write(m_document.path(), PolicyDocument::IfChanged::Refuse, then);
}

void PolicyWindow::saveAs(const Continuation &then)
{
    // The picker asks before it replaces a file.
    pickPolicyToSave(this, m_document.origin(),
                     [this, then](const QString &path) { write(path, PolicyDocument::IfChanged::Overwrite, then); });
}

void PolicyWindow::write(const QString &path, PolicyDocument::IfChanged ifChanged, const Continuation &then)
{
    // A second write would take the first for someone else's.
    if (m_isSaving) {
        m_nextWrite = [this, path, ifChanged, then] { write(path, ifChanged, then); };
        return;
    }
    m_isSaving = true;
    const auto job = [before = m_document, text = m_view->text(), path, ifChanged] {
        return before.saved(text, path, ifChanged);
    };
    whenDone(m_disk.run(job), this, [this, path, then, generation = m_generation](const Result<PolicyDocument> &after) {
        m_isSaving = false;
        const Continuation next = std::exchange(m_nextWrite, {});
        const bool isStillShown = generation == m_generation;
        if (!after && after.error().kind == ErrorKind::Refused && isStillShown) {
            confirmOverwrite(path, after.error().message, then);
        } else if (!after) {
            m_notice->say(after.error().message, Tone::Danger);
        } else {
            if (isStillShown)
                noteSaved(*after, then);
            if (next)
                next();
        }
    });
}

void PolicyWindow::noteSaved(const PolicyDocument &document, const Continuation &then)
{
    notePolicyUsed(m_surroundings.settings, document.path());
    m_notice->hide();
    m_view->setPath(document.origin());
    adopt(document);
    Q_EMIT saved(document.path());
    if (then)
        onceNothingIsLost(then);
}

void PolicyWindow::confirmOverwrite(const QString &path, const QString &why, const Continuation &then)
{
    auto *question = new MessageBox(this, tr("Replace the other changes?"),
                                    tr("%1 Saving here loses what it wrote.").arg(why), tr("Replace"));
    question->ask(this, [this, path, then] { write(path, PolicyDocument::IfChanged::Overwrite, then); });
}

void PolicyWindow::changeEvent(QEvent *event)
{
    // A file that it extends may have been edited meanwhile.
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_view->checkSoon();
    QMainWindow::changeEvent(event);
}

void PolicyWindow::closeEvent(QCloseEvent *event)
{
    if (m_mayClose || !isWindowModified()) {
        m_surroundings.settings.setValue(policyGeometryKey, saveGeometry());
        return;
    }
    event->ignore();
    onceNothingIsLost([this] {
        m_mayClose = true;
        close();
    });
}

} // namespace glovebox
