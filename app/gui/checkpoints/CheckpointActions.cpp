#include "checkpoints/CheckpointActions.h"

#include "engine/EngineLink.h"
#include "widgets/MessageBox.h"

#include <QLineEdit>

namespace glovebox {

CheckpointActions::CheckpointActions(EngineLink &engine, QWidget *window) : m_engine(engine), m_window(window) {}

void CheckpointActions::take(const QString &sandbox)
{
    call("checkpoint.take", {{"id", sandbox}}, tr("Checkpoint %1 was taken."));
}

void CheckpointActions::remove(const QString &sandbox, const QString &checkpoint)
{
    confirm(tr("Delete checkpoint %1?").arg(inQuotes(checkpoint)), tr("You can then no longer return to it."),
            tr("Delete"), [=, this] {
                call("checkpoint.remove", {{"id", sandbox}, {"name", checkpoint}}, tr("The checkpoint was deleted."));
            });
}

void CheckpointActions::rewind(const QString &sandbox, const QString &checkpoint)
{
    confirm(tr("Rewind to checkpoint %1?").arg(inQuotes(checkpoint)),
            tr("What has changed in the sandbox since then is lost, and waiting requests are cancelled. Nothing that "
               "it has sent out is undone, and its log goes on."),
            tr("Rewind"), [=, this] {
                call("sandbox.rewind", {{"id", sandbox}, {"name", checkpoint}}, tr("Rewound to checkpoint %1."));
            });
}

void CheckpointActions::reset(const QString &sandbox)
{
    confirm(tr("Reset sandbox %1?").arg(visibleText(sandbox)),
            tr("It gets a fresh desktop, and every file in it is lost. Nothing that it has sent out is undone, and "
               "its log goes on."),
            tr("Reset"),
            [=, this] { call("sandbox.reset", {{"id", sandbox}}, tr("The sandbox has a fresh desktop.")); });
}

void CheckpointActions::fork(const QString &sandbox, const QString &checkpoint)
{
    QJsonObject params{{"id", sandbox}, {"start", "background"}};
    if (!checkpoint.isEmpty())
        params["name"] = checkpoint;
    m_engine.call("sandbox.fork", params, this, [this](const Result<Message> &copy) {
        if (copy)
            Q_EMIT forked(copy->json);
        else
            Q_EMIT reported(copy.error().message, Tone::Danger);
    });
}

void CheckpointActions::keep(const QString &sandbox, bool keeps)
{
    call("sandbox.keep", {{"id", sandbox}, {"keep", keeps}},
         keeps ? tr("When this sandbox ends, its disk stays under File > Kept disks.")
               : tr("When this sandbox ends, its disk is deleted."));
}

void CheckpointActions::saveAsTemplate(const QString &sandbox)
{
    auto *question = new MessageBox(m_window, tr("Save as a template"),
                                    tr("New sandboxes can then start with this one's packages, files and browser "
                                       "logins. Any agent in them can use those logins."),
                                    tr("Save"));
    const QLineEdit *name = question->askFor(tr("The template's name"));
    question->ask(this, [this, sandbox, name] {
        Q_EMIT reported(tr("Saving the template…"), Tone::Muted);
        call("template.save", {{"id", sandbox}, {"name", name->text().trimmed()}}, tr("Saved as the template %1."));
    });
}

void CheckpointActions::confirm(const QString &question, const QString &loss, const QString &deed,
                                const std::function<void()> &then)
{
    (new MessageBox(m_window, question, loss, deed))->ask(this, then);
}

void CheckpointActions::call(const QString &method, const QJsonObject &params, const QString &success)
{
    m_engine.call(method, params, this, [this, success](const Result<Message> &answer) {
        if (answer)
            Q_EMIT reported(QString(success).replace("%1", inQuotes(answer->json["name"].toString())), Tone::Good);
        else
            Q_EMIT reported(answer.error().message, Tone::Danger);
    });
}

} // namespace glovebox
