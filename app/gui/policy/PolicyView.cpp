#include "policy/PolicyView.h"

#include "Settings.h"
#include "policy/PolicyEdit.h"
#include "policy/TryBox.h"
#include "widgets/Banner.h"
#include "widgets/Parts.h"

#include <QSplitter>
#include <QTabWidget>

namespace glovebox {

PolicyView::PolicyView(QSettings &settings)
    : m_tabs(named(new QTabWidget, "policyTabs", tr("Views of the policy"))),
      m_edit(named(new PolicyEdit, "policyText", tr("The policy's text"))),
      m_resolved(named(new PolicyEdit, "resolvedPolicy", tr("The policy with all that it extends"))),
      m_status(new Banner("policyStatus", Banner::Shape::Strip)),
      m_goTo(pushButton("goToProblemButton", tr("Go there"))),
      m_try(new TryBox),
      m_checking([this](const PolicyCheck &result, bool isLatest) {
          if (isLatest && !m_pause.isActive())
              showCheck(result);
      })
{
    m_resolved->setReadOnly(true);
    m_resolved->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_resolved->setPlaceholderText(tr("This shows once the text has no error."));
    m_tabs->addTab(m_edit, tr("&Text"));
    m_tabs->addTab(m_resolved, tr("&With all that it extends"));
    m_status->addButton(m_goTo);
    m_goTo->hide();
    m_try->setMinimumWidth(34 * fontMetrics().averageCharWidth());
    QWidget *left = panel({}, column({{m_tabs, 1}, m_status}, 0));
    left->setMinimumWidth(56 * fontMetrics().averageCharWidth());
    QSplitter *split = splitter("policySplitter", Qt::Horizontal, {left, m_try}, 0);
    split->setSizes({680, 300});
    remember(split, settings);
    setLayout(column({split}));
    setFocusProxy(m_edit);

    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &PolicyView::check);
    connect(m_goTo, &QPushButton::clicked, this, &PolicyView::goToNextProblem);
    connect(m_edit, &QPlainTextEdit::textChanged, this, [this] {
        // Colouring counts as a change too.
        if (const QString now = text(); std::exchange(m_lastText, now) == now)
            return;
        m_pause.start(200ms);
        Q_EMIT policyChanged({});
        Q_EMIT edited();
    });
}

QString PolicyView::text() const
{
    return m_edit->text();
}

void PolicyView::setText(const QString &text)
{
    m_edit->setProblems({});
    m_edit->setPlainText(text);
    m_tabs->setCurrentWidget(m_edit);
    checkSoon();
}

void PolicyView::setPath(const QString &path)
{
    m_path = path;
    checkSoon();
}

void PolicyView::goToNextProblem()
{
    m_tabs->setCurrentWidget(m_edit);
    m_edit->goToNextProblem();
}

void PolicyView::focusTryBox()
{
    m_try->setFocus();
}

void PolicyView::checkSoon()
{
    m_pause.start(0ms);
}

void PolicyView::check()
{
    const auto job = [typed = text(), path = m_path] { return checkPolicy(typed, path); };
    m_checking.ask([this, job] { return m_worker.run(job); });
}

void PolicyView::showCheck(const PolicyCheck &check)
{
    constexpr qsizetype maxListed = 3;
    const bool isValid = check.loaded.policy != nullptr;
    QStringList lines;
    for (const PolicyProblem &problem : check.problems.mid(0, maxListed))
        lines += problem.line > 0 ? formatted(tr("Line %1: %2"), problem.line, problem.message) : problem.message;
    if (check.problems.size() > maxListed)
        lines += tr("And %1 more.").arg(check.problems.size() - maxListed);
    if (lines.isEmpty())
        m_status->say(tr("The policy is valid."), Tone::Good);
    else
        m_status->say(lines.join('\n'), isValid ? Tone::Warning : Tone::Danger);
    m_goTo->setVisible(std::ranges::any_of(check.problems, &PolicyProblem::line));
    m_edit->setProblems(check.problems);
    if (m_resolved->text() != check.resolvedText)
        m_resolved->setPlainText(check.resolvedText);
    m_try->setPolicy(check.loaded.policy);
    Q_EMIT policyChanged(isValid ? std::optional(check.loaded.source) : std::nullopt);
}

} // namespace glovebox
