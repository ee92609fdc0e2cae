#include "action/Description.h"

#include "base/Ids.h"
#include "base/Units.h"

#include <cstdlib>

namespace glovebox {

namespace {

QString capitalised(const QString &text)
{
    return text.left(1).toUpper() + text.mid(1);
}

class Describer {
public:
    explicit Describer(QPoint pointer) : m_pointer(pointer) {}

    Description finish()
    {
        m_description.summary = capitalised(elided(m_phrases.join(", then "), 16 * KiB));
        m_description.text = UntrustedText(m_texts.join('\n'));
        return m_description;
    }

    void operator()(const gesture::Screenshot &) { add("screenshot", "take a screenshot"); }
    void operator()(const gesture::FindPointer &) { add("cursor_position", "find the pointer"); }
    void operator()(const gesture::FocusBrowser &) { add("browser", "go to the browser"); }
    void operator()(const gesture::RestartShell &) { add("restart_shell", "restart the shell"); }

    void operator()(const gesture::Zoom &zoom)
    {
        const QRect &region = zoom.region;
        add("zoom", formatted("zoom in on %1x%2 at (%3, %4)", region.width(), region.height(), region.x(), region.y()),
            {{"region", QJsonArray{region.x(), region.y(), region.width(), region.height()}}});
    }

    void operator()(const gesture::ReadScreen &read)
    {
        const QString &query = read.query.raw();
        add("read_screen", query.isEmpty() ? "read the screen" : "read the screen for " + inQuotes(query),
            {{"query", query}, {"max_chars", read.maxLength}, {"ocr", read.fromPixels}});
    }

    void operator()(const gesture::Wait &wait)
    {
        add("wait", "wait " + describeDuration(wait.duration), {{"ms", qint64(wait.duration.count())}});
    }

    void operator()(const gesture::Move &move) { add("move", "move the pointer to " + visit(move.to), {}, move.held); }

    void operator()(const gesture::Click &click)
    {
        const QString name = buttonsByName().key(click.button);
        const QString button = click.button == Button::Left ? "" : name + '-';
        const QString times = click.count == 1 ? "" : click.count == 2 ? "double-" : "triple-";
        add("click", times + button + "click at " + visit(click.at), {{"button", name}, {"count", click.count}},
            click.held);
    }

    void operator()(const gesture::SetButton &button)
    {
        add(button.down ? "mouse_down" : "mouse_up",
            formatted("%1 the mouse button at %2", button.down ? "hold" : "release", visit(button.at)));
    }

    void operator()(const gesture::Drag &drag)
    {
        const QString from = visit(drag.from);
        QString to;
        for (const QPoint point : drag.through)
            to = visit(point);
        add("drag", formatted("drag from %1 to %2", from, to), {}, drag.held);
    }

    void operator()(const gesture::Scroll &scroll)
    {
        const auto [x, y] = std::pair(scroll.notches.x(), scroll.notches.y());
        QStringList ways;
        if (y != 0 || x == 0)
            ways += formatted("%1 %2", y < 0 ? "up" : "down", std::abs(y));
        if (x != 0)
            ways += formatted("%1 %2", x < 0 ? "left" : "right", std::abs(x));
        add("scroll", formatted("scroll %1 at %2", ways.join(" and "), visit(scroll.at)),
            {{"notches", QJsonArray{x, y}}}, scroll.held);
    }

    void operator()(const gesture::Type &type)
    {
        m_texts += type.text.raw();
        add("type", "type " + inQuotes(type.text.raw()), {{"text", type.text.raw()}});
    }

    void operator()(const gesture::Press &press)
    {
        const QString keys = chordName(press.chord);
        const QString times = press.repeat == 1 ? "" : formatted(" %1 times", press.repeat);
        add("key",
            press.hold.count() > 0 ? formatted("hold %1 for %2", keys, describeDuration(press.hold))
                                   : "press " + keys + times,
            {{"keys", keys}, {"repeat", press.repeat}, {"hold_ms", qint64(press.hold.count())}});
    }

