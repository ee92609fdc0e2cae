#include "base/Files.h"
#include "base/Ids.h"
#include "base/InertJson.h"
#include "base/Unfinished.h"
#include "exchange/Export.h"
#include "exchange/ToolCalls.h"
#include "pyautogui/PyAutoGui.h"
#include "screen/Picture.h"

#include <QDir>

namespace glovebox {

namespace {

/// What neither format has a field for. Trajectory::Step::fate reads it back.
QJsonObject fateOf(const TimelineEntry &entry)
{
    QJsonObject fate{{"seq", entry.opening.seq}, {"status", entry.status()}};
    const QMap<QString, QString> optional{{"verdict", entry.verdictName()},
                                          {"rule", entry.rule()},
                                          {"decision", entry.decision.facts["state"].toString()}};
    for (const auto &[name, value] : optional.asKeyValueRange()) {
        if (!value.isEmpty())
            fate[name] = value;
    }
    return fate;
}

Result<QDir> folderForPictures(const QString &path, const QString &subfolder, Unfinished &files)
{
    if (path == "-")
        return badInput("A trajectory has its pictures beside it, so it cannot go to standard output.");
    QDir folder = QFileInfo(path).absoluteDir();
    files.expectFolder(folder.filePath(subfolder));
    if (!folder.mkpath(subfolder))
        return systemFailure("Cannot make the folder " + visibleText(folder.filePath(subfolder)));
    return folder;
}

class AtifWriter {
public:
    AtifWriter(SessionTimeline &timeline, const QDir &folder, Unfinished &files)
        : m_timeline(timeline), m_folder(folder), m_files(files)
    {
    }

    Result<QJsonArray> steps()
    {
        const QString task = m_timeline.started().texts.value("task");
        const auto statesTask = [&task](const TimelineEntry &entry) {
            return entry.is(EventKind::Claim) && entry.fact("subject") == "task" && entry.text("text") == task;
        };
        if (!task.isEmpty() && std::ranges::none_of(m_timeline.entries(), statesTask))
            add(m_timeline.started(), "user", task);
        for (const TimelineEntry &entry : m_timeline.entries()) {
            if (entry.is(EventKind::Action))
                GB_TRY(addAction(entry));
            else if (entry.is(EventKind::Claim))
                GB_TRY(addClaim(entry));
        }
        // The format demands a step.
        if (m_steps.isEmpty())
            add(m_timeline.started(), "system", "The session has no actions.");
        return m_steps;
    }

private:
    void add(const Event &event, const QString &source, const QJsonValue &message, QJsonObject step = {})
    {
        step["step_id"] = m_steps.size() + 1;
        if (event.moment() != 0)
            step["timestamp"] = event.time;
        step["source"] = source;
        step["message"] = message;
        m_steps.append(step);
    }

    Result<QJsonValue> content(const QString &text, const TimelineEntry &entry)
    {
        GB_LET(const QImage picture, m_timeline.pictureOf(entry));
        if (picture.isNull())
            return text;
        const QByteArray png = encodePng(picture, picture.rect(), picture.size());
        // Named by content, so that several trajectories can share the folder.
        const QString path = "images/" + sha256(png).toHex().left(24) + ".png";
        m_files.expect(m_folder.filePath(path));
        GB_TRY(writeFile(m_folder.filePath(path), png));
        QJsonArray parts;
        if (!text.isEmpty())
            parts.append(QJsonObject{{"type", "text"}, {"text", text}});
        parts.append(
            QJsonObject{{"type", "image"}, {"source", QJsonObject{{"media_type", "image/png"}, {"path", path}}}});
        return parts;
    }

    Result<> addClaim(const TimelineEntry &entry)
    {
        const QString subject = entry.fact("subject");
        const QString speaker = entry.fact("speaker");
        GB_LET(const QJsonValue message, content(entry.text("text"), entry));
        QJsonObject step{{"extra", QJsonObject{{"glovebox", QJsonObject{{"subject", subject}}}}}};
        if (const QJsonObject &facts = entry.opening.facts; facts.contains("input_tokens") && subject != "task") {
            step["model_name"] = entry.text("model");
            step["metrics"] = QJsonObject{{"prompt_tokens", facts["input_tokens"]},
                                          {"cached_tokens", facts["cached_tokens"]},
                                          {"completion_tokens", facts["output_tokens"]},
                                          {"cost_usd", facts["cost_usd"]}};
        }
        add(entry.opening,
            subject == "task" || speaker == "user" ? "user"
            : speaker == "system"                  ? "system"
                                                   : "agent",
            message, step);
        return {};
    }

