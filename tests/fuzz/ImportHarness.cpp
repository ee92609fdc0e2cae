#include "action/Description.h"
#include "action/Gestures.h"
#include "base/Files.h"
#include "exchange/Import.h"
#include "fuzz/Harness.h"
#include "pyautogui/PyAutoGui.h"
#include "record/Tiles.h"
#include "record/Verification.h"

#include <QDir>
#include <QTemporaryDir>

namespace glovebox::fuzz {

namespace {

constexpr QSize importedScreen(200, 100);

QImage plainPicture(QSize size)
{
    QImage picture(size, QImage::Format_RGB32);
    picture.fill(Qt::gray);
    return picture;
}

/// With the pictures that the seeds name.
QString bundleFolder()
{
    static const QTemporaryDir folder;
    if (QDir(folder.path()).mkdir("images")) {
        for (const char *name : {"images/start.png", "images/saved.png", "step_1_20260301@090000.png"})
            REQUIRE(plainPicture(importedScreen).save(folder.filePath(name)));
    }
    return folder.path();
}

void checkTrajectory(const QByteArray &input)
{
    static const QString folder = bundleFolder();
    static const SigningKey key = SigningKey::generate().value();
    QFile file(folder + "/input");
    REQUIRE(file.open(QIODevice::WriteOnly) && file.write(input) == input.size() && file.flush());
    const auto trajectory = explained(readTrajectory(file.fileName(), {}, true));
    if (!trajectory)
        return;
    REQUIRE(isShowable(trajectory->notes().join('\n')));

    // What was read becomes a sound session. Writing one costs as much as dozens of readings.
    if (qChecksum(input) % 8 != 0)
        return;
    const QString path = folder + "/session.sqlite";
    QFile::remove(path);
    SessionWriter writer = SessionWriter::create(path, key).value();
    REQUIRE_OK(trajectory->write(writer, "fuzz"));
    REQUIRE_OK(writer.close());
    const auto verified = verifySession(path);
    REQUIRE_OK(verified);
    REQUIRE(verified->state == Verification::State::Intact);
}

Result<Action> actionInPython(const QString &source)
{
    GB_LET(const std::vector<PythonCall> calls, explained(readPythonCalls(source)));
    return explained(readPyAutoGui(calls, importedScreen, {}));
}

void checkPython(const QString &source)
{
    const auto quoted = readPythonCalls("f(" + pythonString(source) + ')');
    REQUIRE(quoted && quoted->at(0).positional.at(0) == source);

    const auto action = actionInPython(source);
    if (!action || action->gestures.empty())
        return;
    // An imported action can be run again, and exported again.
    REQUIRE_OK(actionFromGestures(describe(*action, {}).gestures, {importedScreen, importedScreen}));
    const auto written = writePyAutoGui(*action);
    REQUIRE(written);
    REQUIRE_OK(readPythonCalls(*written));
}

/// The frames of a session file, with "frame" before each: a byte each for its kind, width and height, and its tiles.
void checkFrames(const QByteArray &input)
{
    FrameUnpacker unpacker;
    for (const QString &part : QString::fromLatin1(input).split("frame")) {
        const QByteArray bytes = part.toLatin1().leftJustified(3, '\0');
        const PackedFrame frame{bytes[0] == 'k', {uchar(bytes[1]), uchar(bytes[2])}, bytes.mid(3)};
        const bool isApplied = explained(unpacker.apply(frame)).has_value();
        REQUIRE(isApplied ? checkFrame(frame) && unpacker.screen().size() == frame.size : unpacker.screen().isNull());
    }
}

QByteArray framesSeed()
{
    FramePacker packer;
    QImage screen = plainPicture({100, 40});
    QByteArray seed = QByteArray("framek") + char(screen.width()) + char(screen.height()) + packTiles(screen);
    for (int x = 0; x < screen.width(); x += 40) {
        screen.setPixel(x, 35, 0xff102030);
        const PackedFrame frame = packer.pack(screen).value();
        seed +=
            QByteArray(frame.isKey ? "framek" : "framed") + char(screen.width()) + char(screen.height()) + frame.tiles;
    }
    return seed;
}

void checkImport(const QByteArray &input)
{
    if (input.startsWith("frame"))
        checkFrames(input);
    else if (input.left(8).contains('{'))
        checkTrajectory(input);
    else
        checkPython(QString::fromUtf8(input));
}

constexpr auto otherAtif = R"({"schema_version": "ATIF-v1.9", "agent": {"model_name": "gemini"},
"extra": {"glovebox": {"screen": "1920x1080", "picture_size": "1280x720"}}, "steps": [
{"source": "agent", "timestamp": "9999-12-31T23:59:59-01:00", "extra": {"glovebox": {"verdict": "ask", "rule": "a",
"decision": "denied", "status": "refused"}}, "tool_calls": [
{"function_name": "click_at", "arguments": "{\"x\": 1, \"y\": 2}"},
{"function_name": "mcp__a__record_context", "arguments": {"kind": "outcome", "text": "b"}},
{"function_name": "glovebox_gesture", "arguments": {"type": "drag", "points": [[1, 2], [3, 4]], "held": "alt"}}]}]})";

constexpr auto otherOsWorld =
    R"({"step_num": 1, "action": {"action_type": "HOTKEY", "keys": ["ctrl", "c"]}, "instruction": "a"}
{"action": {"action_type": "SCROLL", "dx": 1, "dy": -2}, "plan": {"b": Infinity}}
{"action": "# c", "info": {"glovebox": {"gestures": [{"type": "bash", "command": "ls", "timeout_ms": 5}]}}}
{"Error": "d"})";

constexpr auto pythonSeed = R"(import pyautogui, time
keys = ['ctrl', "s"]; pyautogui.hotkey(*keys)  # Save.
pyautogui.click(x=10, y=2e1, clicks=2, button='right'); pyautogui.dragTo((30, 40), duration=0.5)
pyautogui.write(r'a\b' """c\x41\u00e9\101""", interval=None); time.sleep(.5)
pyautogui.press(['num1', 'enter'], presses=3); pyautogui.moveRel(-5, 5); pyautogui.scroll(-3); pyautogui.keyDown('a'))";

} // namespace

Harness importHarness()
{
    const QByteArray osWorld = sourceFile("tests/unit/trajectories/traj.jsonl");
    return {"imports", checkImport,
            osWorld.trimmed().split('\n')
                << osWorld << otherOsWorld << otherAtif << pythonSeed << framesSeed()
                << sourceFile("tests/unit/trajectories/trajectory.json") << "pyautogui.press('a')",
            QByteArray("../ / file: NaN -Infinity ((((((((( \\U00110000 \\U0001f600 8192x1 1x8192 0000 +14:00 24 "
                       "is_copied_context initial_state subagent_trajectory_ref TYPING DRAG_TO mouseDown hscroll zoom "
                       "key editor files run_code")
                .split(' ')};
}

} // namespace glovebox::fuzz