    void operator()(const gesture::SetKeys &keys)
    {
        add(keys.down ? "key_down" : "key_up", (keys.down ? "hold " : "release ") + chordName(keys.chord),
            {{"keys", chordName(keys.chord)}});
    }

    void operator()(const gesture::Shell &shell)
    {
        m_texts += shell.command.raw();
        add("bash", "run " + inQuotes(shell.command.raw()),
            {{"command", shell.command.raw()}, {"timeout_ms", qint64(shell.timeout.count())}});
    }

    void operator()(const gesture::Edit &edit)
    {
        const QString command = edit.request["command"].toString();
        const QString path = edit.request["path"].toString();
        m_texts += command + ' ' + path;
        addTexts(edit.request, {"file_text", "old_str", "new_str", "insert_text"});
        const QString verb = command == "view" || command == "create" ? command : "edit";
        add("editor", verb + ' ' + inQuotes(path), edit.request);
    }

    void operator()(const gesture::RunCode &run)
    {
        addTexts(run.request, {"code", "path", "stdin"});
        for (const auto &argument : run.request["args"].toArray())
            m_texts += argument.toString();
        QJsonObject details = run.request;
        if (!run.module.isEmpty())
            details["module_sha256"] = QString(sha256(run.module).toHex());
        add("run_code", formatted("run %1 code %2", run.request["language"].toString(), inQuotes(m_texts.value(0))),
            details);
    }

    void operator()(const gesture::Carry &carry)
    {
        QJsonObject details{{"direction", carry.content ? "to_guest" : "from_guest"}};
        if (carry.path) {
            details["path"] = carry.path->raw();
            if (carry.content)
                details["sha256"] = QString(sha256(*carry.content).toHex());
            add("files", (carry.content ? "upload " : "download ") + inQuotes(carry.path->raw()), details);
        } else if (carry.content) {
            m_texts += QString::fromUtf8(*carry.content);
            details["text"] = m_texts.last();
            add("clipboard", formatted("put %1 on the clipboard", inQuotes(m_texts.last())), details);
        } else {
            add("clipboard", "read the clipboard", details);
        }
    }

    void operator()(const gesture::Cdp &command)
    {
        QJsonObject details{{"type", "cdp"}, {"method", command.method}};
        if (!command.type.isEmpty()) {
            m_description.type = command.type;
            m_phrases += command.phrase;
            m_texts += command.text.raw();
        }
        if (!command.text.isEmpty())
            details["text"] = command.text.raw();
        m_description.gestures += details;
    }

    void operator()(const gesture::Claim &claim)
    {
        m_texts += claim.text.raw();
        add("claim", formatted("the agent's %1: %2", claim.subject, inQuotes(claim.text.raw())),
            {{"subject", claim.subject}, {"text", claim.text.raw()}});
    }

private:
    QString visit(std::optional<QPoint> point)
    {
        m_pointer = point.value_or(m_pointer);
        m_description.points += m_pointer;
        m_visited.append(QJsonArray{m_pointer.x(), m_pointer.y()});
        return formatted("(%1, %2)", m_pointer.x(), m_pointer.y());
    }

    void addTexts(const QJsonObject &request, const QStringList &names)
    {
        for (const QString &name : names) {
            if (request.contains(name))
                m_texts += request[name].toString();
        }
    }

    void add(const QString &type, const QString &phrase, QJsonObject details = {}, const Chord &held = {})
    {
        if (m_description.type.isEmpty() || type == "type")
            m_description.type = type;
        m_phrases += held.isEmpty() ? phrase : phrase + " with " + chordName(held);
        details["type"] = type;
        if (!held.isEmpty())
            details["held"] = chordName(held);
        if (!m_visited.isEmpty())
            details["points"] = std::exchange(m_visited, {});
        m_description.gestures += details;
    }

    QPoint m_pointer;
    QJsonArray m_visited;
    QStringList m_phrases;
    QStringList m_texts;
    Description m_description;
};

} // namespace

Description describe(const Action &action, QPoint pointer)
{
    Describer describer(pointer);
    for (const Gesture &one : action.gestures)
        std::visit(describer, one);
    return describer.finish();
}

} // namespace glovebox
