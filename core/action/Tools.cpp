#include "action/Tools.h"

#include "action/ScreenText.h"
#include "base/Json.h"
#include "base/Units.h"

#include <limits>

namespace glovebox {

namespace {

/// Leaves room in the 1 MiB that one message to the guest's helper can hold.
constexpr qint64 largestToolInput = 960 * KiB;
constexpr std::chrono::seconds maxCommandTime{3600};

Result<> checkToolInputSize(const QJsonValue &request, const QByteArray &blob = {})
{
    if (toJson(request).size() + blob.size() > largestToolInput)
        return badInput("The input is larger than the limit of %1.", describeSize(largestToolInput));
    return {};
}

Result<std::chrono::milliseconds> timeoutOf(const Fields &input, std::chrono::milliseconds fallback)
{
    GB_LET(const auto timeout, input.seconds("timeout", maxCommandTime, 0));
    return timeout.count() == 0 ? fallback : timeout;
}

Result<> copyText(const Fields &input, const QString &name, QJsonObject &request)
{
    GB_LET(request[name], input.text(name));
    return {};
}

Result<Action> parseBash(const Fields &input)
{
    GB_TRY(input.refuseUnread({"command", "timeout", "restart"},
                              {"cwd", "workdir", "working_directory", "directory", "env", "args", "stdin", "input",
                               "user", "background", "run_in_background", "timeout_ms"}));
    GB_LET(const bool restart, input.flag("restart", false));
    if (restart && input.isFilled("command"))
        return badInput("Nothing was done: send \"restart\" alone, and then the command.");
    if (restart)
        return actionOf(gesture::RestartShell{});
    GB_LET(const QString command, input.text("command"));
    if (command.contains(u'\0'))
        return badInput("A shell command cannot hold a NUL character.");
    GB_TRY(checkToolInputSize(command));
    GB_LET(const auto timeout, timeoutOf(input, std::chrono::minutes(2)));
    return actionOf(gesture::Shell{UntrustedText(command), timeout});
}

Result<Action> parseEditor(const Fields &input)
{
    constexpr int anyLine = std::numeric_limits<int>::max();
    GB_LET(const QString command, input.choice("command", {"view", "create", "str_replace", "insert", "undo_edit"}));
    GB_TRY(input.refuseUnread({"command", "path", "view_range", "max_characters", "file_text", "old_str", "new_str",
                               "insert_line", "insert_text"},
                              {"new_string", "new_text", "replacement", "content", "text", "append", "replace_all"}));
    // Without its replacement, the text would be deleted.
    if (command == "str_replace" && input.text("new_str", "") == QString() &&
        (input.isFilled("file_text") || input.isFilled("insert_text")))
        return badInput("str_replace takes its replacement in \"new_str\", so nothing was done.");
    QJsonObject request{{"command", command}};
    GB_TRY(copyText(input, "path", request));
    if (command == "view" && input.isNonZero("view_range")) {
        GB_LET(const auto range, input.numbers("view_range", 2));
        request["view_range"] = QJsonArray{range[0], range[1]};
    }
    if (command == "view" && input.isNonZero("max_characters")) {
        GB_LET(request["max_characters"], input.integer("max_characters", 1, 200'000));
    }
    if (command == "create")
        GB_TRY(copyText(input, "file_text", request));
    if (command == "str_replace") {
        GB_TRY(copyText(input, "old_str", request));
        GB_LET(request["new_str"], input.text("new_str", ""));
    }
    if (command == "insert") {
        GB_LET(request["insert_line"], input.integer("insert_line", 0, anyLine));
        GB_LET(request["insert_text"], input.text(input.either("insert_text", "new_str")));
    }
    GB_TRY(checkToolInputSize(request));
    return actionOf(gesture::Edit{request});
}

Result<QJsonArray> parseGrantedFolders(const Fields &input)
{
    constexpr qsizetype maxFolders = 16;
    GB_LET(const QJsonArray items, input.list("folders", maxFolders));
    QJsonArray folders;
    for (const auto &item : items) {
        const Fields folder(item.toObject());
        GB_LET(const QString name, folder.text("name"));
        GB_LET(const bool writable, folder.flag("writable", false));
        folders.append(QJsonObject{{"name", name}, {"writable", writable}});
    }
    return folders;
}

Result<Action> parseRunCode(const Fields &input)
{
    GB_LET(const QString language, input.choice("language", {"python", "javascript", "shell", "wasi"}));
    GB_TRY(input.refuseUnread({"language", "code", "path", "module", "folders", "args", "stdin", "timeout"},
                              {"cwd", "env", "input", "arguments", "argv", "timeout_ms"}));
    GB_LET(const auto timeout, timeoutOf(input, std::chrono::seconds(30)));
    gesture::RunCode run{{{"language", language}, {"timeoutMs", qint64(timeout.count())}}};
    if (language != "wasi") {
        GB_TRY(copyText(input, "code", run.request));
    } else if (input.isFilled("module")) {
        GB_LET(run.module, input.bytes("module"));
    } else {
        GB_TRY(copyText(input, "path", run.request));
    }
    if (input.text("stdin", "") != QString())
        GB_TRY(copyText(input, "stdin", run.request));
    if (input.isFilled("args")) {
        GB_LET(const QStringList arguments, input.texts("args"));
        run.request["args"] = QJsonArray::fromStringList(arguments);
    }
    if (input.isFilled("folders")) {
        GB_LET(run.request["folders"], parseGrantedFolders(input));
    }
    GB_TRY(checkToolInputSize(run.request, run.module));
    return actionOf(run);
}

Result<Action> parseClipboard(const Fields &input)
{
    GB_LET(const QString action, input.choice("action", {"read", "write"}));
    if (action == "read")
        return actionOf(gesture::Carry{});
    GB_LET(const QString text, input.text("text"));
    return actionOf(gesture::Carry{.content = text.toUtf8()});
}

Result<Action> parseFileTransfer(const Fields &input)
{
    GB_LET(const QString action, input.choice("action", {"upload", "download"}));
    GB_LET(const QString path, input.text("path"));
    if (path.isEmpty() || path.size() > 2 * KiB || path.contains(u'\0'))
        return badInput("\"path\" must name a file.");
    gesture::Carry carry{UntrustedText(path)};
    if (action == "upload") {
        GB_LET(carry.content, input.bytes("base64"));
    }
    return actionOf(carry);
}

Result<Action> parseClaim(const Fields &input)
{
    GB_LET(const QString subject, input.choice("kind", {"task", "message", "outcome"}));
    GB_LET(const QString text, input.text("text"));
    GB_TRY(checkToolInputSize(text));
    GB_LET(const QJsonObject usage, input.object("usage"));
    GB_LET(const QString model, Fields(usage).text("model", ""));
    gesture::Claim claim{subject, UntrustedText(text), UntrustedText(elided(model, 200))};
    for (const QString name : {"input_tokens", "cached_tokens", "output_tokens", "cost_usd"}) {
        if (!Fields(usage).isFilled(name))
            continue;
        GB_LET(const double number, Fields(usage).number(name));
        if (number < 0 || number > 1e12)
            return badInput("\"%1\" must be from 0 to a trillion.", name);
        claim.usage[name] = name == "cost_usd" ? QJsonValue(number) : qRound64(number);
    }
    return actionOf(claim);
}

} // namespace

std::optional<Call> parseToolCall(const QString &name, const QJsonObject &input, const Viewport &viewport)
{
    const Fields fields(input);
    Call call;
    if (name == "computer") {
        const auto action = fields.choice("action", computerActionNames());
        call.take(!action                   ? Failure(action.error())
                  : fields.isNonZero("ref") ? parseWithReference(*action, input, viewport)
                                            : parseComputerAction(*action, fields, viewport));
        call.picture = action == QString("cursor_position") ? Call::Picture::Never : Call::Picture::OnSuccess;
    } else if (name == "read_screen") {
        call.take(parseReadScreen(fields));
    } else if (name == "bash") {
        call.take(parseBash(fields));
    } else if (name == "str_replace_based_edit_tool" || name == "str_replace_editor") {
        call.take(parseEditor(fields));
    } else if (name == "run_code") {
        call.take(parseRunCode(fields));
    } else if (name == "clipboard") {
        call.take(parseClipboard(fields));
    } else if (name == "file_transfer") {
        call.take(parseFileTransfer(fields));
    } else if (name == "record_context") {
        call.take(parseClaim(fields));
    } else {
        return std::nullopt;
    }
    return call;
}

} // namespace glovebox
