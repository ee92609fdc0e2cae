// Calls of pyautogui, as OpenCUA and the agents of OSWorld write them.

#include "runner/grammars/Grammar.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

/// Says gestures again as inputs of the computer tool.
class InputWriter {
public:
    explicit InputWriter(Grammar *grammar) : m_grammar(grammar) {}

    QJsonArray inputs;

    void operator()(const gesture::Move &move) { add({{"action", "mouse_move"}}, move.to); }
    void operator()(const gesture::Type &type) { add({{"action", "type"}, {"text", type.text.raw()}}); }
    void operator()(const gesture::Press &press)
    {
        add({{"action", "key"}, {"text", chordName(press.chord)}, {"repeat", press.repeat}});
    }
    void operator()(const gesture::SetKeys &keys)
    {
        add({{"action", keys.down ? "key_down" : "key_up"}, {"text", chordName(keys.chord)}});
    }
    void operator()(const gesture::Wait &wait)
    {
        add({{"action", "wait"}, {"duration", std::chrono::duration<double>(wait.duration).count()}});
    }
    void operator()(const gesture::SetButton &button)
    {
        add({{"action", button.down ? "left_mouse_down" : "left_mouse_up"}}, button.at);
    }
    void operator()(const gesture::Drag &drag)
    {
        add({{"action", "left_click_drag"}, {"start_coordinate", pixelOf(m_grammar->pointer)}}, drag.through.last());
    }
    void operator()(const gesture::Scroll &scroll)
    {
        add(wheelAction(scroll.notches.x() - scroll.notches.y(), scroll.notches.x() != 0), scroll.at);
    }
    void operator()(const gesture::Click &click)
    {
        const bool isSeveralAtOnce = click.button == Button::Left && click.count > 1;
        const QString name = !isSeveralAtOnce   ? buttonsByName().key(click.button)
                             : click.count == 2 ? "double"
                                                : "triple";
        for (int done = 0; done < (isSeveralAtOnce ? 1 : click.count); ++done)
            add({{"action", name + "_click"}}, click.at);
    }
    /// The reader makes no other than a screenshot.
    void operator()(const auto &) { add({{"action", "screenshot"}}); }

private:
    /// The reader keeps points on the screen.
    QJsonArray pixelOf(QPoint point) const { return m_grammar->space.pixelOf(point).value(); }

    void add(QJsonObject input, std::optional<QPoint> at = {})
    {
        if (at)
            input["coordinate"] = pixelOf(m_grammar->pointer = *at);
        inputs += input;
    }

    Grammar *m_grammar;
};

} // namespace

Result<Reply> readPyAutoGuiReply(const QString &untrusted, Grammar &grammar)
{
    constexpr auto options = QRegularExpression::DotMatchesEverythingOption | QRegularExpression::MultilineOption;
    static const QRegularExpression codeHeading(R"(^#+ Code:?)", options);
    static const QRegularExpression fenced(R"(```(?:\w*\n|python )?(.*?)(?:``` *$|\z))", options);
    static const QRegularExpression bare(R"(^((?:import |pyautogui\.|computer\.|time\.).*|(?:WAIT|DONE|FAIL)\s*\z))",
                                         options);
    static const QRegularExpression headings(R"(^#+ (Step \d+|\w+):? *\n?)", QRegularExpression::MultilineOption);
    static const QMap<QString, QString> words{{"WAIT", "computer.wait()"},
                                              {"DONE", "computer.terminate('success')"},
                                              {"FAIL", "computer.terminate('failure')"}};

    const qsizetype from = std::max<qsizetype>(0, untrusted.indexOf(codeHeading));
    QRegularExpressionMatch found = bare.match(untrusted, from);
    int blocks = 0;
    for (const QRegularExpressionMatch &block : fenced.globalMatch(untrusted, from)) {
        found = block;
        if (++blocks > 1)
            return badInput("Put all the calls in one block of code, under \"## Code:\".");
    }
    const QString code = found.captured(1).trimmed();
    GB_LET(const std::vector<PythonCall> calls, readPythonCalls(words.value(code, code)));
    if (calls.empty())
        return badInput("There is no code with a call in it.");
    PyAutoGuiMemory memory{.clipboard = grammar.clipboard};
    GB_LET(const Action action, readPyAutoGui(calls, grammar.space.extent, grammar.pointer, &memory));
    if (memory.wentOffScreen)
        return badInput("A point is off the screen, which is %1x%2.", grammar.space.extent.width(),
                        grammar.space.extent.height());
    grammar.clipboard = memory.clipboard;
    InputWriter writer(&grammar);
    for (const Gesture &gesture : action.gestures)
        std::visit(writer, gesture);

    Reply reply{.kind = Reply::Kind::Acts,
                .words = untrusted.left(found.capturedStart()).remove(headings).trimmed(),
                .calls = writer.inputs};
    if (!memory.outcome.isEmpty())
        reply.kind = memory.outcome.startsWith("fail") ? Reply::Kind::GivesUp : Reply::Kind::Answers;
    if (memory.outcome.contains('\n'))
        reply.words = memory.outcome.section('\n', 1);
    return reply;
}

} // namespace glovebox
