#include "task/TaskBox.h"

#include "models/ApiKey.h"
#include "task/MessageEdit.h"
#include "widgets/Banner.h"
#include "widgets/Parts.h"

#include <QComboBox>
#include <QSettings>

namespace glovebox {

namespace {

Task<Result<>> provideKey(Model model, QString typed)
{
    if (!typed.isEmpty())
        GB_CO_TRY(co_await storeApiKey(model, typed));
    GB_CO_TRY(co_await findApiKey(model));
    co_return {};
}

} // namespace

TaskBox::TaskBox(const Installation &installation)
    : m_installation(installation),
      m_catalogue(Catalogue::load(installation.home)),
      m_task(new MessageEdit("taskText", tr("Task"), 3)),
      m_model(comboBox("taskModel", tr("Model"))),
      m_address(named(new QLineEdit, "taskServer", tr("The model's server"))),
      m_grammar(comboBox("taskGrammar", tr("How the model writes actions"))),
      m_server(panel({}, column({m_address, m_grammar}))),
      m_key(named(new QLineEdit, "taskKey", tr("API key"))),
      m_problem(new Banner("taskProblem", Banner::Shape::Box)),
      m_start(pushButton("startTask", tr("Start"), ButtonKind::Primary))
{
    const QSettings &settings = installation.settings;
    m_task->setPlaceholderText(tr("What should the model do?"));
    m_model->addItems(m_catalogue.map(&Catalogue::names).value_or(QStringList()));
    m_model->setEditable(true);
    m_model->setInsertPolicy(QComboBox::NoInsert);
    m_model->setToolTip(tr("For a server of your own, type its model's name"));
    m_model->setCurrentText(settings.value("task/model", m_model->currentText()).toString());
    m_address->setPlaceholderText(tr("Its server, such as http://localhost:11434/v1"));
    m_address->setText(settings.value("task/server").toString());
    m_grammar->addItem(tr("Grammar: by the model's name"));
    for (const QString &name : grammarNames())
        m_grammar->addItem(tr("Grammar: %1").arg(name), name);
    m_grammar->setCurrentIndex(std::max(0, m_grammar->findData(settings.value("task/grammar"))));
    m_key->setEchoMode(QLineEdit::Password);
    m_key->setPlaceholderText(tr("Its API key, if any, to keep in your keyring"));
    setLayout(column({m_task, row({{m_model, 1}, m_start}), m_server, m_problem, m_key}));
    setFocusProxy(m_task);
    offerServer();

    connect(m_model, &QComboBox::currentTextChanged, this, &TaskBox::offerServer);
    connect(m_task, &MessageEdit::submitted, m_start, &QPushButton::click);
    for (const QLineEdit *line : {m_address, m_key})
        connect(line, &QLineEdit::returnPressed, m_start, &QPushButton::click);
    connect(m_start, &QPushButton::clicked, this, &TaskBox::submit);
}

void TaskBox::setTask(const QString &text)
{
    m_task->setPlainText(text);
}

void TaskBox::conclude(const Result<> &started)
{
    m_start->setEnabled(true);
    if (started)
        m_task->clear();
    else
        m_problem->say(started.error().message, Tone::Danger);
}

void TaskBox::offerServer()
{
    m_server->setVisible(m_catalogue && !m_catalogue->find({m_model->currentText()}));
    m_problem->hide();
    // A key is for one vendor.
    m_key->clear();
    m_key->setHidden(m_server->isHidden());
}

ModelChoice TaskBox::choice() const
{
    if (m_server->isHidden())
        return {m_model->currentText().trimmed()};
    return {m_model->currentText().trimmed(), m_address->text().trimmed(), m_grammar->currentData().toString()};
}

void TaskBox::submit()
{
    const TaskOrder order{m_task->message(), choice()};
    m_problem->hide();
    m_catalogue = Catalogue::load(m_installation.home);
    Result<Model> model = m_catalogue.and_then([&order](const Catalogue &known) { return known.find(order.model); });
    if (order.text.isEmpty())
        model = badInput(tr("Say what the model should do."));
    else if (!m_server->isHidden() && order.model.baseUrl.isEmpty())
        model = badInput(tr("Choose a model from the list, or give this one's server."));
    if (!model) {
        conclude(Failure(model.error()));
        return;
    }
    m_start->setEnabled(false);
    whenDone(provideKey(*model, m_key->text()), this,
             [this, order, variable = model->keyVariable](const Result<> &key) {
                 m_key->clear();
                 m_key->setVisible(!key || !m_server->isHidden());
                 if (!key) {
                     m_key->setFocus();
                     conclude(key);
                     if (key.error().kind == ErrorKind::NotFound)
                         m_problem->say(tr("This model needs a key. Paste it below, or set %1.").arg(variable),
                                        Tone::Accent);
                     return;
                 }
                 m_installation.settings.setValue("task/model", order.model.name);
                 m_installation.settings.setValue("task/server", m_address->text());
                 m_installation.settings.setValue("task/grammar", order.model.grammar);
                 Q_EMIT ordered(order);
             });
}

} // namespace glovebox
