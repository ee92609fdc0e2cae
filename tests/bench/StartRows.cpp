// Starting the default template, and going back in time.

#include "Rig.h"

namespace glovebox::bench {

namespace {

struct StartTimings {
    Timings command;
    Timings engine;
    Timings firstClick;
};

/// In turns by the command line and over an open connection, as the window and `glovebox mcp` start sandboxes.
StartTimings timeStarts(Rig &rig, const QString &source, int rounds)
{
    StartTimings timings;
    for (int round = 0; round < 2 * rounds; ++round) {
        if (source == "spare")
            rig.waitForSpare();
        QString id;
        if (round % 2 == 0)
            timings.command.measure([&] { id = rig.newSandbox(); });
        else
            timings.engine.measure([&] { id = rig.call("sandbox.create").value("id").toString(); });
        const auto agent = rig.agentOf(id);
        timings.firstClick.measure(
            [&] { require(!agent->act(Rig::click()).contains("did not confirm"), "The click was lost."); });
        require(rig.describe(id).value("started_from") == source, "A sandbox did not start from: " + source);
        rig.remove(id);
    }
    return timings;
}

struct CheckpointTimings {
    Timings checkpoint;
    Timings fork;
    Timings rewind;
};

CheckpointTimings timeCheckpoints(Rig &rig)
{
    CheckpointTimings timings;
    const QString id = rig.newSandbox();
    for (int round = 0; round < 7; ++round) {
        timings.checkpoint.measure([&] { rig.call("checkpoint.take", {{"id", id}}); });
        QString copy;
        timings.fork.measure(
            [&] { copy = rig.call("sandbox.fork", {{"id", id}, {"name", "1"}}).value("id").toString(); });
        rig.remove(copy);
    }
    for (int round = 0; round < 7; ++round)
        timings.rewind.measure([&] { rig.call("sandbox.rewind", {{"id", id}}); });
    rig.remove(id);
    return timings;
}

} // namespace

void measureStarts()
{
    Rig rig;
    rig.remove(rig.newSandbox());
    const StartTimings memory = timeStarts(rig, "memory", 7);
    const CheckpointTimings back = timeCheckpoints(rig);
    rig.engine().setEngineSettings("spares = 1");
    rig.remove(rig.newSandbox());
    const StartTimings spare = timeStarts(rig, "spare", 7);
    rig.engine().setEngineSettings("start_from_memory = false");
    const StartTimings boot = timeStarts(rig, "boot", 2);

    printSpeedUp("`new` from a spare", spare.command, boot.command, 200);
    printSpeedUp("`new` from the saved start", memory.command, boot.command, 40);
    printSpeedUp("The first click in a spare", spare.firstClick, boot.firstClick, 0);
    Row{"A checkpoint", back.checkpoint.describe()}.print();
    printSpeedUp("A rewind, against a start from the saved start", back.rewind, memory.engine, 1);
    printSpeedUp("A fork of a checkpoint, against the same", back.fork, memory.engine, 1);
}

} // namespace glovebox::bench
