#include "task/ConversationPanel.h"

#include "task/MessageEdit.h"
#include "task/TaskBox.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QScrollBar>

namespace glovebox {

namespace {

Label *wordsLabel(const QString &untrusted, TextStyle style, Tone tone)
{
    constexpr qsizetype maxLength = 2000;
    auto *label = new Label(visibleText(elided(untrusted, maxLength), LineBreaks::Keep), style, tone);
    label->setObjectName("conversationLine");
    if (untrusted.isEmpty())
        label->hide();
    return label;
}

} // namespace

ConversationPanel::ConversationPanel(const Installation &installation, TaskRuns &runs, const SandboxInfo &sandbox)
    : m_runs(runs),
      m_sandbox(sandbox),
      m_title((new Label({}, TextStyle::Strong))->singleLine()),
      m_state(named(new Label({}, TextStyle::Small, Tone::Muted), "taskState")),
      m_stop(pushButton("stopTask", tr("Stop"), ButtonKind::Danger)),
      m_anew(pushButton("newTask", tr("New task"))),
      m_box(new TaskBox(installation)),
      m_opening(panel({}, column({m_box, Part::spring()}, 0, {12, 0, 12, 12}))),
      m_lines(column({}, 10)),
      m_message(new MessageEdit("taskMessage", tr("A message to the model"), 2)),
      m_talk(panel({}, column({{makeTranscript(), 1}, column({m_message}, 0, {12, 8, 12, 12})}, 0)))
{
    setObjectName("conversation");
    setAttribute(Qt::WA_StyledBackground);
    setMinimumWidth(200);
    QBoxLayout *header = column({row({{m_title, 1}, m_stop, m_anew}), m_state}, 4, {12, 10, 12, 8});
    setLayout(column({header, {m_opening, 1}, {m_talk, 1}}, 0));
    m_box->setTask(sandbox.task());

    connect(m_box, &TaskBox::ordered, this, [this](const TaskOrder &order) {
        m_runs.start(m_sandbox.id(), order);
        m_box->conclude({});
        m_message->setFocus();
    });
    connect(m_stop, &QPushButton::clicked, this, [this] { m_run->stop(); });
    connect(m_anew, &QPushButton::clicked, this, [this] {
        m_box->setTask(m_run->order().text);
        m_runs.forget(m_sandbox.id());
        m_box->setFocus();
    });
    connect(m_message, &MessageEdit::submitted, this, &ConversationPanel::send);
    connect(&runs, &TaskRuns::replaced, this, [this](const QString &id) {
        if (id != m_sandbox.id())
            return;
        followRun();
        show();
    });
    followRun();
}

QWidget *ConversationPanel::makeTranscript()
{
    QScrollArea *area = scrolling(column({m_lines, Part::spring()}, 0, {12, 4, 12, 4}));
    named(area, "transcript", tr("The conversation"));
    QScrollBar *bar = area->verticalScrollBar();
    // It stays at the end, unless the person has scrolled away.
    connect(bar, &QScrollBar::rangeChanged, bar, [bar, end = 0](int, int most) mutable {
        if (bar->value() >= std::min(std::exchange(end, most), most))
            bar->setValue(most);
    });
    return area;
}

void ConversationPanel::setSandbox(const SandboxInfo &sandbox)
{
    m_sandbox = sandbox;
    showState();
}

void ConversationPanel::followRun()
{
    m_run = m_runs.of(m_sandbox.id());
    while (m_lines->count() > 0)
        delete m_lines->itemAt(0)->widget();
    if (m_run) {
        for (const TaskRun::Line &line : m_run->lines())
            showLine(line);
        connect(m_run, &TaskRun::lineAdded, this, &ConversationPanel::showLine);
        connect(m_run, &TaskRun::changed, this, &ConversationPanel::showState);
    }
    setFocusProxy(m_run ? static_cast<QWidget *>(m_message) : m_box);
    showState();
}

void ConversationPanel::showLine(const TaskRun::Line &line)
{
    using Kind = TaskRun::Line::Kind;
    const QString &text = line.untrustedText;
    if (m_lines->count() == TaskRun::maxLines)
        delete m_lines->itemAt(0)->widget();
    if (line.kind == Kind::Person) {
        m_lines->addWidget(
            panel("personsWords", column({wordsLabel(text, TextStyle::Body, Tone::Plain)}, 0, {10, 7, 10, 7})));
    } else if (line.kind == Kind::Step) {
        m_lines->addWidget(panel({}, column({wordsLabel(text, TextStyle::Body, Tone::Plain),
                                             wordsLabel(line.untrustedActions, TextStyle::Small, Tone::Muted)},
                                            2)));
    } else if (line.kind == Kind::Answer) {
        m_lines->addWidget(textSection("taskAnswer", tr("The model says"), text, TextStyle::Body));
    } else {
        m_lines->addWidget(wordsLabel(text, TextStyle::Small, line.kind == Kind::Problem ? Tone::Danger : Tone::Muted));
    }
}

void ConversationPanel::showState()
{
    const bool isWorking = m_run && m_run->isWorking();
    m_opening->setHidden(hasRun());
    m_talk->setHidden(!hasRun());
    m_stop->setHidden(!isWorking);
    m_anew->setHidden(!hasRun() || isWorking || m_sandbox.hasEnded());
    m_box->setEnabled(!m_sandbox.hasEnded());
    m_title->setText(m_run ? visibleText(m_run->order().model.name) : tr("Task"));
    if (!m_run) {
        m_state->setText(tr("A model of your choice works this desktop, under its policy."));
        return;
    }
    const QString state = !isWorking             ? (m_run->isOver() ? tr("Ended") : tr("Your turn"))
                          : m_sandbox.held() > 0 ? tr("Waiting for your decision")
                                                 : tr("Working…");
    m_state->setText(m_run->usage().isEmpty() ? state : state + '\n' + m_run->usage());
    m_message->setEnabled(!m_run->isOver());
    m_message->setPlaceholderText(isWorking ? tr("Add a message") : tr("Answer, or follow up"));
}

void ConversationPanel::send()
{
    if (m_message->message().isEmpty())
        return;
    m_run->say(m_message->message());
    m_message->clear();
}

} // namespace glovebox
