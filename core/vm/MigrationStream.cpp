#include "vm/MigrationStream.h"

#include "base/Units.h"

#include <QFile>
#include <QtEndian>

#include <cstdio>

namespace glovebox {

namespace {

// From QEMU's migration/ram.c and savevm.c. It keeps them as they are, so that VMs can move between its versions.
constexpr qint64 pageSize = 4096;
enum RamFlag : quint16 {
    Filled = 0x02,
    BlockList = 0x04,
    Page = 0x08,
    EndOfPart = 0x10,
    SameBlock = 0x20,
    Flush = 0x200,
};
enum SectionMark : quint8 { SectionStart = 1, SectionPart = 2, SectionEnd = 3, SectionFooter = 0x7e };
constexpr qsizetype sectionIdSize = 4;
/// The section's name, instance and version.
constexpr QByteArrayView ramSection("\x03ram\0\0\0\0\0\0\0\x04", 12);
constexpr QByteArrayView guestBlock("guest.ram");

/// Copies a stream but for the pages of the guest's memory. The QEMU that wrote it may be hostile.
class Separator {
public:
    Separator(QFile *state, QFile *rest, QFile *memory) : m_state(state), m_rest(rest), m_memory(memory) {}

    bool run()
    {
        const qsizetype at = m_state->peek(4 * KiB).indexOf(ramSection);
        if (at < 1 + sectionIdSize)
            return false;
        const QByteArray id = keep(at + ramSection.size()).mid(at - sectionIdSize, sectionIdSize);
        for (char mark = SectionStart; copyRecords() && keep(1 + sectionIdSize) == char(SectionFooter) + id;) {
            if (mark == SectionEnd)
                return flushPages() && copyDevices();
            const QByteArray header = keep(1 + sectionIdSize);
            if (header != char(SectionPart) + id && header != char(SectionEnd) + id)
                break;
            mark = header.front();
        }
        return false;
    }

private:
    QByteArray take(qint64 size)
    {
        QByteArray bytes = m_state->read(size);
        m_isSound = m_isSound && bytes.size() == size;
        return bytes.append(size - bytes.size(), '\0');
    }

    QByteArray keep(const QByteArray &bytes)
    {
        m_isSound = m_isSound && m_rest->write(bytes) == bytes.size();
        return bytes;
    }

    QByteArray keep(qint64 size) { return keep(take(size)); }

    QByteArray takeName()
    {
        const QByteArray length = take(1);
        return length + take(quint8(length.front()));
    }

    bool copyRecords()
    {
        while (m_isSound) {
            QByteArray head = take(sizeof(quint64));
            const auto word = qFromBigEndian<quint64>(head.constData());
            const quint64 offset = word / pageSize * pageSize;
            const quint64 kind = word % pageSize & ~quint64(SameBlock);
            if (kind == Page || kind == Filled) {
                if (!(word & SameBlock)) {
                    const QByteArray name = takeName();
                    m_isGuestBlock = name.sliced(1) == guestBlock;
                    head += name;
                }
                const QByteArray content = take(kind == Page ? pageSize : 1);
                if (m_isGuestBlock)
                    m_isSound = m_isSound && addPage(offset, content);
                else
                    keep(head + content);
                continue;
            }
            keep(head);
            if (kind == BlockList)
                copyBlockList(offset);
            else if (kind != Flush)
                return kind == EndOfPart && m_isSound;
        }
        return false;
    }

    void copyBlockList(quint64 total)
    {
        while (total > 0 && m_isSound) {
            keep(takeName());
            const auto size = qFromBigEndian<quint64>(keep(sizeof(quint64)).constData());
            keep(sizeof(quint64)); // Its address, which x-ignore-shared adds.
            m_isSound = m_isSound && size <= total;
            total -= size;
        }
    }

    /// A paused VM's pages come once each, in order, and QEMU fills only with zeros.
    bool addPage(quint64 offset, const QByteArray &content)
    {
        if (offset != m_nextPage || offset >= m_memorySize)
            return false;
        m_nextPage += pageSize;
        if (content.size() == 1)
            return content.front() == '\0' && flushPages();
        if (m_run.isEmpty())
            m_runStart = qint64(offset);
        m_run += content;
        return m_run.size() < MiB || flushPages();
    }

    bool flushPages()
    {
        const bool isWritten =
            m_run.isEmpty() || (m_memory->seek(m_runStart) && m_memory->write(m_run) == m_run.size());
        m_run.resize(0);
        return isWritten;
    }

    bool copyDevices()
    {
        while (!m_state->atEnd() && m_isSound)
            keep(std::min(m_state->bytesAvailable(), MiB));
        return m_isSound && m_nextPage == m_memorySize && m_rest->flush();
    }

    QFile *m_state;
    QFile *m_rest;
    QFile *m_memory;
    quint64 m_memorySize = m_memory->size();
    bool m_isSound = true;
    bool m_isGuestBlock = false;
    quint64 m_nextPage = 0;
    /// Pages that follow each other, and are yet to be written.
    QByteArray m_run;
    qint64 m_runStart = 0;
};

} // namespace

Result<> separateMemory(const QString &stateFile, const QString &memoryFile, qint64 memorySize)
{
    QFile state(stateFile);
    QFile rest(stateFile + ".rest");
    QFile memory(memoryFile);
    if (state.open(QIODevice::ReadOnly) && rest.open(QIODevice::WriteOnly) &&
        memory.open(QIODevice::WriteOnly | QIODevice::Unbuffered) && memory.resize(memorySize) &&
        Separator(&state, &rest, &memory).run() &&
        std::rename(QFile::encodeName(rest.fileName()).constData(), QFile::encodeName(stateFile).constData()) == 0)
        return {};
    QString problem = "QEMU's state is not in the format expected";
    for (const QFile *file : {&state, &rest, &memory})
        problem = file->error() == QFileDevice::NoError ? problem : file->errorString();
    rest.remove();
    memory.remove();
    return failure("%1.", problem);
}

} // namespace glovebox
