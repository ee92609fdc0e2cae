#include "policy/PolicyChoice.h"

#include "policy/PolicyFiles.h"
#include "policy/PolicyWindow.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QUrl>

namespace glovebox {

PolicyChoice::PolicyChoice(const Surroundings &surroundings)
    : m_surroundings(surroundings),
      m_box(comboBox("policy", tr("Policy"))),
      m_edit(pushButton("editPolicyButton", {})),
      m_file(named(new QLineEdit, "policyFile", tr("Policy file"))),
      m_note(named(new Label({}, TextStyle::Small), "policyNote"))
{
    for (const QString &name : builtInPolicyNames())
        m_box->addItem(name, name);
    for (const QString &path : recentPolicies(surroundings.settings)) {
        m_box->addItem(visibleText(QFileInfo(path).fileName()), path);
        m_box->setItemData(m_box->count() - 1, plainToolTip(visibleText(path)), Qt::ToolTipRole);
    }
    m_box->addItem(tr("From a file"));
    m_box->setCurrentIndex(m_box->findData("standard"));
    m_box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_file->setPlaceholderText(tr("The path of a TOML file"));
    QPushButton *browse = pushButton("browseButton", tr("Browse…"));
    m_fileRow = panel({}, row({{m_file, 1}, browse}));
    setLayout(column({row({{m_box, 1}, m_edit}), m_fileRow, m_note}, 5));
    m_pause.setSingleShot(true);

    connect(&m_pause, &QTimer::timeout, this, &PolicyChoice::check);
    connect(m_box, &QComboBox::currentIndexChanged, this, &PolicyChoice::noteChange);
    connect(m_file, &QLineEdit::textChanged, this, &PolicyChoice::noteChange);
    connect(m_edit, &QPushButton::clicked, this, &PolicyChoice::edit);
    connect(browse, &QPushButton::clicked, this, [this] {
        pickPolicyToOpen(this, m_surroundings.settings, [this](const QString &path) { chooseFile(path); });
    });
    noteChange();
}

bool PolicyChoice::isBuiltIn() const
{
    return m_box->currentIndex() < builtInPolicyNames().size();
}

QString PolicyChoice::chosen() const
{
    if (m_box->currentData().isValid())
        return m_box->currentData().toString();
    QString path = m_file->text().trimmed();
    // As a file manager copies it, or a shell takes it.
    if (path.startsWith("file://"))
        path = QUrl(path).toLocalFile();
    else if (path.startsWith("~/"))
        path.replace(0, 1, QDir::homePath());
    return path.isEmpty() ? path : QFileInfo(path).absoluteFilePath();
}

void PolicyChoice::load(std::function<void(const Result<LoadedPolicy> &)> handler)
{
    whenDone(m_reader.run([policy = chosen()] { return loadPolicy(policy); }), this, std::move(handler));
}

void PolicyChoice::rememberFile() const
{
    if (!isBuiltIn())
        notePolicyUsed(m_surroundings.settings, chosen());
}

void PolicyChoice::chooseFile(const QString &path)
{
    m_box->setCurrentIndex(m_box->count() - 1);
    m_file->setText(path);
    noteChange();
}

void PolicyChoice::noteChange()
{
    const bool isTyped = !m_box->currentData().isValid();
    m_fileRow->setVisible(isTyped);
    m_edit->setText(isBuiltIn() ? tr("Customise…") : chosen().isEmpty() ? tr("Write one…") : tr("Edit…"));
    // Half a path is no error yet.
    m_pause.start(isTyped && !chosen().isEmpty() ? 400ms : 0ms);
    Q_EMIT changed();
}

void PolicyChoice::check()
{
    if (chosen().isEmpty()) {
        m_note->setText(tr("It is read once, when the sandbox is made."));
        m_note->setTone(Tone::Muted);
        Q_EMIT checked(nullptr);
        return;
    }
    load([this, asked = chosen()](const Result<LoadedPolicy> &loaded) {
        if (asked != chosen())
            return;
        constexpr qsizetype maxNoteLength = 300;
        const QStringList warnings = loaded ? loaded->policy->warnings() : QStringList();
        const QString description = loaded ? loaded->policy->settings().description : QString();
        const QString note = !loaded                  ? loaded.error().message
                             : !warnings.isEmpty()    ? warnings.first()
                             : !description.isEmpty() ? description
                                                      : tr("%1 is valid.").arg(asked);
        m_note->setText(visibleText(elided(note, maxNoteLength)));
        m_note->setTone(!loaded ? Tone::Danger : warnings.isEmpty() ? Tone::Muted : Tone::Warning);
        Q_EMIT checked(loaded ? loaded->policy.get() : nullptr);
    });
}

void PolicyChoice::edit()
{
    auto *editor = new PolicyWindow(m_surroundings);
    connect(editor, &PolicyWindow::saved, this, &PolicyChoice::chooseFile);
    if (isBuiltIn())
        editor->startFrom(chosen());
    else if (!chosen().isEmpty())
        editor->open(chosen());
    editor->show();
}

} // namespace glovebox
