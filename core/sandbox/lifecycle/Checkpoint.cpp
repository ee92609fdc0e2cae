#include "sandbox/lifecycle/Checkpoint.h"

#include "base/Files.h"
#include "base/Units.h"

#include <QDataStream>
#include <QFile>

namespace glovebox {

namespace {

/// Each of the two moves one value, so that one list of fields serves both ways.
struct FieldWriter {
    QDataStream stream;

    void operator()(const auto &value) { stream << value; }
    /// Qt would make a PNG of it, which takes many times as long.
    void operator()(const QImage &frame)
    {
        stream << frame.size() << frame.format();
        stream.writeRawData(reinterpret_cast<const char *>(frame.constBits()), static_cast<int>(frame.sizeInBytes()));
    }
};

struct FieldReader {
    QDataStream stream;

    void operator()(auto &value) { stream >> value; }
    void operator()(QImage &frame)
    {
        QSize size;
        QImage::Format format{};
        stream >> size >> format;
        frame = QImage(size, format);
        stream.readRawData(reinterpret_cast<char *>(frame.bits()), static_cast<int>(frame.sizeInBytes()));
    }
};

void moveFields(auto &move, auto &...fields)
{
    (move(fields), ...);
}

void moveClues(auto &move, FocusClues &clues)
{
    bool hasEarlier = clues.earlier != nullptr;
    moveFields(move, clues.cause, clues.before, clues.after, clues.point, clues.typedSince, clues.beforeArrows,
               clues.beforeDialog, hasEarlier);
    if (hasEarlier) {
        FocusClues earlier = clues.earlier ? *clues.earlier : FocusClues();
        moveClues(move, earlier);
        clues.earlier = std::make_shared<FocusClues>(earlier);
    }
}

void moveCheckpoint(auto &move, Checkpoint &checkpoint, Snapshot &snapshot)
{
    QJsonObject image = snapshot.shape.image ? snapshot.shape.image->toJson() : QJsonObject();
    InputDriver::State input = snapshot.input.value_or(InputDriver::State());
    moveFields(move, checkpoint.actions, checkpoint.forwardedPorts, checkpoint.memory.typedLine,
               checkpoint.memory.focusIsFlagged, image, snapshot.shape.memory, snapshot.shape.cpus,
               snapshot.shape.screen, snapshot.hasMemoryFile, snapshot.names, input.pointer, input.heldKeys,
               input.buttonHeld, input.hasUsLayout);
    moveClues(move, checkpoint.memory.focus);
    snapshot.shape.image = std::make_shared<Image>(Image::fromJson(image));
    snapshot.input = input;
}

} // namespace

QJsonObject Checkpoint::toJson() const
{
    return {{"name", name}, {"created", created}, {"actions", actions}, {"size", size}};
}

Result<> Checkpoint::writeForForks() const
{
    QFile file(snapshot->folder + "/host");
    if (file.exists())
        return {};
    Checkpoint copy = *this;
    Snapshot notes = *snapshot;
    FieldWriter writer{QDataStream(&file)};
    if (file.open(QIODevice::WriteOnly))
        moveCheckpoint(writer, copy, notes);
    if (file.isOpen() && file.flush() && writer.stream.status() == QDataStream::Ok)
        return {};
    const QString problem = file.errorString();
    file.remove();
    return failure("Cannot write the checkpoint's notes: %1.", problem);
}

Result<Checkpoint> Checkpoint::readForFork(const Lease &folder)
{
    Checkpoint checkpoint;
    Snapshot snapshot{.folder = folder->value("folder").toString(), .lease = folder};
    GB_LET(const QByteArray notes, readFile(snapshot.folder + "/host", GiB));
    FieldReader reader{QDataStream(notes)};
    moveCheckpoint(reader, checkpoint, snapshot);
    checkpoint.snapshot = std::make_shared<Snapshot>(std::move(snapshot));
    return checkpoint;
}

} // namespace glovebox
