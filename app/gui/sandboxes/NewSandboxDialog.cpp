#include "sandboxes/NewSandboxDialog.h"

#include "engine/EngineLink.h"
#include "hosts/HostChoice.h"
#include "policy/PolicyChoice.h"
#include "sandboxes/LimitsForm.h"
#include "sandboxes/TemplateChoice.h"
#include "templates/TemplateCatalog.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QJsonArray>
#include <QLineEdit>
#include <QRegularExpression>
#include <QSettings>
#include <QTabWidget>

namespace glovebox {

namespace {

constexpr int limitsTab = 1;

QLineEdit *formLine(const QString &objectName, const QString &title, const QString &placeholder)
{
    auto *line = named(new QLineEdit, objectName, title);
    line->setPlaceholderText(placeholder);
    return line;
}

QWidget *explained(QLineEdit *line, const QString &note)
{
    line->setAccessibleDescription(note);
    return section(line->accessibleName(), column({line, new Label(note, TextStyle::Small, Tone::Muted)}, 5));
}

QJsonArray itemsOf(const QLineEdit *line, const QString &separators)
{
    QJsonArray items;
    for (const QString &item : line->text().split(QRegularExpression(separators))) {
        if (!item.trimmed().isEmpty())
            items += item.trimmed();
    }
    return items;
}

QString plainDimensions(const QString &typed)
{
    return typed.simplified().remove(' ').replace(u'×', 'x');
}

} // namespace

NewSandboxDialog::NewSandboxDialog(const Surroundings &surroundings, QWidget *parent)
    : QDialog(parent),
      m_surroundings(surroundings),
      m_tabs(named(new QTabWidget, "newSandboxTabs", tr("Groups of options"))),
      m_task(formLine("task", tr("Task"), tr("What the agent is here to do (optional)"))),
      m_host(new HostChoice(surroundings.engine)),
      m_template(new TemplateChoice(TemplateCatalog::of(surroundings.engine))),
      m_policy(new PolicyChoice(surroundings)),
      m_screen(comboBox("screenSize", tr("Screen size"))),
      m_labels(formLine("labels", tr("Labels"), tr("Separated by commas (optional)"))),
      m_unattended(
          named(new QCheckBox(tr("&Unattended: refuse at once whatever would need my approval")), "unattended")),
      m_keep(named(new QCheckBox(tr("&Keep its disk when it ends")), "keepDisk")),
      m_limits(new LimitsForm),
      m_page(formLine("startPage", tr("Page to open"), tr("None"))),
      m_sites(formLine("allowedSites", tr("Sites to allow"), tr("None besides the policy's"))),
      m_secrets(formLine("givenSecrets", tr("Secrets to give it"), tr("None"))),
      m_ports(formLine("forwardedPorts", tr("Ports to forward"), tr("None"))),
      m_picture(formLine("pictureSize", tr("Largest picture"), tr("The usual"))),
      m_judge(formLine("judge", tr("Judge"), tr("None"))),
      m_problem(new Banner("problem", Banner::Shape::Box)),
      m_create(pushButton("createButton", tr("Create"), ButtonKind::Primary))
{
    setObjectName("newSandboxDialog");
    setWindowTitle(tr("New sandbox"));
    m_screen->addItems({"1024x768", "1280x800", "1366x768", "1440x900", "1920x1080"});
    m_screen->setEditable(true);
    m_screen->setInsertPolicy(QComboBox::NoInsert);
    m_screen->setCurrentIndex(1);
    // The policy is not remembered: a lax one must be chosen each time.
    m_screen->setCurrentText(surroundings.settings.value("new/screen", m_screen->currentText()).toString());
    m_template->choose(surroundings.settings.value("new/template").toString());
    m_create->setDefault(true);
    layOut();

    connect(m_host, &HostChoice::changed, this, &NewSandboxDialog::listTemplatesOfHost);
    connect(m_template, &TemplateChoice::changed, this, &NewSandboxDialog::refresh);
    connect(m_policy, &PolicyChoice::changed, this, [this] {
        m_problem->hide();
        refresh();
    });
    connect(m_policy, &PolicyChoice::checked, m_limits, &LimitsForm::showDefaultsOf);
    connect(m_create, &QPushButton::clicked, this, &NewSandboxDialog::submit);
    refresh();
    m_task->setFocus();
}

void NewSandboxDialog::chooseTemplate(const QString &name)
{
    m_template->choose(name);
}

void NewSandboxDialog::layOut()
{
    const auto addPage = [this](QWidget *page, const QString &title) {
        page->layout()->setContentsMargins(24, 16, 24, 8);
        m_tabs->addTab(page, title);
    };
    addPage(makeGeneralPage(), tr("&General"));
    addPage(m_limits, tr("&Limits"));
    addPage(makeAdvancedPage(), tr("&Advanced"));
    m_tabs->setStyleSheet("QTabWidget::tab-bar { left: 14px; }");

    QPushButton *cancel = pushButton("cancelButton", tr("Cancel"));
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    setLayout(column({m_tabs, column({m_problem, row({Part::spring(), cancel, m_create})}, 12, {24, 6, 24, 18})}, 0,
                     {0, 6, 0, 0}));
    m_tabs->setFixedWidth(76 * fontMetrics().averageCharWidth());
    layout()->setSizeConstraint(QLayout::SetFixedSize);
}

QWidget *NewSandboxDialog::makeGeneralPage()
{
    QBoxLayout *screenAndLabels =
        row({{section(tr("Screen size"), m_screen), 1}, {section(tr("Labels"), m_labels), 2}}, 12);
    return panel(
        {}, column({row({{section(tr("Task"), m_task), 2}, {m_host, 1}}, 12), section(tr("Template"), m_template),
                    section(tr("Policy"), m_policy), screenAndLabels, column({m_unattended, m_keep}), Part::spring()},
                   14));
}

QWidget *NewSandboxDialog::makeAdvancedPage()
{
    return panel(
        {},
        column(
            {explained(m_page, tr("Such as example.com/login. The browser shows it, and its site is allowed.")),
             explained(m_sites, tr("Such as example.com, example.org. Each includes the hosts below it.")),
             explained(m_secrets, tr("Names from \"glovebox secret list\". It can use no others.")),
             explained(m_ports, tr("Such as 3000, 8080. These ports of the guest's localhost lead to the host's.")),
             explained(m_picture, tr("Such as 1024x640. The agent's screenshots and coordinates are scaled to fit.")),
             explained(m_judge, tr("A command, or the URL of a local service, that can hold or deny each action.")),
             Part::spring()},
            14));
}

void NewSandboxDialog::listTemplatesOfHost()
{
    TemplateChoice *before =
        std::exchange(m_template, new TemplateChoice(TemplateCatalog::of(m_surroundings.engine, m_host->chosen())));
    m_template->choose(before->chosen());
    delete before->parentWidget()->layout()->replaceWidget(before, m_template);
    delete before;
    // A new widget would come last.
    QWidget *previous = m_host->focusProxy();
    for (QWidget *part : m_template->findChildren<QWidget *>()) {
        if (part->window() == this && (part->focusPolicy() & Qt::TabFocus) != 0)
            setTabOrder(std::exchange(previous, part), part);
    }
    connect(m_template, &TemplateChoice::changed, this, &NewSandboxDialog::refresh);
    refresh();
}

void NewSandboxDialog::submit()
{
    m_busy = true;
    m_problem->hide();
    refresh();
    m_policy->load([this](const Result<LoadedPolicy> &policy) {
        if (policy) {
            create(*policy);
            return;
        }
        m_tabs->setCurrentIndex(0);
        showProblem(policy.error().message);
    });
}

QJsonObject NewSandboxDialog::options() const
{
    QJsonObject chosen{{"template", m_template->chosen()},
                       {"on_host", m_host->chosen()},
                       {"task", m_task->text().trimmed()},
                       {"labels", itemsOf(m_labels, ",")},
                       {"screen", plainDimensions(m_screen->currentText())},
                       {"unattended", m_unattended->isChecked()},
                       {"keep", m_keep->isChecked()},
                       {"allow", itemsOf(m_sites, R"([,;\s])")},
                       {"secrets", itemsOf(m_secrets, R"([,;\s])")},
                       {"forward", itemsOf(m_ports, R"([,;\s])")},
                       {"start", "background"}};
    if (const QString picture = plainDimensions(m_picture->text()); !picture.isEmpty())
        chosen["picture"] = picture;
    if (const QString page = m_page->text().trimmed(); !page.isEmpty())
        chosen["open"] = page;
    if (const QString judge = m_judge->text().trimmed(); !judge.isEmpty())
        chosen["judge"] = judge;
    return chosen;
}

void NewSandboxDialog::create(const LoadedPolicy &policy)
{
    const auto limited = m_limits->laidOver(policy.source, *policy.policy);
    if (!limited) {
        m_tabs->setCurrentIndex(limitsTab);
        showProblem(limited.error().message);
        return;
    }
    QJsonObject params = options();
    params["policy"] = limited->toJson();
    m_surroundings.engine.call("sandbox.create", params, this, [this, params](const Result<Message> &sandbox) {
        if (!sandbox) {
            showProblem(sandbox.error().message);
            return;
        }
        m_surroundings.settings.setValue("new/template", params["template"].toString());
        m_surroundings.settings.setValue("new/screen", params["screen"].toString());
        m_policy->rememberFile();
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
    const bool isComplete = !m_template->chosen().isEmpty() && !m_policy->chosen().isEmpty();
    m_create->setEnabled(isComplete && !m_busy &&
                         TemplateCatalog::of(m_surroundings.engine, m_host->chosen()).isConnected());
}

} // namespace glovebox