    Result<> addAction(const TimelineEntry &entry)
    {
        QJsonArray calls;
        const auto addCall = [&](const ToolCall &call) {
            calls.append(QJsonObject{{"tool_call_id", formatted("call_%1_%2", entry.opening.seq, calls.size() + 1)},
                                     {"function_name", call.name},
                                     {"arguments", call.arguments}});
        };
        for (const QJsonValue gesture : entry.gestures())
            addCall(toolCallFor(gesture.toObject(), m_timeline.viewport()));
        if (calls.isEmpty())
            addCall({"glovebox_unread", {{"type", entry.fact("type")}, {"text", entry.text("text")}}});

        QJsonObject step{{"tool_calls", calls}, {"extra", QJsonObject{{"glovebox", fateOf(entry)}}}};
        if (entry.result.seq != 0) {
            QJsonObject result{{"source_call_id", calls.last()[u"tool_call_id"]}};
            GB_LET(result["content"], content(entry.result.texts.value("text"), entry));
            step["observation"] = QJsonObject{{"results", QJsonArray{result}}};
        }
        add(entry.opening, "agent", entry.text("claim"), step);
        return {};
    }

    SessionTimeline &m_timeline;
    QDir m_folder;
    Unfinished &m_files;
    QJsonArray m_steps;
};

/// OSWorld runs this text, so whatever did not happen, or has no form in PyAutoGUI, becomes a comment.
QString osWorldCode(const TimelineEntry &entry, const Viewport &viewport, QJsonObject &fate)
{
    const auto action = entry.action(viewport);
    if (const auto code = action && entry.wasPerformed() ? writePyAutoGui(*action) : std::nullopt)
        return *code;
    if (!entry.gestures().isEmpty())
        fate["gestures"] = entry.gestures();
    return (entry.wasPerformed() ? "# Not PyAutoGUI: " : "# Not performed: ") + visibleText(entry.summary());
}

} // namespace

Result<> exportAtif(SessionTimeline &timeline, const QString &path)
{
    Unfinished files;
    GB_LET(const QDir folder, folderForPictures(path, "images", files));
    GB_LET(const QJsonArray steps, AtifWriter(timeline, folder, files).steps());
    QJsonObject own = timeline.started().facts;
    own["reason"] = timeline.ended().facts["reason"];
    const QJsonObject root{
        {"schema_version", "ATIF-v1.6"},
        {"session_id", timeline.started().facts["id"].toString("unknown")},
        {"agent", QJsonObject{{"name", "unknown"}, {"version", "unknown"}}},
        {"notes", "Recorded by Glovebox, which sees an agent's actions and not its model. A step is one action."},
        {"steps", steps},
        {"final_metrics", QJsonObject{{"total_steps", steps.size()}}},
        {"extra", QJsonObject{{"glovebox", own}}}};
    files.expect(path);
    GB_TRY(writeFile(path, toInertJson(root) + '\n'));
    files.keep();
    return {};
}

Result<> exportOsWorld(SessionTimeline &timeline, const QString &path)
{
    Unfinished files;
    GB_LET(const QDir folder, folderForPictures(path, ".", files));
    const auto save = [&](const QImage &screen, const QString &name) -> Result<QJsonValue> {
        if (screen.isNull())
            return QJsonValue();
        const QSize size = timeline.knowsScreen() ? timeline.viewport().screen : screen.size();
        files.expect(folder.filePath(name));
        GB_TRY(writeFile(folder.filePath(name), encodePng(screen, screen.rect(), size)));
        return name;
    };
    files.expect(path);
    OutputFile file(path);
    int number = 0;
    for (const TimelineEntry &entry : timeline.entries()) {
        // An outcome in other words than these does not say whether the task is done.
        const QString word = entry.text("text").section('\n', 0, 0);
        const bool isEnd =
            entry.is(EventKind::Claim) && entry.fact("subject") == "outcome" && (word == "DONE" || word == "FAIL");
        if (!entry.is(EventKind::Action) && !isEnd)
            continue;
        if (++number == 1) {
            GB_LET(const QImage first, timeline.screenBefore(entry));
            GB_TRY(save(first, "step_0.png"));
        }
        const QString stamp =
            QDateTime::fromMSecsSinceEpoch(entry.opening.moment()).toUTC().toString("yyyyMMdd@HHmmss");
        QJsonObject row{{"step_num", number}, {"action_timestamp", stamp}, {"reward", 0}, {"done", isEnd}};
        if (isEnd) {
            row["action"] = word;
            row["response"] = entry.text("text").section('\n', 1);
            row["info"] = QJsonObject{{word.toLower(), true}};
        } else {
            QJsonObject fate = fateOf(entry);
            fate["output"] = entry.result.texts.value("text");
            row["action"] = osWorldCode(entry, timeline.viewport(), fate);
            row["response"] = entry.text("claim");
            row["info"] = QJsonObject{{"glovebox", fate}};
        }
        if (const QString task = timeline.started().texts.value("task"); number == 1 && !task.isEmpty())
            row["instruction"] = task;
        GB_LET(const QImage screen, timeline.screenAfter(entry));
        GB_LET(row["screenshot_file"], save(screen, formatted("step_%1_%2.png", number, stamp)));
        file.write(toInertJson(row) + '\n');
    }
    GB_TRY(file.finish());
    files.keep();
    return {};
}

} // namespace glovebox
