#include "sandboxes/NewSandboxDialog.h"

#include "engine/EngineLink.h"
#include "policy/Policy.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QComboBox>
#include <QFileDialog>
#include <QJsonArray>
#include <QLineEdit>
#include <QStyledItemDelegate>

namespace glovebox {

namespace {

constexpr int noteRole = Qt::UserRole + 1;

QComboBox *comboBox(const QString &objectName, const QString &accessibleName)
{
    auto *box = named(new QComboBox, objectName, accessibleName);
    box->setItemDelegate(new QStyledItemDelegate(box));
    return box;
}

void addChoice(QComboBox *box, const QString &text, const QString &value, const QString &note)
{
    box->addItem(text, value);
    box->setItemData(box->count() - 1, note, noteRole);
    box->setItemData(box->count() - 1, QSize(0, box->fontMetrics().height() + 12), Qt::SizeHintRole);
}

Result<QJsonObject> readPolicy(const QString &nameOrPath)
{
    GB_LET(const PolicySource source, PolicySource::load(nameOrPath));
    GB_TRY(Policy::parse(source));
    return source.toJson();
}

} // namespace

NewSandboxDialog::NewSandboxDialog(EngineLink &engine, QWidget *parent)
    : QDialog(parent),
      m_engine(engine),
      m_task(named(new QLineEdit, "task", tr("Task"))),
      m_template(comboBox("template", tr("Template"))),
      m_templateNote(new Label({}, TextStyle::Small, Tone::Muted)),
      m_policy(comboBox("policy", tr("Policy"))),
      m_policyNote(new Label({}, TextStyle::Small, Tone::Muted)),
      m_policyFile(named(new QLineEdit, "policyFile", tr("Policy file"))),
      m_screen(comboBox("screenSize", tr("Screen size"))),
      m_labels(named(new QLineEdit, "labels", tr("Labels"))),
      m_problem(new Banner("problem", Banner::Shape::Box)),
      m_create(pushButton("createButton", tr("Create"), ButtonKind::Primary))
{
    setObjectName("newSandboxDialog");
    setWindowTitle(tr("New sandbox"));
    m_task->setPlaceholderText(tr("What the agent is here to do (optional)"));
    m_labels->setPlaceholderText(tr("Separated by commas (optional)"));
    m_policyFile->setPlaceholderText(tr("The path of a TOML file"));
    for (const char *size : {"1024x768", "1280x800", "1366x768", "1440x900", "1920x1080"})
        addChoice(m_screen, size, size, {});
    m_screen->setEditable(true);
    m_screen->setInsertPolicy(QComboBox::NoInsert);
    m_screen->setCurrentIndex(1);
    m_create->setDefault(true);
    layOut();
    listPolicies();

    connect(m_template, &QComboBox::currentIndexChanged, this, &NewSandboxDialog::refresh);
    connect(m_policy, &QComboBox::currentIndexChanged, m_problem, &QWidget::hide);
    connect(m_policy, &QComboBox::currentIndexChanged, this, &NewSandboxDialog::refresh);
    connect(m_policyFile, &QLineEdit::textChanged, this, &NewSandboxDialog::refresh);
    connect(m_policyFile, &QLineEdit::editingFinished, this, [this] { checkPolicy(false); });
    connect(m_create, &QPushButton::clicked, this, [this] { checkPolicy(true); });
    connect(&engine, &EngineLink::stateChanged, this, &NewSandboxDialog::listTemplates);
    listTemplates();
}

void NewSandboxDialog::layOut()
{
    QPushButton *browse = pushButton("browseButton", tr("Browse…"));
    QPushButton *cancel = pushButton("cancelButton", tr("Cancel"));
    connect(browse, &QPushButton::clicked, this, &NewSandboxDialog::browseForPolicy);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    m_policyFileRow = panel({}, row({{m_policyFile, 1}, browse}));

    auto *heading = new Label(tr("New sandbox"), TextStyle::Title);
    heading->setMinimumWidth(64 * fontMetrics().averageCharWidth());
    setLayout(
        column({heading, section(tr("Task"), m_task), section(tr("Template"), column({m_template, m_templateNote}, 5)),
                section(tr("Policy"), column({m_policy, m_policyFileRow, m_policyNote}, 5)),
                row({{section(tr("Screen size"), m_screen), 1}, {section(tr("Labels"), m_labels), 2}}, 12), m_problem,
                Part::spring(), row({Part::spring(), cancel, m_create})},
               16, {24, 20, 24, 20}));
    layout()->setSizeConstraint(QLayout::SetFixedSize);
}

void NewSandboxDialog::listTemplates()
{
    refresh();
    if (m_engine.state() == EngineLink::State::Connecting)
        return;
    m_engine.call("template.list", {}, this, [this](const Result<Message> &listing) {
        if (!listing) {
            showProblem(m_engine.problem().isEmpty() ? listing.error().message : m_engine.problem());
            return;
        }
        const QString chosen = m_template->count() > 0 ? m_template->currentData().toString() : "desktop";
        m_template->clear();
        for (const auto &value : listing->json["templates"].toArray()) {
            const QJsonObject entry = value.toObject();
            QString note = entry["problem"].toString();
            if (note.isEmpty())
                note = entry["description"].toString() +
                       (entry["built"].toBool() ? "" : '\n' + tr("It will be built first, which takes a few minutes."));
            addChoice(m_template, visibleText(entry["name"].toString()), entry["name"].toString(),
                      visibleText(note, LineBreaks::Keep));
        }
        m_template->setCurrentIndex(std::max(0, m_template->findData(chosen)));
        m_problem->hide();
        refresh();
    });
}

void NewSandboxDialog::listPolicies()
{
    for (const BuiltInPolicy &policy : builtInPolicies())
        addChoice(m_policy, policy.name, policy.name, policy.description);
    addChoice(m_policy, tr("From a file"), {}, tr("It is read once, when the sandbox is made."));
    m_policy->setCurrentIndex(m_policy->findData("standard"));
}

void NewSandboxDialog::browseForPolicy()
{
    auto *picker = new QFileDialog(this, tr("Choose a policy"), {}, tr("Policies (*.toml);;All files (*)"));
    picker->setAttribute(Qt::WA_DeleteOnClose);
    picker->setFileMode(QFileDialog::ExistingFile);
    connect(picker, &QFileDialog::fileSelected, this, [this](const QString &path) {
        m_policyFile->setText(path);
        checkPolicy(false);
    });
    picker->open();
}

void NewSandboxDialog::checkPolicy(bool thenCreate)
{
    QString policy = m_policy->currentData().toString();
    if (policy.isEmpty())
        policy = m_policyFile->text().trimmed();
    if (policy.isEmpty() || m_busy)
        return;
    if (policy.startsWith("~/"))
        policy.replace(0, 1, QDir::homePath());
    m_busy = thenCreate;
    refresh();
    whenDone(m_reader.run([policy] { return readPolicy(policy); }), this,
             [this, thenCreate](const Result<QJsonObject> &source) {
                 if (!source)
                     showProblem(source.error().message);
                 else if (thenCreate)
                     create(*source);
                 else
                     m_problem->hide();
             });
}

void NewSandboxDialog::create(const QJsonObject &policy)
{
    QJsonArray labels;
    for (const QString &label : m_labels->text().split(',')) {
        if (!label.trimmed().isEmpty())
            labels += label.trimmed();
    }
    const QJsonObject options{{"template", m_template->currentData().toString()},
                              {"policy", policy},
                              {"task", m_task->text().trimmed()},
                              {"labels", labels},
                              {"screen", m_screen->currentText().remove(' ').replace(u'×', 'x')},
                              {"start", "background"}};
    m_engine.call("sandbox.create", options, this, [this](const Result<Message> &sandbox) {
        if (!sandbox) {
            showProblem(sandbox.error().message);
            return;
        }
        Q_EMIT created(sandbox->json);
        accept();
    });
}

void NewSandboxDialog::showProblem(const QString &problem)
{
    m_busy = false;
    m_problem->say(problem, Tone::Danger);
    refresh();
}

void NewSandboxDialog::refresh()
{
    const bool fromFile = m_policy->currentData().toString().isEmpty();
    const bool complete = m_template->count() > 0 && !(fromFile && m_policyFile->text().trimmed().isEmpty());
    m_templateNote->setText(m_template->count() > 0 ? m_template->currentData(noteRole).toString()
                                                    : tr("Waiting for the engine…"));
    m_policyNote->setText(m_policy->currentData(noteRole).toString());
    m_policyFileRow->setVisible(fromFile);
    m_create->setEnabled(complete && !m_busy && m_engine.isConnected());
}

} // namespace glovebox
